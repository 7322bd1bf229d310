#include "ps-diff-tree.h"

#include "ps-diff-private.h"
#include "ps-sort.h"
#include "ps-tree-source.h"

/* No fewer samples than this can stand out from the noise: with k on one side only, the change is
 * at most the root of k standard errors. Waits are measured, so one of those is enough. */
#define LEAST_SAMPLES 5

typedef struct
{
  PsDiff *diff;
  PsTreeSource *sources;
  gboolean bottom_up;
  double all_totals;
  GPtrArray *costs; /* the nodes' PsDiffFunctions */
} Changes;

/* The ids of functions differ from one comparison to the next, so the key comes from the names. */
static void
set_costs (PsTreeNode *node, const PsDiffFunction *costs)
{
  node->data = costs;
  node->name = costs->name;
  node->key =
      (guint32) ps_hash64 (ps_pair (g_str_hash (costs->signature), g_str_hash (costs->dso)));
  node->weight = costs->total.cost[PS_BEFORE] + costs->total.cost[PS_AFTER];
}

static void
describe (gpointer data, PsTreeNode *node, const PsTreeMember *members, guint32 n)
{
  Changes *self = data;
  const PsDiff *diff = self->diff;
  g_autofree PsMoments *selves = g_new0 (PsMoments, 2 * (gsize) diff->n_all_runs);
  PsMoments *totals = selves + diff->n_all_runs;
  gboolean is_root = node->parent == NULL;
  PsDiffFunction *costs = g_memdup2 (
      is_root ? &(PsDiffFunction){ "", "", "" } : &diff->functions[node->function], sizeof *costs);

  for (const PsTreeMember *member = members; member < members + n; member++)
    {
      const PsDiffRun *run = &diff->runs[member->source];
      PsMoments own = self->bottom_up ? ps_diff_run_charged (run, member->leaf)
                                      : ps_diff_run_moments (run, member->leaf, FALSE);

      ps_moments_add (&totals[member->source], self->bottom_up && !is_root
                                                   ? own
                                                   : ps_diff_run_moments (run, member->leaf, TRUE));
      if (member->at == member->leaf)
        ps_moments_add (&selves[member->source], own);
    }

  ps_diff_measure (diff, selves, totals, self->all_totals, &costs->self, &costs->total);
  if (is_root && !diff->options.shares)
    costs->total = diff->overall;
  costs->inlined = node->inlined;
  g_ptr_array_add (self->costs, costs);
  set_costs (node, costs);
}

static Changes *
changes_new (PsDiff *diff)
{
  Changes *self = g_new0 (Changes, 1);

  self->diff = ps_diff_ref (diff);
  self->costs = g_ptr_array_new_with_free_func (g_free);
  return self;
}

static void
changes_free (gpointer data)
{
  Changes *self = data;

  g_ptr_array_unref (self->costs);
  g_free (self->sources);
  ps_diff_unref (self->diff);
  g_free (self);
}

static const PsTreeKind kind = { describe, changes_free };

/* A sample is in the total of as many nodes as it has frames, whichever way the tree runs. */
static double
weigh_all_totals (const PsDiff *diff)
{
  g_autofree PsMoments *sums = g_new0 (PsMoments, diff->n_all_runs);

  for (guint i = 0; i < diff->n_all_runs; i++)
    for (guint32 path = 1; path < diff->runs[i].selection->paths->n; path++)
      ps_moments_add (&sums[i], ps_diff_run_moments (&diff->runs[i], path, !diff->flat));
  return ps_diff_weigh (diff, sums);
}

PsTree *
ps_diff_tree_new (PsDiff *diff, PsTreeDirection direction)
{
  Changes *self = changes_new (diff);

  if (diff->flat)
    direction = PS_TREE_BOTTOM_UP;
  self->bottom_up = direction == PS_TREE_BOTTOM_UP;
  self->all_totals = weigh_all_totals (diff);
  self->sources = g_new (PsTreeSource, diff->n_all_runs);
  for (guint i = 0; i < diff->n_all_runs; i++)
    self->sources[i] =
        (PsTreeSource){ self->bottom_up ? &diff->runs[i].charged : &diff->runs[i].outline,
                        diff->runs[i].functions };

  return ps_tree_new_from (&(PsTreeRecipe){ &kind, self, self->sources, diff->n_all_runs,
                                            diff->n_functions, 0, direction, diff->flat });
}

PsTree *
ps_diff_tree_new_list (PsDiff *diff, gboolean total, gboolean all)
{
  g_autoptr (GPtrArray) functions = ps_diff_list_functions (diff, total);
  PsTreeNode *nodes = g_new (PsTreeNode, functions->len);
  guint32 n = 0;

  for (guint i = 0; i < functions->len; i++)
    {
      const PsDiffFunction *function = functions->pdata[i];

      if (!all && !ps_delta_has_samples (ps_diff_function_delta (function, total)))
        continue;
      nodes[n] = (PsTreeNode){ .function = function - diff->functions,
                               .thread = PS_NONE,
                               .inlined = function->inlined };
      set_costs (&nodes[n++], function);
    }

  return ps_tree_new_list (&kind, changes_new (diff), nodes, n);
}

PsDiff *
ps_tree_get_diff (const PsTree *self)
{
  const Changes *changes = ps_tree_get_data (self, &kind);

  return changes != NULL ? changes->diff : NULL;
}

guint32
ps_tree_find_in_profile (const PsTree *self, const PsTreeNode *node, const PsProfile *profile)
{
  const PsDiff *diff = ps_tree_get_diff (self);

  if (node == NULL)
    return PS_NONE;
  return diff != NULL ? ps_diff_find_in_profile (diff, profile, node->function) : node->function;
}

static int
compare_changes (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsDiffFunction *a = ps_diff_node (*(PsTreeNode *const *) first);
  const PsDiffFunction *b = ps_diff_node (*(PsTreeNode *const *) second);

  if (a->self.verdict != PS_VERDICT_NOISE || b->self.verdict != PS_VERDICT_NOISE)
    return ps_delta_compare (&a->self, &b->self);
  return ps_delta_compare (&a->total, &b->total);
}

static gboolean
may_hold_changes (const PsTreeNode *node, gconstpointer tree)
{
  return node->parent == NULL ||
         node->total.samples >= (ps_tree_get_diff (tree)->wall_clock ? 1 : LEAST_SAMPLES);
}

guint32
ps_diff_tree_find_cut (PsTree *self)
{
  return ps_tree_find_cut (self, may_hold_changes, self);
}

GPtrArray *
ps_diff_tree_list_changes (PsTree *self)
{
  return ps_diff_tree_list_changes_to (self, ps_diff_tree_find_cut (self));
}

GPtrArray *
ps_diff_tree_list_changes_to (PsTree *self, guint32 max_depth)
{
  GPtrArray *changes = g_ptr_array_new ();
  PsTreeNode *root = ps_tree_get_root (self), *node = root;

  while ((node = ps_tree_next (self, root, node,
                               may_hold_changes (node, self) &&
                                   (max_depth == 0 || node->depth < max_depth))) != NULL)
    if (ps_diff_node_delta (node)->verdict != PS_VERDICT_NOISE)
      g_ptr_array_add (changes, node);

  ps_sort (changes->pdata, changes->len, sizeof (gpointer), compare_changes, NULL);
  return changes;
}

PsTreeNode *
ps_diff_node_find_own (const PsDiff *diff, PsTreeNode *node)
{
  const PsProfile *profile = ps_diff_get_selection (diff, PS_AFTER, 0)->profile;

  for (PsTreeNode *at = node; at->parent != NULL; at = at->parent)
    {
      guint32 function = ps_diff_find_in_profile (diff, profile, at->function);

      if (function != PS_NONE && ps_function_is_own (&profile->functions[function]))
        return at;
    }
  return node;
}
