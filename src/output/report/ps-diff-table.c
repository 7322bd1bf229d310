#include "config.h"

#include "ps-diff-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-cost-output.h"
#include "ps-sort.h"

typedef struct
{
  PsTree *tree;
  GArray *rows;
  PsDiffTableStyle style;
  double largest_change;
} Rows;

static void
rows_free (gpointer data)
{
  Rows *self = data;

  for (guint i = 0; i < self->rows->len; i++)
    g_free (g_array_index (self->rows, PsDiffRow, i).label);
  g_array_unref (self->rows);
  ps_tree_unref (self->tree);
  g_free (self);
}

static double
get_number (const PsDelta *delta, PsDiffField field)
{
  const double numbers[] = {
    [PS_DIFF_FIELD_BEFORE] = delta->cost[PS_BEFORE],
    [PS_DIFF_FIELD_AFTER] = delta->cost[PS_AFTER],
    [PS_DIFF_FIELD_CHANGE] = ps_delta_change (delta),
    [PS_DIFF_FIELD_MARGIN] = delta->margin,
    [PS_DIFF_FIELD_RELATIVE] = ps_delta_relative (delta),
  };

  return numbers[field];
}

static void
get_field (const Rows *self, const PsDiffRow *row, PsDiffField field, PsValue *value)
{
  static const PsTint tints[PS_N_VERDICTS] = { PS_TINT_NEUTRAL, PS_TINT_UNSURE, PS_TINT_WORSE,
                                               PS_TINT_BETTER };
  const PsDelta *delta = row->delta, *telling = ps_diff_node_delta (row->node);

  if (field == PS_DIFF_FIELD_VERDICT && self->style == PS_DIFF_TABLE_TREE && telling != delta)
    {
      value->text = g_strconcat (ps_delta_get_mark (telling), _ ("Self"), NULL);
      return;
    }

  if (field != PS_DIFF_FIELD_VERDICT)
    ps_value_set_real (value, get_number (delta, field));
  value->text = ps_diff_format_field (ps_tree_get_diff (self->tree), delta, field);
  value->dim = field == PS_DIFF_FIELD_MARGIN ||
               (delta->verdict == PS_VERDICT_NOISE && field > PS_DIFF_FIELD_AFTER);
  value->bar = self->largest_change > 0 ? fabs (ps_delta_change (delta)) / self->largest_change : 0;
  value->tint = tints[delta->verdict];
}

static void
get_value (gpointer data, guint index, guint column, PsValue *value)
{
  const Rows *self = data;
  const PsDiffRow *row = &g_array_index (self->rows, PsDiffRow, index);
  const PsDiffFunction *function = ps_diff_node (row->node);

  if (value->purpose == PS_PURPOSE_TOOLTIP)
    value->tooltip = ps_diff_format_details (ps_tree_get_diff (self->tree), function);

  if (column < PS_N_DIFF_FIELDS)
    get_field (self, row, column, value);
  else if (column == PS_DIFF_COLUMN_BINARY)
    {
      value->text = g_strdup (function->dso);
      value->dim = TRUE;
    }
  else if (row->label != NULL)
    value->text = g_strdup (row->label);
  else
    {
      value->text = g_strdup (ps_diff_function_title (function));
      value->inlined = row->node->inlined;
      value->inferred = row->node->inferred;
      value->depth = row->depth;
      value->expandable = row->node->has_children;
      value->expanded = row->expanded;
    }
}

PsTable *
ps_diff_table_new (PsTree *tree, GArray *rows, PsDiffTableStyle style, double largest_change)
{
  const PsDiff *diff = ps_tree_get_diff (tree);
  gboolean is_tree = style == PS_DIFF_TABLE_TREE;
  PsValueType cost = diff->options.shares ? PS_VALUE_PERCENT : PS_VALUE_REAL;
  const PsColumn columns[] = {
    { PS_DIFF_FIELD_BEFORE, "before", diff->of_spans ? N_ ("Typical") : N_ ("Before"), cost, 8,
      PS_COLUMN_SORTS },
    { PS_DIFF_FIELD_AFTER, "after", diff->of_spans ? N_ ("Slow") : N_ ("After"), cost, 8,
      PS_COLUMN_SORTS },
    { PS_DIFF_FIELD_CHANGE, "change", N_ ("Change"), cost, 11, PS_COLUMN_SORTS | PS_COLUMN_BAR },
    { PS_DIFF_FIELD_MARGIN, "margin", N_ ("Noise"), cost, 9, PS_COLUMN_OPTIONAL },
    { PS_DIFF_FIELD_RELATIVE, "change_percent", N_ ("Relative"), PS_VALUE_PERCENT, 9,
      PS_COLUMN_SORTS },
    { PS_DIFF_FIELD_VERDICT, "verdict", N_ ("Result"), PS_VALUE_TEXT, 13, PS_COLUMN_SORTS },
    { PS_DIFF_COLUMN_FUNCTION, "symbol", N_ ("Function"),
      is_tree ? PS_VALUE_TREE : PS_VALUE_FUNCTION, is_tree ? 32 : 22,
      PS_COLUMN_SORTS | PS_COLUMN_EXPANDS },
    { PS_DIFF_COLUMN_BINARY, "dso", N_ ("Binary"), PS_VALUE_TEXT, 15,
      PS_COLUMN_SORTS | PS_COLUMN_OPTIONAL },
  };
  Rows data = { ps_tree_ref (tree), rows, style, largest_change };
  PsTable *table = ps_table_new (rows->len, get_value, g_memdup2 (&data, sizeof data), rows_free);

  for (guint i = 0; i < G_N_ELEMENTS (columns) - (style == PS_DIFF_TABLE_LABELS); i++)
    {
      PsColumn *column = ps_table_add_column (table, &columns[i]);

      if (column->type == PS_VALUE_REAL)
        column->unit_label = ps_unit_to_string (diff->unit);
      if (column->id == PS_DIFF_FIELD_MARGIN && !is_tree)
        column->flags |= PS_COLUMN_GOES_LAST;

      /* The answer there is a function and its change. */
      if (diff->of_spans && column->id < PS_N_DIFF_FIELDS && column->id != PS_DIFF_FIELD_CHANGE)
        column->flags |=
            PS_COLUMN_OPTIONAL | (column->id <= PS_DIFF_FIELD_AFTER ? PS_COLUMN_GOES_LAST : 0);
    }

  return table;
}

int
ps_diff_table_compare (const PsTreeNode *a, const PsTreeNode *b, guint column, gboolean total)
{
  const PsDiffFunction *first = ps_diff_node (a), *second = ps_diff_node (b);
  const PsDelta *x = ps_diff_function_delta (first, total),
                *y = ps_diff_function_delta (second, total);

  if (column == PS_DIFF_COLUMN_FUNCTION)
    return g_ascii_strcasecmp (first->signature, second->signature);
  if (column == PS_DIFF_COLUMN_BINARY)
    return g_ascii_strcasecmp (first->dso, second->dso);
  if (column < PS_DIFF_FIELD_VERDICT)
    return PS_COMPARE (get_number (x, column), get_number (y, column));
  return ps_delta_compare (x, y);
}
