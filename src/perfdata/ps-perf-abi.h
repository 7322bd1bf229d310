#pragma once

#include <linux/perf_event.h>

#include "ps-build-id.h"

G_BEGIN_DECLS

/* The numbers of the file format that <linux/perf_event.h> lacks, or lacks on Debian 12. */

#define PS_MAGIC G_GUINT64_CONSTANT (0x32454c4946524550)    /* "PERFILE2" */
#define PS_MAGIC_V1 G_GUINT64_CONSTANT (0x454c494646524550) /* "PERFFILE" */
#define PS_PIPE_HEADER_SIZE 16
#define PS_FILE_HEADER_SIZE 104
#define PS_RECORD_HEADER_SIZE 8
#define PS_BUILD_ID_FIELD_SIZE 24
#define PS_BRANCH_COUNTERS (1u << 19)       /* of branch_sample_type */
#define PS_MISC_BUILD_ID_SIZE (1u << 15)    /* of a BUILD_ID record */
#define PS_MISC_LOST_SAMPLES_BPF (1u << 15) /* a filter dropped them, as it was told to */

/* Ends the kernel's part of a call chain. The next word is the cookie of the CALLCHAIN_DEFERRED
 * record that has the user's part. */
#define PS_CONTEXT_USER_DEFERRED ((guint64) -640)

typedef enum
{
  PS_RECORD_CALLCHAIN_DEFERRED = 22,

  /* Written by perf, not by the kernel. */
  PS_RECORD_ATTR = 64,
  PS_RECORD_EVENT_TYPE,
  PS_RECORD_TRACING_DATA,
  PS_RECORD_BUILD_ID,
  PS_RECORD_FINISHED_ROUND,
  PS_RECORD_ID_INDEX,
  PS_RECORD_AUXTRACE_INFO,
  PS_RECORD_AUXTRACE,
  PS_RECORD_AUXTRACE_ERROR,
  PS_RECORD_THREAD_MAP,
  PS_RECORD_CPU_MAP,
  PS_RECORD_STAT_CONFIG,
  PS_RECORD_STAT,
  PS_RECORD_STAT_ROUND,
  PS_RECORD_EVENT_UPDATE,
  PS_RECORD_TIME_CONV,
  PS_RECORD_FEATURE,
  PS_RECORD_COMPRESSED,
  PS_RECORD_FINISHED_INIT,
  PS_RECORD_COMPRESSED2,
  PS_RECORD_BPF_METADATA,

  /* Written by Android's simpleperf. */
  PS_RECORD_SIMPLEPERF_KERNEL_SYMBOL = 32769,
  PS_RECORD_SIMPLEPERF_DSO,
  PS_RECORD_SIMPLEPERF_SYMBOL,
  PS_RECORD_SIMPLEPERF_SPLIT,
  PS_RECORD_SIMPLEPERF_SPLIT_END,
  PS_RECORD_SIMPLEPERF_EVENT_ID,
  PS_RECORD_SIMPLEPERF_CALLCHAIN,
  PS_RECORD_SIMPLEPERF_UNWINDING_RESULT,
  PS_RECORD_SIMPLEPERF_TRACING_DATA,
  PS_RECORD_SIMPLEPERF_DEBUG,
} PsRecordType;

/* The optional sections of the header. */
typedef enum
{
  PS_HEADER_TRACING_DATA = 1,
  PS_HEADER_BUILD_ID,
  PS_HEADER_HOSTNAME,
  PS_HEADER_OS_RELEASE,
  PS_HEADER_VERSION,
  PS_HEADER_ARCH,
  PS_HEADER_N_CPUS,
  PS_HEADER_CPU_DESCRIPTION,
  PS_HEADER_CPUID,
  PS_HEADER_TOTAL_MEMORY,
  PS_HEADER_COMMAND_LINE,
  PS_HEADER_EVENT_DESC,
  PS_HEADER_CPU_TOPOLOGY,
  PS_HEADER_PMU_MAPPINGS = 16,
  PS_HEADER_GROUP_DESC,
  PS_HEADER_STAT = 19,
  PS_HEADER_DIR_FORMAT = 24,
  PS_HEADER_COMPRESSED = 27,
  PS_HEADER_CPU_PMU_CAPS,
  PS_HEADER_PMU_CAPS = 31,
  PS_HEADER_SIMPLEPERF_META_INFO = 129,
  PS_HEADER_N_SECTIONS = 256,
} PsHeaderSection;

typedef enum
{
  PS_EVENT_UPDATE_UNIT,
  PS_EVENT_UPDATE_SCALE,
  PS_EVENT_UPDATE_NAME,
  PS_EVENT_UPDATE_CPUS,
} PsEventUpdate;

/* The name of a record type less its "PERF_RECORD_", or NULL for a type that we do not know. */
const char *ps_record_type_name (guint32 type);

/* The id in a BUILD_ID record. Newer ones give its size after it. */
static inline PsBuildId
ps_build_id_from_field (const guint8 field[PS_BUILD_ID_FIELD_SIZE], guint16 misc)
{
  return ps_build_id (field,
                      misc & PS_MISC_BUILD_ID_SIZE ? field[PS_BUILD_ID_MAX] : PS_BUILD_ID_MAX);
}

static inline gboolean
ps_is_big_endian (gboolean swap)
{
  return !!swap != (G_BYTE_ORDER == G_BIG_ENDIAN);
}

/* The shift of the C bit-field that is declared @first bits into a 64-bit word. Compilers for
 * big-endian machines hand out the bits from the top. */
static inline guint
ps_bit_field_shift (gboolean swap, guint first, guint width)
{
  return ps_is_big_endian (swap) ? 64 - first - width : first;
}

static inline guint
ps_bit_field (guint64 word, gboolean swap, guint first, guint width)
{
  return word >> ps_bit_field_shift (swap, first, width) & ((1u << width) - 1);
}

G_END_DECLS
