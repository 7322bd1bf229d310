#include "ps-diff-tree.h"

#include <string.h>

#include "ps-diff-private.h"
#include "ps-sort.h"

/* No fewer samples than this can stand out from the noise: with k on one side only, the change is
 * at most the root of k standard errors. */
#define LEAST_SAMPLES 5

/* A node stands for some paths of each run, and keeps them until it has its children. Top-down, a
 * member's cost is the total of `at`. Bottom-up it is that of `leaf`, from where it has climbed. */
typedef struct
{
  guint32 run, at, leaf;
} Member;

struct _PsDiffTree
{
  PsDiff *diff;
  gboolean bottom_up;
  double all_totals;
  PsDiffNode root;
  GPtrArray *parents; /* the nodes that have their children, parents first */
};

/* The children of one node, while they are gathered. */
typedef struct
{
  PsDiffTree *tree;
  PsDiffNode *parent;
  GArray *children;
  PsIdMap by_function;
} Brood;

static void
add_member (Brood *brood, Member member)
{
  const PsDiffTree *tree = brood->tree;
  const PsDiffRun *run = &tree->diff->runs[member.run];
  const PsStackNode *frame = &run->selection->paths->nodes[member.at];
  guint32 function = ps_diff_run_function (run, member.at);
  guint32 index = ps_id_map_intern (&brood->by_function, function, brood->children->len);
  PsDiffNode *child;

  if (index == brood->children->len)
    {
      PsDiffNode fresh = { brood->parent, function, brood->parent->depth + 1, .inlined = TRUE,
                           .members = g_array_new (FALSE, FALSE, sizeof (Member)) };

      g_array_append_val (brood->children, fresh);
    }

  child = &g_array_index (brood->children, PsDiffNode, index);
  child->inlined &= PS_PATH_INLINED (frame->item);
  if (!tree->diff->flat)
    child->has_children |=
        (tree->bottom_up ? frame->parent : run->outline.first_child[member.at]) != PS_STACK_ROOT;
  g_array_append_val (child->members, member);
}

static void
add_next_members (Brood *brood, Member member)
{
  const PsDiffRun *run = &brood->tree->diff->runs[member.run];
  const PsStackTable *paths = run->selection->paths;

  if (!brood->tree->bottom_up)
    for (guint32 path = run->outline.first_child[member.at]; path != PS_STACK_ROOT;
         path = run->outline.next_sibling[path])
      add_member (brood, (Member){ member.run, path, path });
  else if (member.at == PS_STACK_ROOT)
    {
      for (guint32 path = 1; path < paths->n; path++)
        if (run->outline.self[path].samples > 0)
          add_member (brood, (Member){ member.run, path, path });
    }
  else if (paths->nodes[member.at].parent != PS_STACK_ROOT)
    add_member (brood, (Member){ member.run, paths->nodes[member.at].parent, member.leaf });
}

static void
measure_node (PsDiffTree *self, PsDiffNode *node)
{
  const PsDiff *diff = self->diff;
  g_autofree PsMoments *selves = g_new0 (PsMoments, 2 * (gsize) diff->n_all_runs);
  PsMoments *totals = selves + diff->n_all_runs;

  for (guint i = 0; i < node->members->len; i++)
    {
      Member member = g_array_index (node->members, Member, i);
      const PsDiffRun *run = &diff->runs[member.run];

      ps_moments_add (
          &totals[member.run],
          ps_diff_run_moments (run, member.leaf, !self->bottom_up || node->parent == NULL));
      if (member.at == member.leaf)
        ps_moments_add (&selves[member.run], ps_diff_run_moments (run, member.leaf, FALSE));
    }

  ps_diff_measure (diff, selves, totals, self->all_totals, &node->self, &node->total);
  if (!node->has_children)
    g_clear_pointer (&node->members, g_array_unref);
}

static int
compare_nodes (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsDiff *diff = data;
  const PsDiffNode *a = first, *b = second;
  int order = PS_COMPARE (b->total.cost[PS_BEFORE] + b->total.cost[PS_AFTER],
                          a->total.cost[PS_BEFORE] + a->total.cost[PS_AFTER]);

  return order != 0 ? order
                    : strcmp (diff->functions[a->function].signature,
                              diff->functions[b->function].signature);
}

PsDiffNode *
ps_diff_tree_get_children (PsDiffTree *self, PsDiffNode *node, guint32 *n_children)
{
  if (node->members != NULL)
    {
      g_autoptr (GArray) members = g_steal_pointer (&node->members);
      g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (PsDiffNode));
      Brood brood = { self, node, children };

      for (guint i = 0; i < members->len; i++)
        add_next_members (&brood, g_array_index (members, Member, i));
      for (guint i = 0; i < children->len; i++)
        measure_node (self, &g_array_index (children, PsDiffNode, i));

      ps_sort (children->data, children->len, sizeof (PsDiffNode), compare_nodes, self->diff);
      node->n_children = children->len;
      node->children = g_memdup2 (children->data, children->len * sizeof (PsDiffNode));
      g_ptr_array_add (self->parents, node);
      ps_id_map_clear (&brood.by_function);
    }

  *n_children = node->n_children;
  return node->children;
}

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

PsDiffTree *
ps_diff_tree_new (PsDiff *diff, PsTreeDirection direction)
{
  PsDiffTree *self = g_atomic_rc_box_new0 (PsDiffTree);
  guint32 n;

  self->diff = ps_diff_ref (diff);
  self->bottom_up = direction == PS_TREE_BOTTOM_UP || diff->flat;
  self->all_totals = weigh_all_totals (diff);
  self->parents = g_ptr_array_new ();
  self->root = (PsDiffNode){ .function = PS_NONE,
                             .has_children = diff->n_functions > 0,
                             .members = g_array_new (FALSE, FALSE, sizeof (Member)) };

  for (guint32 i = 0; i < diff->n_all_runs; i++)
    g_array_append_vals (self->root.members, &(Member){ i, PS_STACK_ROOT, PS_STACK_ROOT }, 1);
  measure_node (self, &self->root);
  if (!diff->options.shares)
    self->root.total = diff->overall;

  ps_diff_tree_get_children (self, &self->root, &n);
  return self;
}

PsDiffTree *
ps_diff_tree_ref (PsDiffTree *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
tree_clear (gpointer data)
{
  PsDiffTree *self = data;

  for (guint i = self->parents->len; i-- > 0;)
    {
      PsDiffNode *parent = self->parents->pdata[i];

      for (guint32 j = 0; j < parent->n_children; j++)
        g_clear_pointer (&parent->children[j].members, g_array_unref);
      g_free (parent->children);
    }

  g_ptr_array_unref (self->parents);
  ps_diff_unref (self->diff);
}

void
ps_diff_tree_unref (PsDiffTree *self)
{
  g_atomic_rc_box_release_full (self, tree_clear);
}

PsDiff *
ps_diff_tree_get_diff (const PsDiffTree *self)
{
  return self->diff;
}

PsDiffNode *
ps_diff_tree_get_root (PsDiffTree *self)
{
  return &self->root;
}

PsDiffNode *
ps_diff_tree_next (PsDiffTree *self, PsDiffNode *node, gboolean descend)
{
  guint32 n;

  if (descend && node->has_children)
    return ps_diff_tree_get_children (self, node, &n);

  for (; node->parent != NULL; node = node->parent)
    if (node + 1 < node->parent->children + node->parent->n_children)
      return node + 1;
  return NULL;
}

GPtrArray *
ps_diff_tree_list_changes (PsDiffTree *self)
{
  GPtrArray *changes = g_ptr_array_new ();
  gboolean descend = TRUE;

  for (PsDiffNode *node = &self->root; (node = ps_diff_tree_next (self, node, descend)) != NULL;)
    {
      if (ps_diff_node_delta (node)->verdict != PS_VERDICT_NOISE)
        g_ptr_array_add (changes, node);
      descend = node->total.samples[PS_BEFORE] + node->total.samples[PS_AFTER] >= LEAST_SAMPLES;
    }

  return changes;
}

static PsDiffNode *
find_child (PsDiffTree *self, PsDiffNode *node, const PsDiff *other, const PsDiffNode *like)
{
  const PsDiffFunction *wanted = &other->functions[like->function];
  guint32 n;
  PsDiffNode *children = ps_diff_tree_get_children (self, node, &n);

  for (guint32 i = 0; i < n; i++)
    {
      const PsDiffFunction *function = &self->diff->functions[children[i].function];

      if (g_str_equal (function->signature, wanted->signature) &&
          g_str_equal (function->dso, wanted->dso))
        return &children[i];
    }

  return NULL;
}

PsDiffNode *
ps_diff_tree_find_like (PsDiffTree *self, const PsDiff *other, const PsDiffNode *like)
{
  g_autoptr (GPtrArray) steps = g_ptr_array_new ();
  PsDiffNode *found = &self->root;

  for (; like->parent != NULL; like = like->parent)
    g_ptr_array_add (steps, (gpointer) like);
  for (guint i = steps->len; i-- > 0 && found != NULL;)
    found = find_child (self, found, other, steps->pdata[i]);
  return found;
}
