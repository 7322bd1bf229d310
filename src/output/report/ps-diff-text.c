#include "config.h"

#include "ps-diff-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-diff-format.h"
#include "ps-format.h"
#include "ps-text-table.h"
#include "ps-text.h"

#define NUMBERS_WIDTH 60
#define LEAST_NAME_WIDTH 32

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
        ps_text_table_take (table, ps_format_value (selection->matched.samples, PS_UNIT_SAMPLES));
        ps_text_table_add (table, selection->profile->path);
      }

  ps_text_table_print (table, out, 0);
  fprintf (out, "\n%s\n", overall);
}

static PsTextTable *
new_table (void)
{
  PsTextTable *table = ps_text_table_new ();

  for (PsDiffField field = 0; field < PS_N_DIFF_FIELDS; field++)
    ps_text_table_add_column (table, ps_diff_field_get_title (field),
                              field != PS_DIFF_FIELD_VERDICT);
  ps_text_table_add_column (table, _ ("Function"), FALSE);
  return table;
}

static void
add_row (PsTextTable *table,
         const PsDiff *diff,
         const PsDelta *delta,
         const char *prefix,
         const PsDiffFunction *function,
         gboolean inlined,
         const PsDiffOutputOptions *options)
{
  int room = (int) options->width - NUMBERS_WIDTH - (int) ps_text_width (prefix) -
             (int) ps_text_width (function->dso) - 4;
  g_autofree char *name =
      ps_format_short_name (function->overloaded ? function->signature : function->name,
                            options->width > 0 ? MAX (room, LEAST_NAME_WIDTH) : G_MAXINT);
  g_autofree char *label = NULL;

  for (PsDiffField field = 0; field < PS_N_DIFF_FIELDS; field++)
    ps_text_table_take (table, ps_diff_format_field (diff, delta, field));
  if (inlined)
    label = g_strdup_printf (_ ("%s (inlined)"), name);
  else if (!g_str_equal (function->dso, "[unknown]"))
    label = g_strdup_printf ("%s  (%s)", name, function->dso);
  ps_text_table_take (table, g_strconcat (prefix, label != NULL ? label : name, NULL));
}

static guint
add_functions (PsTextTable *table, const PsDiff *diff, const PsDiffOutputOptions *options)
{
  g_autoptr (GPtrArray) functions = ps_diff_list_functions (diff, options->total);
  guint n = 0;

  for (guint i = 0; i < functions->len && n < options->limit; i++)
    {
      const PsDiffFunction *function = functions->pdata[i];
      const PsDelta *delta = ps_diff_function_delta (function, options->total);

      if ((options->with_noise || delta->verdict != PS_VERDICT_NOISE) &&
          ps_delta_has_samples (delta) && ps_diff_get_weight (diff, delta) >= options->least_weight)
        {
          add_row (table, diff, delta, "", function, function->inlined, options);
          n++;
        }
    }

  return n;
}

/* The nodes to print: those that changed and the ways to them, or with the noise all. */
static GHashTable *
choose_nodes (PsDiffTree *tree, const PsDiffOutputOptions *options)
{
  const PsDiff *diff = ps_diff_tree_get_diff (tree);
  GHashTable *shown = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) changes = NULL;

  if (options->with_noise)
    {
      gboolean heavy = TRUE;

      for (PsDiffNode *node = ps_diff_tree_get_root (tree);
           (node = ps_diff_tree_next (tree, node, heavy)) != NULL;)
        if ((heavy = ps_diff_get_weight (diff, &node->total) >= options->least_weight))
          g_hash_table_add (shown, node);
      return shown;
    }

  changes = ps_diff_tree_list_changes (tree);
  for (guint i = 0; i < changes->len; i++)
    {
      PsDiffNode *node = changes->pdata[i];

      if (ps_diff_get_weight (diff, &node->total) >= options->least_weight)
        while (node->parent != NULL && g_hash_table_add (shown, node))
          node = node->parent;
    }

  return shown;
}

/* Whether a sibling in @direction, 1 or -1, is shown. */
static gboolean
has_sibling (PsDiffTree *tree, GHashTable *shown, const PsDiffNode *node, int direction)
{
  guint32 n;
  const PsDiffNode *siblings = ps_diff_tree_get_children (tree, node->parent, &n);

  for (gssize i = node - siblings + direction; i >= 0 && i < n; i += direction)
    if (g_hash_table_contains (shown, &siblings[i]))
      return TRUE;
  return FALSE;
}

/* As in `tree`, only a fork indents. */
static guint
add_nodes (PsTextTable *table, PsDiffTree *tree, const PsDiffOutputOptions *options)
{
  const PsDiff *diff = ps_diff_tree_get_diff (tree);
  g_autoptr (GHashTable) shown = choose_nodes (tree, options);
  g_autoptr (GString) guides = g_string_new (NULL);
  g_autoptr (GArray) lengths = g_array_new (FALSE, TRUE, sizeof (gsize));
  gboolean is_shown = TRUE;

  for (PsDiffNode *node = ps_diff_tree_get_root (tree);
       (node = ps_diff_tree_next (tree, node, is_shown)) != NULL;)
    {
      const PsDiffFunction *function = &diff->functions[node->function];
      g_autofree char *prefix = NULL;
      gboolean more, forks;

      if (!(is_shown = g_hash_table_contains (shown, node)))
        continue;

      more = has_sibling (tree, shown, node, 1);
      forks = more || has_sibling (tree, shown, node, -1);
      g_array_set_size (lengths, node->depth + 1);
      g_string_truncate (guides, g_array_index (lengths, gsize, node->depth - 1));
      prefix = g_strconcat (guides->str, more ? "├─ " : forks ? "└─ " : "", NULL);
      g_string_append (guides, more ? "│  " : forks ? "   " : "");
      g_array_index (lengths, gsize, node->depth) = guides->len;
      add_row (table, diff, &node->total, prefix, function, node->inlined, options);

      if (ps_diff_node_delta (node) == &node->self)
        {
          g_autofree char *own = g_strconcat (guides->str, _ ("self:"), " ", NULL);

          add_row (table, diff, &node->self, own, function, node->inlined, options);
        }
    }

  return g_hash_table_size (shown);
}

void
ps_diff_output_text (FILE *out,
                     const PsDiff *diff,
                     PsDiffTree *tree,
                     const PsDiffOutputOptions *options)
{
  g_autoptr (PsTextTable) table = new_table ();
  g_autofree char *findings = ps_diff_format_findings (diff, options->total || tree != NULL);
  g_autofree char *method = ps_diff_format_method (diff, options->total || tree != NULL);
  guint n = tree != NULL ? add_nodes (table, tree, options) : add_functions (table, diff, options);

  write_heading (out, diff);
  fprintf (out, "%s\n\n", findings);
  if (n > 0)
    {
      ps_text_table_print (table, out, 0);
      putc ('\n', out);
    }
  fprintf (out, "%s\n", method);
}
