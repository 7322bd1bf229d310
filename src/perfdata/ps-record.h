#pragma once

#include "ps-attr.h"
#include "ps-build-id.h"
#include "ps-cursor.h"

G_BEGIN_DECLS

/* One record, borrowed from whoever gave it out. */
typedef struct
{
  guint32 type;
  guint16 misc;
  guint32 size;       /* of `data`, header included */
  const guint8 *data; /* as in the file */
  gboolean swap;
  /* Names the record to ps_file_read_record(), and rises in file order. It is the file offset
   * only in a plain file. */
  guint64 position;
} PsRecord;

typedef struct
{
  guint32 abi;  /* PERF_SAMPLE_REGS_ABI_*; NONE when the sample has no registers */
  guint64 mask; /* `values` has one word for each set bit, lowest first */
  PsWords values;
} PsRegisters;

/* A PERF_RECORD_SAMPLE, decoded in place with no allocation: it points into the record. A field
 * that attr->sample_type lacks is zero, except as noted. */
typedef struct
{
  const PsAttr *attr;
  guint8 cpumode; /* PERF_RECORD_MISC_KERNEL, _USER and so on */
  gboolean exact_ip;
  guint64 id, ip, time, addr, stream_id;
  gint32 pid, tid, cpu; /* -1 when absent */
  guint64 period;       /* the attr's, when absent */

  guint32 n_counters; /* see ps_raw_sample_get_counter() */
  guint64 time_enabled, time_running;
  PsWords counters;

  PsWords callchain; /* with its PERF_CONTEXT_* markers */

  const guint8 *raw;
  guint32 raw_size;

  guint32 n_branches; /* see ps_raw_sample_get_branch() */
  guint64 branch_hw_index;
  PsWords branches;
  PsWords branch_counters; /* one word for each entry, or none */

  PsRegisters user_regs, intr_regs;

  const guint8 *stack;    /* the copy starts at the user stack pointer */
  guint32 stack_size;     /* the part that the kernel filled */
  guint32 stack_capacity; /* the room it had */

  guint64 weight; /* of WEIGHT_STRUCT, the first member */
  guint16 weight2, weight3;
  guint64 data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;

  const guint8 *aux;
  guint32 aux_size;
} PsRawSample;

typedef struct
{
  guint64 value, id, lost;
} PsCounter;

typedef struct
{
  guint64 from, to;
  guint mispredicted : 1;
  guint predicted : 1;
  guint in_transaction : 1;
  guint abort : 1;
  guint cycles : 16;
  guint type : 4;
  guint speculation : 2;
  guint new_type : 4;
  guint privilege : 3;
  guint reserved : 31;
} PsRawBranch;

PsCounter ps_raw_sample_get_counter (const PsRawSample *self, guint32 index);
PsRawBranch ps_raw_sample_get_branch (const PsRawSample *self, guint32 index);

/* What the kernel says beside the samples, as far as an analysis needs it. */
typedef enum
{
  PS_SIDE_BAND_MMAP, /* MMAP and MMAP2 */
  PS_SIDE_BAND_COMM,
  PS_SIDE_BAND_FORK,
  PS_SIDE_BAND_EXIT,
  PS_SIDE_BAND_LOST,
  PS_SIDE_BAND_LOST_SAMPLES,
  PS_SIDE_BAND_THROTTLE,
  PS_SIDE_BAND_UNTHROTTLE,
  PS_SIDE_BAND_SWITCH, /* SWITCH and SWITCH_CPU_WIDE */
  PS_SIDE_BAND_KSYMBOL,
  PS_SIDE_BAND_CGROUP,
  PS_SIDE_BAND_FILTERED_SAMPLES, /* LOST_SAMPLES that were not wanted */
  PS_SIDE_BAND_CALLCHAIN,        /* CALLCHAIN_DEFERRED */
} PsSideBandKind;

typedef struct
{
  PsSideBandKind kind;
  guint16 misc; /* cpumode, and the PERF_RECORD_MISC_* flags of this kind */
  guint64 position;
  const PsAttr *attr;   /* NULL when unknown */
  guint64 time;         /* of the sample_id trailer; zero when absent or synthesized */
  gint32 pid, tid, cpu; /* the record's own, else the trailer's, else -1 */
  const char *name;     /* MMAP, COMM, KSYMBOL, CGROUP: raw bytes, always terminated */

  guint64 start, length;    /* MMAP, KSYMBOL */
  guint64 page_offset;      /* MMAP */
  guint64 inode;            /* MMAP2 with no build id */
  guint64 inode_generation; /* likewise */
  PsBuildId build_id;       /* MMAP2 */
  guint8 executable;        /* MMAP */
  guint8 shared;            /* MMAP2 */
  gboolean unregister;      /* KSYMBOL */
  guint16 ksymbol_type;

  gint32 other_pid, other_tid; /* FORK, EXIT: the parent. SWITCH_CPU_WIDE: next or previous. */
  guint64 count;               /* LOST, LOST_SAMPLES, FILTERED_SAMPLES */
  guint64 cgroup;              /* CGROUP */
  guint64 cookie;              /* CALLCHAIN */
  PsWords chain; /* CALLCHAIN: user addresses, leaf first; it points into the record */
} PsSideBand;

G_END_DECLS
