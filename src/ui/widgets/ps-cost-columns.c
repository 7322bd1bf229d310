#include "config.h"

#include "ps-cost-columns.h"

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-function-info.h"
#include "ps-page-host.h"
#include "ps-sort.h"

#include <glib/gi18n.h>
#include <math.h>

PsCostColumns *
ps_cost_columns_new (PsTableView *table)
{
  GListModel *extras = ps_extra_columns_for_widget (GTK_WIDGET (table));
  PsCostColumns *self = g_atomic_rc_box_new0 (PsCostColumns);

  g_mutex_init (&self->lock);
  self->sort_column = ps_table_view_get_sort (table, &self->descending);
  self->extras = g_ptr_array_new_with_free_func (g_object_unref);
  self->prepared = g_ptr_array_new ();
  for (guint i = 0; extras != NULL && i < g_list_model_get_n_items (extras); i++)
    g_ptr_array_add (self->extras, g_list_model_get_item (extras, i));
  return self;
}

static void
clear_columns (gpointer data)
{
  PsCostColumns *self = data;

  for (guint i = 0; i < self->prepared->len; i++)
    if (self->prepared->pdata[i] != NULL)
      PS_EXTRA_COLUMN_GET_CLASS (self->extras->pdata[i])->free_prepared (self->prepared->pdata[i]);
  g_ptr_array_unref (self->prepared);
  g_ptr_array_unref (self->extras);
  g_clear_pointer (&self->selection, ps_selection_unref);
  g_mutex_clear (&self->lock);
}

void
ps_cost_columns_free (PsCostColumns *self)
{
  g_atomic_rc_box_release_full (self, clear_columns);
}

void
ps_cost_columns_prepare (PsCostColumns *self,
                         PsSelection *selection,
                         const PsTreeShape *shape,
                         GCancellable *cancellable)
{
  self->selection = ps_selection_ref (selection);
  self->is_tree = shape != NULL;

  for (guint i = 0; i < self->extras->len; i++)
    {
      PsExtraColumn *extra = self->extras->pdata[i];

      g_ptr_array_add (self->prepared, PS_EXTRA_COLUMN_GET_CLASS (extra)->prepare (
                                           extra, selection, shape, cancellable));
    }
}

static const char *
name_of (const PsCostColumns *self, const PsCostRow *row)
{
  return row->function != PS_NONE ? ps_function_name (self->selection->profile, row->function)
                                  : row->name;
}

static const char *
binary_of (const PsCostColumns *self, const PsCostRow *row)
{
  return row->function != PS_NONE ? ps_function_binary (self->selection->profile, row->function)
                                  : "";
}

static void
get_extra (const PsCostColumns *self, const PsCostRow *row, guint column, PsValue *value)
{
  guint i = column - PS_COST_COLUMN_EXTRA;

  if (i >= self->prepared->len || self->prepared->pdata[i] == NULL)
    return;

  g_mutex_lock ((GMutex *) &self->lock);
  PS_EXTRA_COLUMN_GET_CLASS (self->extras->pdata[i])
      ->get_value (self->extras->pdata[i], self->prepared->pdata[i], row->function, row->node,
                   value);
  g_mutex_unlock ((GMutex *) &self->lock);
}

static double
get_rank (const PsCostColumns *self, const PsCostRow *row)
{
  g_auto (PsValue) value = { PS_PURPOSE_DATA };

  get_extra (self, row, self->sort_column, &value);
  return value.known && !value.dim ? value.real : NAN;
}

typedef struct
{
  PsCostColumns *columns;
  GArray *rows;
  GObject *owner;
} Rows;

static void
rows_free (gpointer data)
{
  Rows *self = data;

  g_array_unref (self->rows);
  g_clear_object (&self->owner);
  ps_cost_columns_free (self->columns);
  g_free (self);
}

static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const PsCostColumns *self = ((Rows *) data)->columns;
  const PsCostRow *row = &g_array_index (((Rows *) data)->rows, PsCostRow, index);
  PsCost cost = self->is_tree ? row->total : row->self;

  switch (column)
    {
    case PS_COST_COLUMN_TOTAL:
      ps_value_set_share (value, self->selection, row->total);
      break;
    case PS_COST_COLUMN_SELF:
      ps_value_set_share (value, self->selection, row->self);
      break;
    case PS_COST_COLUMN_VALUE:
      ps_value_set_count (value, ps_selection_value (self->selection, cost));
      value->dim = TRUE;
      if (value->purpose == PS_PURPOSE_TOOLTIP && ps_cost_has_samples (self->selection))
        value->tooltip = ps_format_value (cost.samples, PS_UNIT_SAMPLES);
      break;
    case PS_COST_COLUMN_FUNCTION:
      if (row->function != PS_NONE)
        ps_value_set_function (value, self->selection->profile, row->function, row->inlined);
      else
        value->text = g_strdup (row->name);
      value->inferred = row->inferred;
      value->depth = row->depth;
      value->expandable = row->expandable;
      value->expanded = row->expanded;
      break;
    case PS_COST_COLUMN_BINARY:
      value->text = g_strdup (binary_of (self, row));
      value->dim = TRUE;
      break;
    default:
      get_extra (self, row, column, value);
    }
}

PsTable *
ps_cost_columns_new_table (PsCostColumns *self, GArray *rows, GObject *owner)
{
  const PsColumn total = { PS_COST_COLUMN_TOTAL, NULL, N_ ("Total"),
                           PS_VALUE_PERCENT,     10,   PS_COLUMN_SORTS | PS_COLUMN_BAR };
  const PsColumn own = { PS_COST_COLUMN_SELF, NULL, N_ ("Self"),
                         PS_VALUE_PERCENT,    10,   PS_COLUMN_SORTS | PS_COLUMN_BAR };
  gboolean tree = self->is_tree;
  const PsColumn columns[] = {
    { PS_COST_COLUMN_VALUE, NULL, tree ? N_ ("Total Cost") : N_ ("Self Cost"), PS_VALUE_AMOUNT, 12,
      PS_COLUMN_OPTIONAL, self->selection->unit },
    tree ? total : own,
    tree ? own : total,
    { PS_COST_COLUMN_FUNCTION, NULL, N_ ("Function"), tree ? PS_VALUE_TREE : PS_VALUE_FUNCTION,
      tree ? 32 : 22, PS_COLUMN_SORTS | PS_COLUMN_EXPANDS },
    { PS_COST_COLUMN_BINARY, NULL, N_ ("Binary"), PS_VALUE_TEXT, 15,
      PS_COLUMN_SORTS | PS_COLUMN_OPTIONAL },
  };
  Rows data = { g_atomic_rc_box_acquire (self), rows, owner != NULL ? g_object_ref (owner) : NULL };
  PsTable *table = ps_table_new (rows->len, get_value, g_memdup2 (&data, sizeof data), rows_free);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_add_column (table, &columns[i]);
  for (guint i = 0; i < self->extras->len; i++)
    ps_table_add_column (table, &(PsColumn){ PS_COST_COLUMN_EXTRA + i, NULL,
                                             ps_extra_column_get_title (self->extras->pdata[i]),
                                             PS_VALUE_REAL, 8, PS_COLUMN_SORTS });
  return table;
}

int
ps_cost_columns_compare (const PsCostColumns *self, const PsCostRow *a, const PsCostRow *b)
{
  const PsSelection *selection = self->selection;
  double first, second;
  int order;

  switch (self->sort_column)
    {
    case PS_COST_COLUMN_TOTAL:
      order = PS_COMPARE (ps_selection_value (selection, a->total),
                          ps_selection_value (selection, b->total));
      break;
    case PS_COST_COLUMN_SELF:
      order = PS_COMPARE (ps_selection_value (selection, a->self),
                          ps_selection_value (selection, b->self));
      break;
    case PS_COST_COLUMN_FUNCTION:
      order = g_ascii_strcasecmp (name_of (self, a), name_of (self, b));
      break;
    case PS_COST_COLUMN_BINARY:
      order = g_ascii_strcasecmp (binary_of (self, a), binary_of (self, b));
      break;
    default:
      first = get_rank (self, a);
      second = get_rank (self, b);

      /* Rows with no value come last, in either direction. */
      if (isnan (first) || isnan (second))
        return !!isnan (first) - !!isnan (second);
      order = PS_COMPARE (first, second);
    }

  return self->descending ? -order : order;
}
