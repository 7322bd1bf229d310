#include "config.h"

#include "ps-compare-rows.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-format.h"
#include "ps-sort.h"

#define MOST_REVEALED 20
#define HOT_SHARE 0.1
#define TOOLTIP_NAME_CHARS 300

#define ROW(self, index) (&g_array_index ((self)->rows, PsCompareRow, index))

const PsDelta *
ps_compare_rows_get_delta (const PsCompareRows *self, const PsCompareRow *row)
{
  return self->shape.is_tree || self->shape.total ? row->total : row->self;
}

static int
compare_deltas (guint column, const PsDelta *a, const PsDelta *b)
{
  switch (column)
    {
    case PS_DIFF_FIELD_BEFORE:
      return PS_COMPARE (a->cost[PS_BEFORE], b->cost[PS_BEFORE]);
    case PS_DIFF_FIELD_AFTER:
      return PS_COMPARE (a->cost[PS_AFTER], b->cost[PS_AFTER]);
    case PS_DIFF_FIELD_CHANGE:
      return PS_COMPARE (ps_delta_change (a), ps_delta_change (b));
    case PS_DIFF_FIELD_RELATIVE:
      return PS_COMPARE (ps_delta_relative (a), ps_delta_relative (b));
    default:
      return ps_delta_compare (a, b);
    }
}

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsCompareRows *self = data;
  const PsCompareRow *a = first, *b = second;
  guint column = self->shape.sort_column;
  int order;

  if (column == PS_COMPARE_COLUMN_FUNCTION)
    order = g_ascii_strcasecmp (a->function->signature, b->function->signature);
  else if (column == PS_COMPARE_COLUMN_BINARY)
    order = g_ascii_strcasecmp (a->function->dso, b->function->dso);
  else
    order = compare_deltas (column, ps_compare_rows_get_delta (self, a),
                            ps_compare_rows_get_delta (self, b));
  return self->shape.descending ? -order : order;
}

static void
list_functions (PsCompareRows *self)
{
  g_autoptr (GPtrArray) functions = ps_diff_list_functions (self->diff, self->shape.total);

  for (guint i = 0; i < functions->len; i++)
    {
      const PsDiffFunction *function = functions->pdata[i];
      const PsDelta *delta = ps_diff_function_delta (function, self->shape.total);
      PsCompareRow row = { function, &function->self, &function->total };

      if (delta->samples[PS_BEFORE] + delta->samples[PS_AFTER] > 0)
        g_array_append_val (self->rows, row);
    }

  ps_sort (self->rows->data, self->rows->len, sizeof (PsCompareRow), compare_rows, self);
}

/* Pushes the children of @node so that the first to show comes off first. */
static void
push_children (PsCompareRows *self, PsDiffNode *node, GArray *stack)
{
  guint32 n;
  PsDiffNode *children = ps_diff_tree_get_children (self->tree, node, &n);
  g_autofree PsCompareRow *rows = g_new (PsCompareRow, n + 1);

  for (guint32 i = 0; i < n; i++)
    rows[i] = (PsCompareRow){ &self->diff->functions[children[i].function], &children[i].self,
                              &children[i].total, &children[i] };
  ps_sort (rows, n, sizeof (PsCompareRow), compare_rows, self);
  while (n-- > 0)
    g_array_append_val (stack, rows[n]);
}

void
ps_compare_rows_lay_out (PsCompareRows *self)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (PsCompareRow));

  g_array_set_size (self->rows, 0);
  if (self->tree == NULL)
    list_functions (self);
  else
    push_children (self, ps_diff_tree_get_root (self->tree), stack);

  while (stack->len > 0)
    {
      PsCompareRow row = g_array_index (stack, PsCompareRow, stack->len - 1);

      g_array_set_size (stack, stack->len - 1);
      g_array_append_val (self->rows, row);
      if (g_hash_table_contains (self->expanded, row.node))
        push_children (self, row.node, stack);
    }

  /* It only grows, so that bars do not jump back and forth as a tree is opened and closed. */
  for (guint i = 0; i < self->rows->len; i++)
    self->largest_change =
        fmax (self->largest_change,
              fabs (ps_delta_change (ps_compare_rows_get_delta (self, ROW (self, i)))));
}

void
ps_compare_rows_reveal (PsCompareRows *self, PsDiffNode *node)
{
  while (node->parent != NULL)
    g_hash_table_add (self->expanded, node = node->parent);
}

/* Where the cost itself changed says more than the callers that inherit the change. */
static int
compare_changes (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsDiffNode *a = *(PsDiffNode *const *) first, *b = *(PsDiffNode *const *) second;

  if (a->self.verdict != PS_VERDICT_NOISE || b->self.verdict != PS_VERDICT_NOISE)
    return ps_delta_compare (&a->self, &b->self);
  return ps_delta_compare (&a->total, &b->total);
}

static double
weight_of (const PsDiffNode *node)
{
  return node->total.cost[PS_BEFORE] + node->total.cost[PS_AFTER];
}

static void
open_tree (PsCompareRows *self)
{
  PsDiffNode *node = ps_diff_tree_get_root (self->tree);

  self->changes = ps_diff_tree_list_changes (self->tree);
  ps_sort (self->changes->pdata, self->changes->len, sizeof (gpointer), compare_changes, NULL);
  for (guint i = 0; i < MIN (self->changes->len, MOST_REVEALED); i++)
    ps_compare_rows_reveal (self, self->changes->pdata[i]);

  while (self->changes->len == 0 && self->shape.direction == PS_TREE_TOP_DOWN && node->has_children)
    {
      guint32 n;
      PsDiffNode *heaviest = ps_diff_tree_get_children (self->tree, node, &n);

      g_hash_table_add (self->expanded, node);
      if (weight_of (heaviest) < HOT_SHARE * weight_of (node))
        break;
      node = heaviest;
    }
}

PsCompareRows *
ps_compare_rows_new (PsDiff *diff, const PsCompareShape *shape)
{
  PsCompareRows *self = g_new0 (PsCompareRows, 1);

  self->diff = ps_diff_ref (diff);
  self->shape = *shape;
  self->rows = g_array_new (FALSE, FALSE, sizeof (PsCompareRow));
  self->expanded = g_hash_table_new (NULL, NULL);
  if (shape->is_tree)
    {
      self->tree = ps_diff_tree_new (diff, shape->direction);
      open_tree (self);
    }

  ps_compare_rows_lay_out (self);
  return self;
}

void
ps_compare_rows_free (PsCompareRows *self)
{
  g_clear_pointer (&self->changes, g_ptr_array_unref);
  g_hash_table_unref (self->expanded);
  g_array_unref (self->rows);
  g_clear_pointer (&self->tree, ps_diff_tree_unref);
  ps_diff_unref (self->diff);
  g_free (self);
}

guint
ps_compare_rows_find_node (const PsCompareRows *self, const PsDiffNode *node)
{
  for (guint i = 0; node != NULL && i < self->rows->len; i++)
    if (ROW (self, i)->node == node)
      return i;
  return PS_NONE;
}

guint
ps_compare_rows_find_function (const PsCompareRows *self, guint32 function)
{
  for (guint i = 0; function != PS_NONE && i < self->rows->len; i++)
    if (ROW (self, i)->function == &self->diff->functions[function])
      return i;
  return PS_NONE;
}

char *
ps_compare_describe (const PsDiff *diff,
                     const PsDiffFunction *function,
                     const PsDelta *self,
                     const PsDelta *total)
{
  g_autofree char *title = ps_format_short_name (
      function != NULL ? function->signature : C_ ("flame graph", "All"), TOOLTIP_NAME_CHARS);
  g_autofree char *total_text = ps_diff_format_delta (diff, total);
  g_autofree char *self_text = ps_diff_format_delta (diff, self);
  g_autofree char *before = ps_format_count (total->samples[PS_BEFORE]);
  g_autofree char *after = ps_format_count (total->samples[PS_AFTER]);
  GString *text = g_string_new (title);

  g_string_append_c (text, '\n');
  g_string_append_printf (text, _ ("Total: %s"), total_text);
  if (self->samples[PS_BEFORE] + self->samples[PS_AFTER] > 0)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Self: %s"), self_text);
    }

  g_string_append_c (text, '\n');
  g_string_append_printf (text, _ ("Samples: %s before, %s after"), before, after);
  if (function != NULL)
    g_string_append_printf (text, "\n%s", function->dso);
  return g_string_free (text, FALSE);
}
