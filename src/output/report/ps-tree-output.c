#include "config.h"

#include "ps-tree-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-text-table.h"
#include "ps-text.h"

#define NUMBERS_WIDTH 34
#define LEAST_NAME_WIDTH 32

static gboolean
is_shown (PsTree *tree, const PsTreeNode *node, const PsTreeOutputOptions *options)
{
  const PsSelection *selection = ps_tree_get_selection (tree);

  return node->depth <= options->max_depth &&
         (double) ps_selection_value (selection, node->total) >=
             options->least_share * (double) ps_selection_value (selection, selection->matched);
}

static PsTreeNode *
next_shown (PsTree *tree, PsTreeNode *node, const PsTreeOutputOptions *options)
{
  PsTreeNode *root = ps_tree_get_root (tree);

  node = ps_tree_next (tree, root, node, node->depth < options->max_depth);
  while (node != NULL && !is_shown (tree, node, options))
    node = ps_tree_next (tree, root, node, FALSE);
  return node;
}

static gboolean
has_shown_sibling_after (PsTree *tree, const PsTreeNode *node, const PsTreeOutputOptions *options)
{
  guint32 n;
  const PsTreeNode *siblings = ps_tree_get_children (tree, node->parent, &n);

  return node + 1 < siblings + n && is_shown (tree, node + 1, options);
}

static const char *
dso_name (const PsProfile *profile, const PsTreeNode *node)
{
  return node->function != PS_NONE ? profile->dsos[profile->functions[node->function].dso].name
                                   : "";
}

/* Only a fork in the tree indents, so that a long chain of single calls stays on the screen.
 * @guides holds the lines that pass this node's depth, and @lengths where each depth's end. */
static char *
describe_node (PsTree *tree,
               PsTreeNode *node,
               const PsTreeOutputOptions *options,
               GString *guides,
               GArray *lengths)
{
  const PsProfile *profile = ps_tree_get_selection (tree)->profile;
  gboolean more = has_shown_sibling_after (tree, node, options);
  gboolean forks = more || node != node->parent->children;
  g_autofree char *name = NULL;
  GString *text;
  int room;

  g_array_set_size (lengths, node->depth + 1);
  g_string_truncate (guides, g_array_index (lengths, gsize, node->depth - 1));
  text = g_string_new (guides->str);

  if (forks)
    {
      g_string_append (text, more ? "├─ " : "└─ ");
      g_string_append (guides, more ? "│  " : "   ");
    }
  g_array_index (lengths, gsize, node->depth) = guides->len;

  room = (int) options->width - NUMBERS_WIDTH - (int) ps_text_width (text->str) -
         (int) MAX (ps_text_width (dso_name (profile, node)) + 4, 10);
  name = ps_format_short_name (ps_tree_get_name (tree, node),
                               options->width > 0 ? MAX (room, LEAST_NAME_WIDTH) : G_MAXINT);
  if (node->inlined)
    g_string_append_printf (text, _ ("%s (inlined)"), name);
  else if (node->function != PS_NONE && profile->functions[node->function].dso != 0)
    g_string_append_printf (text, "%s  (%s)", name, dso_name (profile, node));
  else
    g_string_append (text, name);
  return g_string_free (text, FALSE);
}

void
ps_tree_output_text (FILE *out, PsTree *tree, const PsTreeOutputOptions *options)
{
  const PsSelection *selection = ps_tree_get_selection (tree);
  g_autoptr (PsTextTable) table = ps_text_table_new ();
  g_autoptr (GString) guides = g_string_new (NULL);
  g_autoptr (GArray) lengths = g_array_new (FALSE, TRUE, sizeof (gsize));

  ps_text_table_add_column (table, _ ("Total"), TRUE);
  ps_text_table_add_column (table, NULL, TRUE);
  ps_text_table_add_column (table, _ ("Self"), TRUE);
  ps_text_table_add_column (table, _ ("Function"), FALSE);

  for (PsTreeNode *node = ps_tree_get_root (tree);
       (node = next_shown (tree, node, options)) != NULL;)
    {
      ps_text_table_take (table, ps_format_share (ps_selection_share (selection, node->total)));
      ps_text_table_take (table, ps_format_cost (selection, node->total));
      ps_text_table_take (table, node->self.samples > 0
                                     ? ps_format_share (ps_selection_share (selection, node->self))
                                     : NULL);
      ps_text_table_take (table, describe_node (tree, node, options, guides, lengths));
    }

  ps_cost_output_heading (out, selection);
  if (selection->matched.samples > 0)
    ps_text_table_print (table, out, 0);
}

static void
begin_node (PsJson *json, PsTree *tree, const PsTreeNode *node)
{
  const PsSelection *selection = ps_tree_get_selection (tree);

  ps_json_begin_object (json, NULL);
  ps_json_string (json, "symbol", ps_tree_get_name (tree, node));
  ps_json_string (json, "dso", dso_name (selection->profile, node));
  ps_json_bool (json, "inlined", node->inlined);
  ps_cost_output_json (json, node->self, node->total);
  ps_json_double (json, "total_percent", 100 * ps_selection_share (selection, node->total));

  if (node->parent == NULL)
    {
      ps_cost_output_json_heading (json, selection);
      ps_json_uint (json, "all_samples", selection->total.samples);
      ps_json_uint (json, "all_period", selection->total.period);
    }

  ps_json_begin_array (json, "children");
}

void
ps_tree_output_json (FILE *out, PsTree *tree, const PsTreeOutputOptions *options)
{
  PsJson json = { out };

  for (PsTreeNode *node = ps_tree_get_root (tree), *next; node != NULL; node = next)
    {
      begin_node (&json, tree, node);
      next = next_shown (tree, node, options);

      for (guint32 open = node->depth + 1; open > (next != NULL ? next->depth : 0); open--)
        {
          ps_json_end_array (&json);
          ps_json_end_object (&json);
        }
    }
}
