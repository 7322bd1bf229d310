#include "config.h"

#include "ps-tree-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-text-table.h"
#include "ps-text.h"

#define NUMBERS_WIDTH 34
#define LEAST_NAME_WIDTH 32

gboolean
ps_tree_walk_next (PsTreeWalk *self)
{
  PsTreeNode *root = ps_tree_get_root (self->tree);

  self->node = ps_tree_next (self->tree, root, self->node,
                             self->max_depth == 0 || self->node->depth < self->max_depth);
  while (self->node != NULL && !self->is_shown (self->node, self->data))
    self->node = ps_tree_next (self->tree, root, self->node, FALSE);
  return self->node != NULL;
}

gboolean
ps_tree_walk_next_json (PsTreeWalk *self, PsJson *json)
{
  guint32 open = self->node->depth;

  for (guint32 stay = ps_tree_walk_next (self) ? self->node->depth - 1 : 0; open > stay; open--)
    {
      ps_json_end_array (json);
      ps_json_end_object (json);
    }
  return self->node != NULL;
}

void
ps_tree_walk_clear (PsTreeWalk *self)
{
  if (self->guides != NULL)
    g_string_free (self->guides, TRUE);
  g_clear_pointer (&self->lengths, g_array_unref);
}

/* @direction is 1 or -1. */
static gboolean
has_shown_sibling (const PsTreeWalk *self, int direction)
{
  guint32 n;
  const PsTreeNode *siblings = ps_tree_get_children (self->tree, self->node->parent, &n);

  for (gssize i = self->node - siblings + direction; i >= 0 && i < n; i += direction)
    if (self->is_shown (&siblings[i], self->data))
      return TRUE;
  return FALSE;
}

char *
ps_tree_walk_dup_prefix (PsTreeWalk *self)
{
  gboolean more = has_shown_sibling (self, 1), forks = more || has_shown_sibling (self, -1);
  guint32 depth = self->node->depth;
  char *prefix;

  if (self->guides == NULL)
    {
      self->guides = g_string_new (NULL);
      self->lengths = g_array_new (FALSE, TRUE, sizeof (gsize));
    }

  g_array_set_size (self->lengths, depth + 1);
  g_string_truncate (self->guides, g_array_index (self->lengths, gsize, depth - 1));
  prefix = g_strconcat (self->guides->str, more ? "├─ " : forks ? "└─ " : "", NULL);
  g_string_append (self->guides, more ? "│  " : forks ? "   " : "");
  g_array_index (self->lengths, gsize, depth) = self->guides->len;
  return prefix;
}

char *
ps_tree_format_label (
    const PsTreeNode *node, const char *prefix, const char *name, const char *dso, int room)
{
  g_autofree char *label = NULL;
  GString *text = g_string_new (prefix);

  if (room != G_MAXINT)
    room -=
        (int) ps_text_width (prefix) + (int) MAX (ps_text_width (dso != NULL ? dso : "") + 4, 10);
  label = ps_format_short_name (name, MAX (room, LEAST_NAME_WIDTH));

  if (node->inlined || node->inferred)
    g_string_append_printf (text, node->inlined ? _ ("%s (inlined)") : _ ("%s (inferred)"), label);
  else
    g_string_append (text, label);
  if (!node->inlined && dso != NULL && !g_str_equal (dso, "[unknown]"))
    g_string_append_printf (text, "  (%s)", dso);
  return g_string_free (text, FALSE);
}

void
ps_tree_output_cut_text (FILE *out, guint32 cut)
{
  if (cut == 0)
    return;

  fputc ('\n', out);
  fprintf (out, _ ("The tree is cut at depth %u. Give --max-depth for more."), cut);
  fputc ('\n', out);
}

void
ps_tree_output_cut_json (PsJson *json, guint32 cut)
{
  if (cut > 0)
    ps_json_uint (json, "cut_at_depth", cut);
}

static gboolean
is_heavy (const PsTreeNode *node, gconstpointer least_weight)
{
  return node->weight >= *(const double *) least_weight;
}

static const char *
dso_name (const PsProfile *profile, const PsTreeNode *node)
{
  return node->function != PS_NONE ? profile->dsos[profile->functions[node->function].dso].name
                                   : NULL;
}

void
ps_tree_output_text (FILE *out, PsTree *tree, const PsTreeOutputOptions *options)
{
  const PsSelection *selection = ps_tree_get_selection (tree);
  g_autoptr (PsTextTable) table = ps_text_table_new ();
  double least_weight = options->least_share * ps_tree_get_root (tree)->weight;
  guint32 cut = options->max_depth == 0 ? ps_tree_find_cut (tree, is_heavy, &least_weight) : 0;
  g_auto (PsTreeWalk) walk = { tree, ps_tree_get_root (tree), is_heavy, &least_weight,
                               MAX (options->max_depth, cut) };
  int room = options->width > 0 ? (int) options->width - NUMBERS_WIDTH : G_MAXINT;

  ps_text_table_add_column (table, _ ("Total"), TRUE);
  ps_text_table_add_column (table, NULL, TRUE);
  ps_text_table_add_column (table, _ ("Self"), TRUE);
  ps_text_table_add_column (table, _ ("Function"), FALSE);

  while (ps_tree_walk_next (&walk))
    {
      const PsTreeNode *node = walk.node;
      g_autofree char *prefix = ps_tree_walk_dup_prefix (&walk);

      ps_text_table_take (table, ps_format_share (ps_selection_share (selection, node->total)));
      ps_text_table_take (table, ps_format_cost (selection, node->total));
      ps_text_table_take (table, node->self.samples > 0
                                     ? ps_format_share (ps_selection_share (selection, node->self))
                                     : NULL);
      ps_text_table_take (table, ps_tree_format_label (node, prefix, node->name,
                                                       dso_name (selection->profile, node), room));
    }

  ps_cost_output_heading (out, selection);
  if (selection->matched.samples > 0)
    ps_text_table_print (table, out, 0);
  ps_tree_output_cut_text (out, cut);
}

static void
begin_node (PsJson *json, PsTree *tree, const PsTreeNode *node, guint32 cut)
{
  const PsSelection *selection = ps_tree_get_selection (tree);

  ps_json_begin_object (json, NULL);
  ps_json_string (json, "symbol", node->name);
  ps_json_string (json, "dso",
                  node->function != PS_NONE ? dso_name (selection->profile, node) : "");
  ps_json_bool (json, "inlined", node->inlined);
  ps_json_bool (json, "inferred", node->inferred);
  ps_cost_output_json (json, selection, node->self, node->total);
  ps_json_double (json, "total_percent", 100 * ps_selection_share (selection, node->total));

  if (node->parent == NULL)
    {
      ps_cost_output_json_heading (json, selection);
      ps_cost_output_json_samples (json, "all_samples", selection, selection->total.samples);
      ps_json_uint (json, "all_period", selection->total.period);
      ps_tree_output_cut_json (json, cut);
    }

  ps_json_begin_array (json, "children");
}

void
ps_tree_output_json (FILE *out, PsTree *tree, const PsTreeOutputOptions *options)
{
  PsJson json = { out };
  double least_weight = options->least_share * ps_tree_get_root (tree)->weight;
  guint32 cut = options->max_depth == 0 ? ps_tree_find_cut (tree, is_heavy, &least_weight) : 0;
  PsTreeWalk walk = { tree, ps_tree_get_root (tree), is_heavy, &least_weight,
                      MAX (options->max_depth, cut) };

  do
    begin_node (&json, tree, walk.node, cut);
  while (ps_tree_walk_next_json (&walk, &json));
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
