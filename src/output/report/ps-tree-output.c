#include "config.h"

#include "ps-tree-output.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-format.h"
#include "ps-text-table.h"
#include "ps-text.h"

#define NUMBERS_WIDTH 34
#define LEAST_NAME_WIDTH 32
#define FREE_NODES 200000
#define NODES_PER_STACK 128

gboolean
ps_tree_walk_next (PsTreeWalk *self)
{
  PsTreeNode *root = ps_tree_get_root (self->tree);

  self->node = ps_tree_next (self->tree, root, self->node, TRUE);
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

typedef struct
{
  double least_weight;
  guint max_depth;
} Limits;

static Limits
get_limits (PsTree *tree, const PsTreeOutputOptions *options)
{
  return (Limits){ options->least_share * ps_tree_get_root (tree)->weight, options->max_depth };
}

static gboolean
is_within (const PsTreeNode *node, gconstpointer data)
{
  const Limits *limits = data;

  return node->depth <= limits->max_depth && node->weight >= limits->least_weight;
}

void
ps_tree_output_bound (PsTree *tree, PsTreeOutputOptions *options)
{
  const PsSelection *selection = ps_tree_get_selection (tree);
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();
  Limits limits = get_limits (tree, options);
  guint64 most = 0;

  for (guint32 path = 0; path < selection->paths->n; path++)
    most += selection->self[path].samples > 0 ? NODES_PER_STACK : 0;

  g_ptr_array_add (queue, ps_tree_get_root (tree));
  for (guint i = 0; i < queue->len && !options->is_cut; i++)
    {
      PsTreeNode *node = queue->pdata[i];
      guint32 n;
      PsTreeNode *children = ps_tree_get_children (tree, node, &n);

      for (guint32 j = 0; j < n && is_within (&children[j], &limits); j++)
        g_ptr_array_add (queue, &children[j]);

      options->is_cut = node->depth > 0 && queue->len > MAX (most, FREE_NODES);
      if (options->is_cut)
        options->max_depth = node->depth;
    }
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
  Limits limits = get_limits (tree, options);
  g_auto (PsTreeWalk) walk = { tree, ps_tree_get_root (tree), is_within, &limits };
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
  if (options->is_cut)
    {
      fputc ('\n', out);
      fprintf (out, _ ("The tree is cut at depth %u. Give --max-depth for more."),
               options->max_depth);
      fputc ('\n', out);
    }
}

static void
begin_node (PsJson *json, PsTree *tree, const PsTreeNode *node, const PsTreeOutputOptions *options)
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
      if (options->is_cut)
        ps_json_uint (json, "cut_at_depth", options->max_depth);
    }

  ps_json_begin_array (json, "children");
}

void
ps_tree_output_json (FILE *out, PsTree *tree, const PsTreeOutputOptions *options)
{
  PsJson json = { out };
  Limits limits = get_limits (tree, options);
  PsTreeWalk walk = { tree, ps_tree_get_root (tree), is_within, &limits };

  do
    begin_node (&json, tree, walk.node, options);
  while (ps_tree_walk_next_json (&walk, &json));
  ps_json_end_array (&json);
  ps_json_end_object (&json);
}
