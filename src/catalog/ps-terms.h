#pragma once

#include "ps-cpu-id.h"

G_BEGIN_DECLS

/* perf's terms ("event=0x51,umask=1"), and where a PMU keeps them in perf_event_attr. */

#define PS_N_CONFIGS 4 /* config, config1, config2, config3 */

const char *ps_config_name (guint word);

/* All of @text, in decimal or after "0x". Blanks around it do not matter. */
gboolean ps_parse_number (const char *text, guint64 *value);

typedef struct
{
  char *name;
  char *text;       /* the value as written; "1" for a term that has none */
  gboolean numeric; /* FALSE for a value such as "?", which the user must fill in */
  guint64 value;
} PsTerm;

/* An array of PsTerm. A later term replaces an earlier one of its name. */
GArray *ps_terms_parse (const char *terms);
const PsTerm *ps_terms_find (const GArray *terms, const char *name);

/* Whether @terms has nothing that could end an event in perf's syntax and start another. */
gboolean ps_terms_are_plain (const char *terms);

typedef struct
{
  char *name;
  guint word;   /* which config */
  guint64 mask; /* a value fills these bits from the lowest up */
} PsLayoutField;

/* A layout is an array of PsLayoutField. */
GArray *ps_layout_new (void);

/* That of a core PMU, or NULL for PS_CPU_UNKNOWN. */
GArray *ps_layout_new_for_cpu (PsCpuKind kind);

/* @format is as in sysfs: "config:0-7,32-35". FALSE when it is malformed. */
gboolean ps_layout_add (GArray *layout, const char *name, const char *format);

/* FALSE when some term has no place in @layout, or does not fit there. */
gboolean ps_layout_encode (const GArray *layout, const char *terms, guint64 config[PS_N_CONFIGS]);

guint64 ps_layout_field_extract (const PsLayoutField *self, const guint64 config[PS_N_CONFIGS]);

/* The reverse of ps_layout_add(). */
char *ps_layout_field_format (const PsLayoutField *self);

G_END_DECLS
