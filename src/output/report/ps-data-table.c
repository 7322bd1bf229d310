#include "config.h"

#include "ps-data-table.h"

#include <glib/gi18n.h>

#include "ps-data-text.h"
#include "ps-format.h"
#include "ps-site-text.h"
#include "ps-sort.h"

#define HEAT_WIDTH 10

enum
{
  SHARING = PS_DATA_ADDRESS + 1,
  NAME,
  WHERE,
  PROCESS,
  OFFSET,
  SIZE,
  TYPE,
  HEAT,
  ACCESS,
  THREAD,
  FUNCTION,
  LINE,
};

static const PsColumn columns[] = {
  [PS_DATA_SHARE] = { PS_DATA_SHARE, "percent", N_ ("Share"), PS_VALUE_PERCENT, 8, PS_COLUMN_BAR },
  [PS_DATA_SAMPLES] = { PS_DATA_SAMPLES, "samples", N_ ("Samples"), PS_VALUE_COUNT, 9,
                        PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
  [PS_DATA_LATENCY] = { PS_DATA_LATENCY, "latency", N_ ("Latency"), PS_VALUE_AMOUNT, 13,
                        PS_COLUMN_OPTIONAL, PS_UNIT_CYCLES },
  /* Translators: the term of Intel and perf for a hit in a line that another core has modified */
  [PS_DATA_MODIFIED] = { PS_DATA_MODIFIED, "modified_hits", N_ ("HITM"), PS_VALUE_COUNT, 7,
                         PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
  [PS_DATA_THREADS] = { PS_DATA_THREADS, "threads", N_ ("Threads"), PS_VALUE_COUNT, 8,
                        PS_COLUMN_OPTIONAL },
  [PS_DATA_ADDRESS] = { PS_DATA_ADDRESS, "address", N_ ("Address"), PS_VALUE_ADDRESS, 18,
                        PS_COLUMN_OPTIONAL },
  /* A column that expands is not hidden in a narrow window. */
  [SHARING] = { SHARING, "sharing", N_ ("Sharing"), PS_VALUE_TEXT, 12, PS_COLUMN_EXPANDS },
  [NAME] = { NAME, "name", N_ ("Data"), PS_VALUE_TEXT, 24, PS_COLUMN_EXPANDS },
  [WHERE] = { WHERE, "mapping", N_ ("Mapping"), PS_VALUE_TEXT, 14, PS_COLUMN_OPTIONAL },
  [PROCESS] = { PROCESS, "process", N_ ("Process"), PS_VALUE_TEXT, 18, PS_COLUMN_OPTIONAL },
  [OFFSET] = { OFFSET, "offset", N_ ("Offset"), PS_VALUE_ID, 7, PS_COLUMN_OPTIONAL },
  [SIZE] = { SIZE, "size", N_ ("Bytes"), PS_VALUE_COUNT, 10, PS_COLUMN_OPTIONAL },
  [TYPE] = { TYPE, "type", N_ ("Type"), PS_VALUE_TEXT, 18, PS_COLUMN_OPTIONAL },
  [HEAT] = { HEAT, "heat", N_ ("Heat") },
  [ACCESS] = { ACCESS, "access", N_ ("Access"), PS_VALUE_TEXT, 11,
               PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
  [THREAD] = { THREAD, "thread", N_ ("Thread"), PS_VALUE_TEXT, 16 },
  [FUNCTION] = { FUNCTION, "symbol", N_ ("Function"), PS_VALUE_FUNCTION, 16, PS_COLUMN_EXPANDS },
  [LINE] = { LINE, "line", N_ ("Line"), PS_VALUE_TEXT, 14,
             PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST },
};

static PsColumn *
add (PsTable *table, guint id)
{
  return ps_table_add_column (table, &columns[id]);
}

static void
add_tally_columns (PsTable *table, const PsDataCosts *costs, PsColumnFlags flags)
{
  add (table, PS_DATA_SHARE)->flags |= flags;
  add (table, PS_DATA_SAMPLES)->flags |= flags;
  if (costs->total.latency > 0)
    add (table, PS_DATA_LATENCY)->flags |= flags;
  if (costs->total.modified > 0)
    add (table, PS_DATA_MODIFIED)->flags |= flags;
}

/* What only other events touched has no cost, which is not a cost of zero. */
static void
get_tally_value (const PsDataCosts *costs, const PsDataTally *tally, guint column, PsValue *value)
{
  if (tally->cost.samples == 0)
    return;

  if (column == PS_DATA_SHARE)
    ps_value_set_share (value, costs->selection, tally->cost);
  else
    ps_value_set_count (value, column == PS_DATA_SAMPLES   ? tally->cost.samples
                               : column == PS_DATA_LATENCY ? tally->latency
                                                           : tally->modified);
}

static guint64
get_sort_key (const PsDataCosts *costs, const PsDataGroup *group, PsDataColumn column)
{
  const guint64 keys[] = {
    ps_selection_value (costs->selection, group->tally.cost),
    group->tally.cost.samples,
    group->tally.latency,
    group->tally.modified,
    group->n_threads,
    ps_data_group_get_address (group, costs),
  };

  return keys[column];
}

GArray *
ps_data_list_groups (const PsDataCosts *costs, PsDataOrder order)
{
  g_autofree PsKeyed *keyed = g_new (PsKeyed, costs->groups->len + 1);
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint n = 0;

  for (guint i = 0; i < costs->groups->len; i++)
    {
      const PsDataGroup *group = ps_data_costs_get_group (costs, i);
      guint64 key = get_sort_key (costs, group, order.column);

      if (!order.only_shared || ps_sharing_is_proven (group->verdict.sharing))
        keyed[n++] = (PsKeyed){ order.ascending ? key : ~key, i };
    }

  ps_sort_keyed (keyed, n);
  g_array_set_size (groups, n);
  for (guint i = 0; i < n; i++)
    g_array_index (groups, guint32, i) = keyed[i].id;
  return groups;
}

/* Some of the groups of `costs`, or of the touches of `detail`. */
typedef struct
{
  PsDataCosts *costs;
  PsDataDetail *detail;
  GArray *ids;
} Rows;

static void
rows_free (gpointer data)
{
  Rows *self = data;

  g_clear_pointer (&self->costs, ps_data_costs_unref);
  g_clear_pointer (&self->detail, ps_data_detail_unref);
  g_array_unref (self->ids);
  g_free (self);
}

static PsTable *
table_new (Rows rows, PsValueFunc func)
{
  return ps_table_new (rows.ids->len, func, g_memdup2 (&rows, sizeof rows), rows_free);
}

static void
get_name_value (const PsDataCosts *costs, const PsDataGroup *group, PsValue *value)
{
  const PsVariable *variable = ps_data_group_get_variable (group, costs);
  const char *path = ps_data_group_get_region (group, costs)->path;

  value->text = ps_data_group_dup_name (group, costs);
  value->detail = variable != NULL ? g_strdup (variable->place) : NULL;
  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip = g_strjoin ("\n", value->text, path, NULL);
}

static void
get_group_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Rows *rows = data;
  const PsDataCosts *costs = rows->costs;
  const PsDataGroup *group =
      ps_data_costs_get_group (costs, g_array_index (rows->ids, guint32, row));
  PsSharing sharing = group->verdict.sharing;

  if (column <= PS_DATA_MODIFIED)
    get_tally_value (costs, &group->tally, column, value);
  else if (column == PS_DATA_THREADS)
    ps_value_set_count (value, group->n_threads);
  else if (column == PS_DATA_ADDRESS)
    ps_value_set_count (value, ps_data_group_get_address (group, costs));
  else if (column == SHARING && ps_sharing_is_proven (sharing))
    value->text = g_strdup (sharing == PS_SHARING_FALSE ? _ ("False sharing") : _ ("True sharing"));
  else if (column == NAME)
    get_name_value (costs, group, value);
  else if (column == WHERE)
    value->text = g_strdup (ps_data_group_get_region (group, costs)->name);
  else if (column == PROCESS)
    value->text = ps_data_group_dup_process (group, costs);
  else if (column == TYPE)
    value->text = g_strdup (ps_data_group_get_type_name (group, costs));
  value->dim = column == WHERE || column == PROCESS || column == TYPE;
}

static gboolean
has_several_processes (const PsDataCosts *costs)
{
  const PsProfile *profile = costs->selection->profile;

  for (guint32 i = 1; i < profile->n_threads; i++)
    if (profile->threads[i].pid != profile->threads[0].pid)
      return TRUE;
  return FALSE;
}

PsTable *
ps_data_table_new (PsDataCosts *costs, GArray *groups)
{
  PsTable *table =
      table_new ((Rows){ ps_data_costs_ref (costs), NULL, g_array_ref (groups) }, get_group_value);

  add_tally_columns (table, costs, PS_COLUMN_SORTS);
  add (table, PS_DATA_THREADS)->flags |= PS_COLUMN_SORTS | PS_COLUMN_GOES_LAST;
  if (costs->has_sharing)
    add (table, SHARING);
  add (table, NAME);
  if (costs->key == PS_DATA_BY_LINE)
    add (table, PS_DATA_ADDRESS)->flags |= PS_COLUMN_SORTS;
  else if (costs->key != PS_DATA_BY_MAPPING)
    add (table, TYPE);
  if (costs->key != PS_DATA_BY_MAPPING)
    add (table, WHERE);
  if (has_several_processes (costs))
    add (table, PROCESS);
  return table;
}

static void
get_touch_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Rows *rows = data;
  const PsProfile *profile = rows->detail->costs->selection->profile;
  const PsTouch *touch =
      ps_data_detail_get_touch (rows->detail, g_array_index (rows->ids, guint32, row));
  const PsThread *thread = &profile->threads[touch->thread];

  if (column <= PS_DATA_MODIFIED)
    get_tally_value (rows->detail->costs, &touch->tally, column, value);
  else if (column == OFFSET)
    ps_value_set_id (value, ps_data_detail_get_slot (rows->detail, touch->slot)->start);
  else if (column == NAME)
    value->text = ps_slot_dup_name (ps_data_detail_get_slot (rows->detail, touch->slot));
  else if (column == ACCESS)
    value->text = g_strdup (ps_data_tally_describe_kinds (&touch->tally));
  else if (column == THREAD)
    value->text = g_strdup_printf (
        "%s (%d)", thread->comm[0] == ':' ? thread->process : thread->comm, thread->tid);
  else if (column == FUNCTION)
    ps_value_set_function (value, profile, touch->frame->function, FALSE);
  else
    value->text = ps_touch_dup_place (touch, profile);
}

PsTable *
ps_touch_table_new (PsDataDetail *detail, guint32 slot, guint most, guint *n_all)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (guint32));
  PsTable *table;

  for (guint32 i = 0; i < detail->touches->len; i++)
    if (slot == PS_NONE ? !ps_data_detail_get_touch (detail, i)->is_beside
                        : ps_data_detail_get_touch (detail, i)->slot == slot)
      g_array_append_val (ids, i);

  *n_all = ids->len;
  g_array_set_size (ids, MIN (ids->len, most));
  table = table_new ((Rows){ NULL, ps_data_detail_ref (detail), ids }, get_touch_value);
  add_tally_columns (table, detail->costs, 0);
  if (detail->slots->len > 0)
    {
      PsColumn *name;

      add (table, OFFSET);
      name = add (table, NAME);
      name->flags |= PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST;
      name->width = 18;
    }
  for (guint id = ACCESS; id <= LINE; id++)
    add (table, id);
  return table;
}

const PsTouch *
ps_touch_table_get_touch (const PsTable *table, guint row)
{
  const Rows *rows = table->data;

  return ps_data_detail_get_touch (rows->detail, g_array_index (rows->ids, guint32, row));
}

static void
get_slot_value (gpointer data, guint row, guint column, PsValue *value)
{
  const PsDataDetail *detail = data;
  const PsSlot *slot = ps_data_detail_get_slot (detail, row);
  double heat = ps_data_detail_get_heat (detail, slot);

  if (column <= PS_DATA_MODIFIED)
    get_tally_value (detail->costs, &slot->tally, column, value);
  else if (column == PS_DATA_THREADS && slot->n_threads > 0)
    ps_value_set_count (value, slot->n_threads);
  else if (column == OFFSET)
    ps_value_set_id (value, slot->start);
  else if (column == SIZE)
    ps_value_set_count (value, slot->end - slot->start);
  else if (column == HEAT && heat > 0)
    value->text = g_strnfill (MAX ((gsize) (heat * HEAT_WIDTH + 0.5), 1), '#');
  else if (column == NAME)
    value->text = ps_slot_dup_name (slot);
  else if (column == TYPE)
    value->text = g_strdup (slot->type);
}

PsTable *
ps_layout_table_new (PsDataDetail *detail)
{
  static const guint ids[] = { OFFSET, SIZE, HEAT, PS_DATA_SAMPLES, PS_DATA_THREADS, NAME, TYPE };
  PsTable *table = ps_table_new (detail->slots->len, get_slot_value, ps_data_detail_ref (detail),
                                 (GDestroyNotify) ps_data_detail_unref);

  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    add (table, ids[i]);
  return table;
}
