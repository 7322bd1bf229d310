#pragma once

#include "ps-record.h"

G_BEGIN_DECLS

/* Words for the codes in a sample. A `name` is a fixed English word for machine output; a `label`
 * is translated. */

/* Where a memory access was served, nearest first. */
typedef enum
{
  PS_MEMORY_LEVEL_UNKNOWN,
  PS_MEMORY_LEVEL_L0,
  PS_MEMORY_LEVEL_L1,
  PS_MEMORY_LEVEL_FILL_BUFFER,
  PS_MEMORY_LEVEL_L2,
  PS_MEMORY_LEVEL_L3,
  PS_MEMORY_LEVEL_L4,
  PS_MEMORY_LEVEL_ANY_CACHE,
  PS_MEMORY_LEVEL_REMOTE_CACHE,
  PS_MEMORY_LEVEL_RAM,
  PS_MEMORY_LEVEL_REMOTE_RAM,
  PS_MEMORY_LEVEL_PERSISTENT,
  PS_MEMORY_LEVEL_CXL,
  PS_MEMORY_LEVEL_IO,
  PS_MEMORY_LEVEL_UNCACHED,
  PS_N_MEMORY_LEVELS,
} PsMemoryLevel;

/* The level that @data_src names. With ps_data_source_missed(), the access only got past it. */
PsMemoryLevel ps_data_source_get_level (guint64 data_src);
gboolean ps_data_source_missed (guint64 data_src);
const char *ps_memory_level_get_name (PsMemoryLevel level);
const char *ps_memory_level_get_label (PsMemoryLevel level);

typedef enum
{
  PS_DATA_SOURCE_OPERATION, /* "load" */
  PS_DATA_SOURCE_LEVEL,     /* "L2 hit" */
  PS_DATA_SOURCE_SNOOP,     /* "hit modified" */
  PS_DATA_SOURCE_TLB,       /* "L1 or L2 hit" */
  PS_DATA_SOURCE_LOCK,      /* "locked" */
  PS_DATA_SOURCE_BLOCKED,   /* "data" */
  PS_DATA_SOURCE_REGION,    /* "local shared cache" */
  PS_DATA_SOURCE_HOPS,      /* "another socket" */
  PS_N_DATA_SOURCE_FIELDS,
} PsDataSourceField;

const char *ps_data_source_field_get_label (PsDataSourceField field);

/* One field of @data_src in the hardware's terms, untranslated; NULL when it is not reported. */
char *ps_data_source_describe (guint64 data_src, PsDataSourceField field);

/* Every reported field: "op load, level L2 hit, tlb L1 hit". Empty when there is none. */
char *ps_data_source_to_string (guint64 data_src);

/* Each is NULL when the hardware did not say. Type names are perf's: "COND", "IND_CALL". */
const char *ps_branch_get_type_name (const PsRawBranch *self);
const char *ps_branch_get_type_label (const PsRawBranch *self);
const char *ps_branch_get_speculation_name (const PsRawBranch *self);
const char *ps_branch_get_speculation_label (const PsRawBranch *self);

G_END_DECLS
