#include "ps-tree-source.h"

#include <string.h>

#include "ps-groups.h"
#include "ps-sort.h"

#define FREE_NODES 200000
#define NODES_PER_STACK 128

/* A node owns a range of `members`. Laying out its children moves each member one frame on, and
 * sorts them by that frame. Bottom-up they never multiply, so the children reuse the range. */
struct _PsTree
{
  PsTreeRecipe recipe;
  PsTreeNode root;
  GPtrArray *blocks;
  GArray *members;

  /* While one node's children are laid out. */
  GArray *children, *steps;
  guint32 *places; /* for each key, one more than its child's index */
};

typedef struct
{
  PsTreeMember member;
  guint32 child;
} Step;

/* The caller of the frame that ends @path, or the root. */
static inline guint32
caller_of (const PsStackTable *paths, guint32 path)
{
  guint32 parent = paths->nodes[path].parent;

  return paths->nodes[parent].item & PS_GROUP_BIT ? PS_STACK_ROOT : parent;
}

static void
add_step (PsTree *self, PsTreeNode *parent, PsTreeMember member)
{
  const PsTreeSource *source = &self->recipe.sources[member.source];
  const PsOutline *outline = source->outline;
  guint32 item = outline->table->nodes[member.at].item;
  gboolean is_group = (item & PS_GROUP_BIT) != 0, inlined = !is_group && PS_PATH_INLINED (item);
  guint32 thread = is_group ? item & ~PS_GROUP_BIT : PS_NONE;
  guint32 function = is_group                    ? PS_NONE
                     : source->functions != NULL ? source->functions[PS_PATH_FUNCTION (item)]
                                                 : PS_PATH_FUNCTION (item);
  guint32 key = is_group ? 2 * self->recipe.n_functions + thread
                         : 2 * function + (inlined && source->functions == NULL);
  gboolean top_down = self->recipe.direction == PS_TREE_TOP_DOWN;
  PsCost cost = top_down ? outline->total[member.at] : outline->self[member.leaf];
  PsTreeNode *child;

  if (self->places[key] == 0)
    {
      PsTreeNode fresh = { parent, "", function, thread, key, parent->depth + 1, TRUE };

      g_array_append_val (self->children, fresh);
      self->places[key] = self->children->len;
    }

  child = &g_array_index (self->children, PsTreeNode, self->places[key] - 1);
  child->count++;
  child->inlined &= inlined;
  ps_cost_add (&child->total, cost);
  /* Until the child is described, this counts the inferred samples against the others. */
  child->weight += (double) cost.samples * (!is_group && PS_PATH_INFERRED (item) ? 1 : -1);
  if (member.at == member.leaf)
    ps_cost_add (&child->self, outline->self[member.leaf]);

  if (top_down)
    child->has_children |= outline->first_child[member.at] != PS_STACK_ROOT;
  else
    child->has_children |= is_group || caller_of (outline->table, member.at) != PS_STACK_ROOT;
  child->has_children &= !self->recipe.flat;
  g_array_append_vals (self->steps, &(Step){ member, self->places[key] - 1 }, 1);
}

/* In a grouped tree the leaves start at their group, and go from there to their own frame. */
static void
step_to_leaves (PsTree *self, guint32 source)
{
  const PsOutline *outline = self->recipe.sources[source].outline;
  const PsStackTable *paths = outline->table;
  g_autofree guint32 *groups = NULL;

  if (paths->n > 1 && (paths->nodes[1].item & PS_GROUP_BIT))
    groups = g_new (guint32, paths->n);

  for (guint32 i = 1; i < paths->n; i++)
    {
      if (groups != NULL)
        groups[i] = paths->nodes[i].parent == PS_STACK_ROOT ? i : groups[paths->nodes[i].parent];
      if (outline->self[i].samples > 0)
        add_step (self, &self->root, (PsTreeMember){ source, i, groups != NULL ? groups[i] : i });
    }
}

static void
step_on (PsTree *self, PsTreeNode *node, PsTreeMember member)
{
  const PsOutline *outline = self->recipe.sources[member.source].outline;

  if (self->recipe.direction == PS_TREE_TOP_DOWN)
    for (guint32 path = outline->first_child[member.at]; path != PS_STACK_ROOT;
         path = outline->next_sibling[path])
      add_step (self, node, (PsTreeMember){ member.source, path, path });
  else if (node->parent == NULL)
    step_to_leaves (self, member.source);
  else
    {
      member.at = node->function == PS_NONE ? member.leaf : caller_of (outline->table, member.at);
      if (member.at != PS_STACK_ROOT)
        add_step (self, node, member);
    }
}

static int
compare_nodes (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsTreeNode *a = first, *b = second;
  int order = PS_COMPARE (b->weight, a->weight);

  if (order == 0)
    order = strcmp (a->name, b->name);
  return order != 0 ? order : PS_COMPARE (a->key, b->key);
}

static void
describe (PsTree *self, PsTreeNode *node)
{
  self->recipe.kind->describe (self->recipe.data, node,
                               &g_array_index (self->members, PsTreeMember, node->first),
                               node->count);
}

static void
lay_out_children (PsTree *self, PsTreeNode *node)
{
  guint32 next = node->first;
  PsTreeNode *children;

  g_array_set_size (self->children, 0);
  g_array_set_size (self->steps, 0);
  for (guint32 i = 0; i < node->count; i++)
    step_on (self, node, g_array_index (self->members, PsTreeMember, node->first + i));

  if (self->recipe.direction == PS_TREE_TOP_DOWN || node->parent == NULL)
    {
      next = self->members->len;
      g_array_set_size (self->members, next + self->steps->len);
    }

  node->n_children = self->children->len;
  node->children = children = g_memdup2 (self->children->data, node->n_children * sizeof *children);
  g_ptr_array_add (self->blocks, children);
  for (guint32 i = 0; i < node->n_children; i++)
    {
      self->places[children[i].key] = 0;
      children[i].inferred = children[i].weight > 0;
      children[i].first = next;
      next += children[i].count;
      children[i].count = 0;
    }

  for (guint i = 0; i < self->steps->len; i++)
    {
      const Step *step = &g_array_index (self->steps, Step, i);
      PsTreeNode *child = &children[step->child];

      g_array_index (self->members, PsTreeMember, child->first + child->count++) = step->member;
    }

  for (guint32 i = 0; i < node->n_children; i++)
    describe (self, &children[i]);
  ps_sort (children, node->n_children, sizeof *children, compare_nodes, NULL);
}

static PsTree *
tree_new (const PsTreeRecipe *recipe)
{
  PsTree *self = g_atomic_rc_box_new0 (PsTree);

  self->recipe = *recipe;
  self->root = (PsTreeNode){ .name = "", .function = PS_NONE, .thread = PS_NONE };
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  self->members = g_array_new (FALSE, FALSE, sizeof (PsTreeMember));
  self->children = g_array_new (FALSE, FALSE, sizeof (PsTreeNode));
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  self->places = g_new0 (guint32, 2 * (gsize) recipe->n_functions + recipe->n_threads);
  return self;
}

PsTree *
ps_tree_new_from (const PsTreeRecipe *recipe)
{
  PsTree *self = tree_new (recipe);

  for (; self->root.count < recipe->n_sources; self->root.count++)
    g_array_append_vals (self->members,
                         &(PsTreeMember){ self->root.count, PS_STACK_ROOT, PS_STACK_ROOT }, 1);
  describe (self, &self->root);
  lay_out_children (self, &self->root);
  self->root.has_children = self->root.n_children > 0;
  return self;
}

PsTree *
ps_tree_new_list (const PsTreeKind *kind, gpointer data, PsTreeNode *nodes, guint32 n)
{
  PsTree *self = tree_new (&(PsTreeRecipe){ kind, data });

  for (guint32 i = 0; i < n; i++)
    {
      nodes[i].parent = &self->root;
      nodes[i].depth = 1;
    }

  self->root.has_children = n > 0;
  self->root.children = nodes;
  self->root.n_children = n;
  g_ptr_array_add (self->blocks, nodes);
  return self;
}

PsTree *
ps_tree_ref (PsTree *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
tree_clear (gpointer data)
{
  PsTree *self = data;

  g_ptr_array_unref (self->blocks);
  g_array_unref (self->members);
  g_array_unref (self->children);
  g_array_unref (self->steps);
  g_free (self->places);
  self->recipe.kind->free (self->recipe.data);
}

void
ps_tree_unref (PsTree *self)
{
  g_atomic_rc_box_release_full (self, tree_clear);
}

gpointer
ps_tree_get_data (const PsTree *self, const PsTreeKind *kind)
{
  return self->recipe.kind == kind ? self->recipe.data : NULL;
}

PsTreeDirection
ps_tree_get_direction (const PsTree *self)
{
  return self->recipe.direction;
}

PsTreeNode *
ps_tree_get_root (PsTree *self)
{
  return &self->root;
}

PsTreeNode *
ps_tree_get_children (PsTree *self, PsTreeNode *node, guint32 *n_children)
{
  if (node->has_children && node->children == NULL)
    lay_out_children (self, node);

  *n_children = node->n_children;
  return node->children;
}

PsTreeNode *
ps_tree_next (PsTree *self, const PsTreeNode *top, PsTreeNode *node, gboolean descend)
{
  guint32 n;

  if (descend && node->has_children)
    return ps_tree_get_children (self, node, &n);

  for (; node != top && node->parent != NULL; node = node->parent)
    if (node + 1 < node->parent->children + node->parent->n_children)
      return node + 1;

  return NULL;
}

guint32
ps_tree_find_cut (PsTree *self, PsTreeFilter filter, gconstpointer data)
{
  /* After the root's own, one for each source, a bottom-up tree has a member for each stack. */
  guint64 n_stacks = self->members->len - self->root.count;
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  if (self->recipe.direction == PS_TREE_TOP_DOWN)
    return 0;

  g_ptr_array_add (queue, &self->root);
  for (guint i = 0; i < queue->len; i++)
    {
      PsTreeNode *node = queue->pdata[i];
      guint32 n;
      PsTreeNode *children = ps_tree_get_children (self, node, &n);

      for (guint32 j = 0; j < n; j++)
        if (filter == NULL || filter (&children[j], data))
          g_ptr_array_add (queue, &children[j]);

      if (node->depth > 0 && queue->len > MAX (n_stacks * NODES_PER_STACK, FREE_NODES))
        return node->depth;
    }
  return 0;
}

PsTreeNode *
ps_tree_find_like (PsTree *self, const PsTreeNode *node)
{
  g_autofree const PsTreeNode **steps = g_new (const PsTreeNode *, node->depth + 1);
  PsTreeNode *found = &self->root;
  guint32 depth = node->depth;

  for (guint32 i = depth; i > 0; i--, node = node->parent)
    steps[i] = node;

  for (guint32 i = 1; i <= depth && found != NULL; i++)
    {
      guint32 n;
      PsTreeNode *children = ps_tree_get_children (self, found, &n);

      found = NULL;
      for (guint32 j = 0; j < n && found == NULL; j++)
        if (children[j].key == steps[i]->key)
          found = &children[j];
    }

  return found;
}
