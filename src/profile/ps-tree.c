#include "ps-tree.h"

#include "ps-outline.h"
#include "ps-parallel.h"
#include "ps-sort.h"

/* A grouped tree has paths of its own, which start with a group: this bit and a thread. */
#define GROUP_BIT (1u << 31)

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
  GArray *grouped_costs;

  PsOutline outline; /* top-down, where a node's `first` is its path */
  Climber *climbers;
};

/* For each thread entry, the entry that names its group: the last one, which has the last name. */
static guint32 *
find_groups (const PsProfile *profile, PsTreeGrouping grouping)
{
  guint32 *groups = g_new (guint32, profile->n_threads + 1);
  g_autoptr (GHashTable) comms = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (PsIdMap) known = { 0 };

  for (guint32 i = profile->n_threads; i-- > 0;)
    {
      const PsThread *thread = &profile->threads[i];
      guint64 key = ps_pair (thread->pid, grouping == PS_TREE_BY_THREAD ? thread->tid : 0);

      if (grouping == PS_TREE_BY_COMM)
        {
          if (!g_hash_table_contains (comms, thread->comm))
            g_hash_table_add (comms, (gpointer) thread->comm);
          key = (guintptr) g_hash_table_lookup (comms, thread->comm);
        }

      groups[i] = ps_id_map_intern (&known, key, i);
    }

  return groups;
}

static guint32
add_grouped_path (PsTree *self, PsIdMap *known, GArray *pending, guint32 group, guint32 path)
{
  const PsStackNode *nodes = self->selection->paths->nodes;
  guint32 grouped;

  while ((grouped = ps_id_map_get (known, ps_pair (group, path))) == PS_NONE &&
         path != PS_STACK_ROOT)
    {
      g_array_append_val (pending, path);
      path = nodes[path].parent;
    }

  if (grouped == PS_NONE)
    grouped = ps_stack_table_push (&self->grouped_paths, PS_STACK_ROOT, GROUP_BIT | group);

  if (pending->len == 0)
    return grouped;

  for (guint i = pending->len; i-- > 0;)
    {
      path = g_array_index (pending, guint32, i);
      grouped = ps_stack_table_push (&self->grouped_paths, grouped, nodes[path].item);
      ps_id_map_set (known, ps_pair (group, path), grouped);
    }

  g_array_set_size (pending, 0);
  return grouped;
}

/* The cost of one of the profile's paths in one group. */
typedef struct
{
  guint32 group, path;
  PsCost cost;
} Tally;

/* Few pairs of group and path have most of the samples. Each worker counts them in a small table,
 * and takes an entry to the tree only when another needs its place. */
typedef struct
{
  PsTree *tree;
  const guint32 *groups;
  guint32 n_tallies; /* a power of two */
  Tally *tallies[PS_MAX_WORKERS];

  GMutex mutex; /* for the tree, and these: */
  PsIdMap known;
  GArray *pending;
} Grouper;

static void
add_tallies (Grouper *grouper, const Tally *tallies, guint n)
{
  PsTree *self = grouper->tree;

  g_mutex_lock (&grouper->mutex);
  for (const Tally *tally = tallies; tally < tallies + n; tally++)
    if (tally->cost.samples > 0)
      {
        guint32 path = add_grouped_path (self, &grouper->known, grouper->pending, tally->group,
                                         self->selection->path_map[tally->path]);

        if (self->grouped_costs->len < self->grouped_paths.n)
          g_array_set_size (self->grouped_costs, self->grouped_paths.n);
        ps_cost_add (&g_array_index (self->grouped_costs, PsCost, path), tally->cost);
      }
  g_mutex_unlock (&grouper->mutex);
}

static void
tally_rows (const guint32 *rows, guint n, guint worker, gpointer data)
{
  Grouper *grouper = data;
  const PsSamples samples = *grouper->tree->selection->samples;
  const guint64 *periods = grouper->tree->selection->periods;
  const guint32 *groups = grouper->groups, mask = grouper->n_tallies - 1;
  Tally *tallies = grouper->tallies[worker];
  g_autofree Tally *displaced = g_new (Tally, n + 1);
  guint n_displaced = 0;

  if (tallies == NULL)
    tallies = grouper->tallies[worker] = g_new0 (Tally, grouper->n_tallies);

  for (guint i = 0; i < n; i++)
    {
      guint32 group = groups[samples.thread[rows[i]]], path = samples.path[rows[i]];
      Tally *tally = &tallies[(path + group * 0x9e3779b1u) & mask];

      if (tally->path != path || tally->group != group)
        {
          displaced[n_displaced++] = *tally;
          *tally = (Tally){ group, path };
        }
      ps_cost_add (&tally->cost, (PsCost){ 1, periods[rows[i]] });
    }
  add_tallies (grouper, displaced, n_displaced);
}

static void
group_paths (PsTree *self)
{
  g_autofree guint32 *groups = find_groups (self->selection->profile, self->grouping);
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  Grouper grouper = { self, groups,
                      1u << MIN (g_bit_storage (self->selection->matched.samples / 16), 17),
                      .pending = pending };

  ps_stack_table_init (&self->grouped_paths);
  self->grouped_costs = g_array_new (FALSE, TRUE, sizeof (PsCost));
  g_array_set_size (self->grouped_costs, 1);

  g_mutex_init (&grouper.mutex);
  ps_selection_foreach_rows (self->selection, tally_rows, &grouper);
  for (guint worker = 0; worker < PS_MAX_WORKERS; worker++)
    {
      g_autofree Tally *tallies = grouper.tallies[worker];

      if (tallies != NULL)
        add_tallies (&grouper, tallies, grouper.n_tallies);
    }
  g_mutex_clear (&grouper.mutex);
  ps_id_map_clear (&grouper.known);

  ps_stack_table_freeze (&self->grouped_paths);
  self->paths = &self->grouped_paths;
  self->costs = &g_array_index (self->grouped_costs, PsCost, 0);
}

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
    group_paths (self);

  if (direction == PS_TREE_TOP_DOWN)
    ps_outline_init (&self->outline, self->paths, self->costs);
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
  g_clear_pointer (&self->grouped_costs, g_array_unref);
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
  gboolean is_group = (item & GROUP_BIT) != 0;

  return (PsTreeNode){ .parent = parent,
                       .function = is_group ? PS_NONE : PS_PATH_FUNCTION (item),
                       .thread = is_group ? item & ~GROUP_BIT : PS_NONE,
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

  return self->paths->nodes[parent].item & GROUP_BIT ? PS_STACK_ROOT : parent;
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
      child->has_children |= (item & GROUP_BIT) || caller_of (self, climber.at) != PS_STACK_ROOT;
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
