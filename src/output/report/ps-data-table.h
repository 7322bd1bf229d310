#pragma once

#include "ps-data-detail.h"
#include "ps-table.h"

G_BEGIN_DECLS

typedef enum
{
  PS_DATA_SHARE,
  PS_DATA_SAMPLES,
  PS_DATA_LATENCY,
  PS_DATA_MODIFIED,
  PS_DATA_THREADS,
  PS_DATA_ADDRESS,
} PsDataColumn;

typedef struct
{
  PsDataColumn column;
  gboolean ascending;
  gboolean only_shared;
} PsDataOrder;

/* The groups to show, as guint32. */
GArray *ps_data_list_groups (const PsDataCosts *costs, PsDataOrder order);

/* For people: a row for each of @groups, which is referenced. */
PsTable *ps_data_table_new (PsDataCosts *costs, GArray *groups);

/* The code that touched @slot, or any with PS_NONE: the @most heaviest rows of @n_all. */
PsTable *ps_touch_table_new (PsDataDetail *detail, guint32 slot, guint most, guint *n_all);
const PsTouch *ps_touch_table_get_touch (const PsTable *table, guint row);

PsTable *ps_layout_table_new (PsDataDetail *detail);

G_END_DECLS
