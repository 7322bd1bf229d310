#include "config.h"

#include "ps-diff-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-diff-table.h"
#include "ps-format.h"
#include "ps-table-writer.h"
#include "ps-text-table.h"
#include "ps-tree-output.h"

#define NUMBERS_WIDTH 66

static void
write_heading (FILE *out, const PsDiff *diff)
{
  g_autoptr (PsTextTable) table = ps_text_table_new ();
  g_autofree char *overall = ps_diff_format_overall (diff);

  for (guint i = 0; i < 5; i++)
    ps_text_table_add_column (table, NULL, i == 2 || i == 3);

  for (PsSide side = 0; side < PS_N_SIDES; side++)
    for (guint i = 0; i < diff->n_runs[side]; i++)
      {
        const PsSelection *selection = ps_diff_get_selection (diff, side, i);

        ps_text_table_add (table, i > 0 ? NULL : side == PS_BEFORE ? _ ("Before") : _ ("After"));
        ps_text_table_add (table, ps_cost_output_event_name (selection));
        ps_text_table_take (table, diff->unit != PS_UNIT_SAMPLES
                                       ? ps_format_cost (selection, selection->matched)
                                       : NULL);
        ps_text_table_take (table,
                            ps_cost_has_samples (selection)
                                ? ps_format_value (selection->matched.samples, PS_UNIT_SAMPLES)
                                : NULL);
        ps_text_table_add (table, selection->profile->path);
      }

  ps_text_table_print (table, out, 0);
  fprintf (out, "\n%s\n", overall);
}

typedef struct
{
  const PsDiff *diff;
  const PsDiffOutputOptions *options;
  GHashTable *changes; /* of a tree: the nodes that changed, and those above them */
} Filter;

static gboolean
is_shown (const PsTreeNode *node, gconstpointer data)
{
  const Filter *self = data;
  const PsDelta *delta = ps_diff_function_delta (ps_diff_node (node), self->options->total);

  if (self->changes != NULL)
    return g_hash_table_contains (self->changes, node);
  return (self->options->with_noise || delta->verdict != PS_VERDICT_NOISE) &&
         ps_diff_get_weight (self->diff, delta) >= self->options->least_weight;
}

static GHashTable *
find_changes (PsTree *tree, double least_weight, guint32 max_depth)
{
  g_autoptr (GPtrArray) changes = ps_diff_tree_list_changes_to (tree, max_depth);
  GHashTable *shown = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < changes->len; i++)
    {
      PsTreeNode *node = changes->pdata[i];

      if (ps_diff_get_weight (ps_tree_get_diff (tree), &ps_diff_node (node)->total) >= least_weight)
        while (node->parent != NULL && g_hash_table_add (shown, node))
          node = node->parent;
    }

  return shown;
}

static void
add_row (GArray *rows, const PsTreeNode *node, gboolean total, const char *prefix, guint width)
{
  const PsDiffFunction *function = ps_diff_node (node);
  PsDiffRow row = { node, ps_diff_function_delta (function, total) };

  row.label = ps_tree_format_label (node, prefix, ps_diff_function_title (function), function->dso,
                                    width > 0 ? (int) width - NUMBERS_WIDTH : G_MAXINT);
  g_array_append_val (rows, row);
}

PsTable *
ps_diff_output_new_table (PsTree *tree, const PsDiffOutputOptions *options)
{
  g_autoptr (GHashTable) changes =
      options->is_tree && !options->with_noise
          ? find_changes (tree, options->least_weight, options->max_depth)
          : NULL;
  Filter filter = { ps_tree_get_diff (tree), options, changes };
  g_auto (PsTreeWalk) walk = { tree, ps_tree_get_root (tree), is_shown, &filter,
                               options->max_depth };
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsDiffRow));

  while ((options->is_tree || rows->len < options->limit) && ps_tree_walk_next (&walk))
    {
      g_autofree char *prefix = options->is_tree ? ps_tree_walk_dup_prefix (&walk) : g_strdup ("");

      add_row (rows, walk.node, options->total, prefix, options->width);
      if (options->is_tree && ps_diff_node_delta (walk.node) == &ps_diff_node (walk.node)->self)
        {
          g_autofree char *own = g_strconcat (walk.guides->str, _ ("self:"), " ", NULL);

          add_row (rows, walk.node, FALSE, own, options->width);
        }
    }

  return ps_diff_table_new (tree, rows, PS_DIFF_TABLE_LABELS, 0);
}

static guint32
find_cut (PsTree *tree, const PsDiffOutputOptions *options)
{
  if (options->max_depth > 0)
    return 0;
  if (!options->with_noise)
    return ps_diff_tree_find_cut (tree);
  return ps_tree_find_cut (tree, is_shown, &(Filter){ ps_tree_get_diff (tree), options });
}

void
ps_diff_output_text (FILE *out, PsTree *tree, const PsDiffOutputOptions *options)
{
  const PsDiff *diff = ps_tree_get_diff (tree);
  guint32 cut = find_cut (tree, options);
  PsDiffOutputOptions bounded = *options;
  g_autoptr (PsTable) table = NULL;
  g_autofree char *findings = ps_diff_format_findings (diff, options->total);
  g_autofree char *method = ps_diff_format_method (diff, options->total);

  bounded.max_depth = MAX (options->max_depth, cut);
  table = ps_diff_output_new_table (tree, &bounded);
  write_heading (out, diff);
  fprintf (out, "%s\n\n", findings);
  if (table->n_rows > 0)
    {
      ps_table_write_text (table, out, 0);
      putc ('\n', out);
    }
  fprintf (out, "%s\n", method);
  ps_tree_output_cut_text (out, cut);
}
