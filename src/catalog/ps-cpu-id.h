#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* CPU ids as mapfile.csv spells them: "GenuineIntel-6-5E-3", a MIDR, a PVR, and so on. */

typedef enum
{
  PS_CPU_UNKNOWN,
  PS_CPU_INTEL,
  PS_CPU_AMD,
  PS_CPU_ARM64,
  PS_CPU_POWER,
  PS_CPU_S390,
  PS_CPU_RISCV,
} PsCpuKind;

/* Also takes the spellings of perf.data ("GenuineIntel,6,94,3"). Other text is only trimmed. */
char *ps_cpu_id_normalize (const char *id);

/* NULL when this machine does not tell. */
char *ps_cpu_id_of_host (void);

/* Of a normalized id, or of a mapfile's pattern. */
PsCpuKind ps_cpu_id_get_kind (const char *id);

/* Whether the normalized @id is one of the CPUs that @pattern stands for. */
gboolean ps_cpu_id_matches (const char *pattern, const char *id);

/* A regular expression that must match all of a text, and gives up before it gets slow. NULL when
 * @pattern is malformed. */
GRegex *ps_cpu_id_compile (const char *pattern);

G_END_DECLS
