#include "ps-tree.h"

#include "ps-groups.h"
#include "ps-outline.h"
#include "ps-sort.h"

/* Bottom-up, a node owns a range of climbers: one for each distinct path through it, with the frame
 * that it has come to. Laying out its children moves them one frame up and sorts them by that. */
typedef struct
{
  guint32 leaf, at;
} Climber;

struct _PsTree
{
  PsSelection *selection;
  PsTreeDirection direction;
  PsTreeGrouping grouping;
  PsTreeNode root;
  GPtrArray *blocks;
  GHashTable *group_names;

  const PsStackTable *paths;
  const PsCost *costs;
  PsStackTable grouped_paths;
  PsCost *grouped_costs;

  PsOutline outline; /* top-down, where a node's `first` is its path */
  Climber *climbers;
};

static void
start_climbers (PsTree *self)
{
  g_autofree guint32 *groups = NULL;

  if (self->grouping != PS_TREE_UNGROUPED)
    groups = g_new (guint32, self->paths->n);

  self->climbers = g_new (Climber, self->paths->n);

  /* In a grouped tree they start at their group, and go from there to their leaf. */
  for (guint32 i = 1; i < self->paths->n; i++)
    {
      guint32 parent = self->paths->nodes[i].parent;

      if (groups != NULL)
        groups[i] = parent == PS_STACK_ROOT ? i : groups[parent];
      if (self->costs[i].samples > 0)
        self->climbers[self->root.count++] = (Climber){ i, groups != NULL ? groups[i] : i };
    }
}

PsTree *
ps_tree_new (PsSelection *selection, PsTreeDirection direction, PsTreeGrouping grouping)
{
  PsTree *self = g_atomic_rc_box_new0 (PsTree);
  guint32 n;

  self->selection = ps_selection_ref (selection);
  self->direction = direction;
  self->grouping = grouping;
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  self->group_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->paths = selection->paths;
  self->costs = selection->self;
  self->root = (PsTreeNode){ .function = PS_NONE,
                             .thread = PS_NONE,
                             .total = selection->matched,
                             .has_children = selection->matched.samples > 0 };

  if (grouping != PS_TREE_UNGROUPED)
    {
      self->costs = self->grouped_costs =
          ps_group_paths (selection, grouping, &self->grouped_paths);
      self->paths = &self->grouped_paths;
    }

  if (direction == PS_TREE_TOP_DOWN)
    {
      ps_outline_init (&self->outline, self->paths, self->costs,
                       grouping == PS_TREE_UNGROUPED ? selection->totals : NULL);
      ps_outline_link (&self->outline);
    }
  else
    start_climbers (self);

  ps_tree_get_children (self, &self->root, &n);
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
  g_hash_table_unref (self->group_names);
  ps_stack_table_clear (&self->grouped_paths);
  g_free (self->grouped_costs);
  ps_outline_clear (&self->outline);
  g_free (self->climbers);
  ps_selection_unref (self->selection);
}

void
ps_tree_unref (PsTree *self)
{
  g_atomic_rc_box_release_full (self, tree_clear);
}

PsSelection *
ps_tree_get_selection (const PsTree *self)
{
  return self->selection;
}

PsTreeNode *
ps_tree_get_root (PsTree *self)
{
  return &self->root;
}

static PsTreeNode
make_child (PsTreeNode *parent, guint32 item)
{
  gboolean is_group = (item & PS_GROUP_BIT) != 0;

  return (PsTreeNode){ .parent = parent,
                       .function = is_group ? PS_NONE : PS_PATH_FUNCTION (item),
                       .thread = is_group ? item & ~PS_GROUP_BIT : PS_NONE,
                       .depth = parent->depth + 1,
                       .inlined = !is_group && PS_PATH_INLINED (item) };
}

static void
list_callees (PsTree *self, PsTreeNode *node, GArray *children)
{
  const PsOutline *outline = &self->outline;

  for (guint32 path = outline->first_child[node->first]; path != PS_STACK_ROOT;
       path = outline->next_sibling[path])
    {
      PsTreeNode child = make_child (node, self->paths->nodes[path].item);

      child.first = path;
      child.self = self->costs[path];
      child.total = outline->total[path];
      child.has_children = outline->first_child[path] != PS_STACK_ROOT;
      g_array_append_val (children, child);
    }
}

/* The caller of the frame that ends @path, or the root. */
static inline guint32
caller_of (const PsTree *self, guint32 path)
{
  guint32 parent = self->paths->nodes[path].parent;

  return self->paths->nodes[parent].item & PS_GROUP_BIT ? PS_STACK_ROOT : parent;
}

static void
list_callers (PsTree *self, PsTreeNode *node, GArray *children)
{
  Climber *climbers = self->climbers + node->first;
  g_autofree Climber *moved = g_new (Climber, node->count);
  g_autofree guint32 *places = g_new (guint32, node->count);
  g_auto (PsIdMap) by_item = { 0 };
  guint32 n_moved = 0, next = node->first;

  for (guint32 i = 0; i < node->count; i++)
    {
      Climber climber = climbers[i];
      PsTreeNode *child;
      guint32 item;

      if (node->parent != NULL)
        climber.at = node->function == PS_NONE ? climber.leaf : caller_of (self, climber.at);
      if (climber.at == PS_STACK_ROOT)
        continue;

      item = self->paths->nodes[climber.at].item;
      places[n_moved] = ps_id_map_intern (&by_item, item, children->len);
      if (places[n_moved] == children->len)
        {
          PsTreeNode fresh = make_child (node, item);

          g_array_append_val (children, fresh);
        }

      child = &g_array_index (children, PsTreeNode, places[n_moved]);
      child->count++;
      child->has_children |= (item & PS_GROUP_BIT) || caller_of (self, climber.at) != PS_STACK_ROOT;
      ps_cost_add (&child->total, self->costs[climber.leaf]);
      if (climber.at == climber.leaf)
        child->self = child->total;
      moved[n_moved++] = climber;
    }

  for (guint i = 0; i < children->len; i++)
    {
      PsTreeNode *child = &g_array_index (children, PsTreeNode, i);

      child->first = next;
      next += child->count;
      child->count = 0;
    }

  for (guint32 i = 0; i < n_moved; i++)
    {
      PsTreeNode *child = &g_array_index (children, PsTreeNode, places[i]);

      self->climbers[child->first + child->count++] = moved[i];
    }
}

static int
compare_nodes (gconstpointer first, gconstpointer second, gpointer data)
{
  PsTree *self = data;
  const PsTreeNode *a = first, *b = second;
  int order = PS_COMPARE (ps_selection_value (self->selection, b->total),
                          ps_selection_value (self->selection, a->total));

  if (order == 0)
    order = strcmp (ps_tree_get_name (self, a), ps_tree_get_name (self, b));
  if (order == 0)
    order = PS_COMPARE (a->thread, b->thread);
  return order != 0
             ? order
             : PS_COMPARE (ps_pair (a->function, a->inlined), ps_pair (b->function, b->inlined));
}

PsTreeNode *
ps_tree_get_children (PsTree *self, PsTreeNode *node, guint32 *n_children)
{
  if (node->has_children && node->children == NULL)
    {
      g_autoptr (GArray) children = g_array_new (FALSE, FALSE, sizeof (PsTreeNode));

      if (self->direction == PS_TREE_TOP_DOWN)
        list_callees (self, node, children);
      else
        list_callers (self, node, children);

      ps_sort (children->data, children->len, sizeof (PsTreeNode), compare_nodes, self);
      node->n_children = children->len;
      node->children = g_memdup2 (children->data, children->len * sizeof (PsTreeNode));
      g_ptr_array_add (self->blocks, node->children);
    }

  *n_children = node->n_children;
  return node->children;
}

const char *
ps_tree_get_name (PsTree *self, const PsTreeNode *node)
{
  const PsProfile *profile = self->selection->profile;
  const PsThread *thread;
  char *name;

  if (node->function != PS_NONE)
    return profile->functions[node->function].name;
  if (node->thread == PS_NONE)
    return "";

  thread = &profile->threads[node->thread];
  if (self->grouping == PS_TREE_BY_COMM)
    return thread->comm;

  if ((name = g_hash_table_lookup (self->group_names, thread)) == NULL)
    {
      name = self->grouping == PS_TREE_BY_THREAD
                 ? g_strdup_printf ("%s (%d)", thread->comm, thread->tid)
                 : g_strdup_printf ("%s (%d)", thread->process, thread->pid);
      g_hash_table_insert (self->group_names, (gpointer) thread, name);
    }

  return name;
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
        if (children[j].function == steps[i]->function && children[j].thread == steps[i]->thread &&
            children[j].inlined == steps[i]->inlined)
          found = &children[j];
    }

  return found;
}
