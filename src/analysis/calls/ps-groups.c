#include "ps-groups.h"

#include "ps-key-table.h"
#include "ps-parallel.h"
#include "ps-sort.h"

/* Up to this many pairs of group and path, each has a counter on every core. */
#define MAX_DENSE_PAIRS (1 << 21)
#define MAX_TALLY_BITS 17

typedef struct
{
  const PsSelection *selection;
  guint32 *groups; /* for each thread entry */
  GArray *namers;  /* for each group, the last entry, which has the last name */

  PsStackTable *paths;
  GArray *costs;

  /* A group is added whole, so a path's node belongs to it if it comes after the group's root. */
  guint32 root;
  guint32 *nodes; /* for each of the selection's paths, the one that was added last */
  GArray *pending;
  gboolean charge_waits;
} Grouper;

static void
find_groups (Grouper *self, PsTreeGrouping grouping)
{
  const PsProfile *profile = self->selection->profile;
  g_autoptr (GHashTable) comms = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (PsKeyTable) known = { 0 };

  for (guint32 i = profile->n_threads; i-- > 0;)
    {
      const PsThread *thread = &profile->threads[i];
      PsKey key = { ps_pair (thread->pid, grouping == PS_TREE_BY_THREAD ? thread->tid : 0) };

      /* Files that share no clock are from several machines, which number threads alike. */
      if (grouping == PS_TREE_BY_FILE)
        key.a = (guintptr) thread->file;
      else if (grouping != PS_TREE_BY_COMM && !(profile->has & PS_HAS_TIMES))
        key.b = (guintptr) thread->file;

      if (grouping == PS_TREE_BY_COMM || (grouping == PS_TREE_BY_THREAD && thread->tid < 0))
        {
          if (!g_hash_table_contains (comms, thread->comm))
            g_hash_table_add (comms, (gpointer) thread->comm);
          key.a = (guintptr) g_hash_table_lookup (comms, thread->comm);
        }

      self->groups[i] = ps_key_table_intern (&known, key);
      if (self->groups[i] == self->namers->len)
        g_array_append_val (self->namers, i);
    }
}

/* @path is one of the profile's. All of one group must come together. */
static void
add_cost (Grouper *self, guint32 group, guint32 path, PsCost cost)
{
  const PsStackNode *from = self->selection->paths->nodes;
  guint32 item = PS_GROUP_BIT | g_array_index (self->namers, guint32, group), node;
  guint32 *pending = (guint32 *) (gpointer) self->pending->data;
  guint n = 0;

  path = self->selection->path_map[path];
  if (path == PS_NONE)
    return;
  if (self->charge_waits)
    path = ps_selection_find_charged (self->selection, path);

  if (self->root == PS_STACK_ROOT || self->paths->nodes[self->root].item != item)
    self->root = self->nodes[PS_STACK_ROOT] =
        ps_stack_table_append (self->paths, PS_STACK_ROOT, item);

  for (; self->nodes[path] < self->root; path = from[path].parent)
    {
      if (G_UNLIKELY (n == self->pending->len))
        pending = (guint32 *) (gpointer) g_array_set_size (self->pending, 2 * n + 64)->data;
      pending[n++] = path;
    }

  for (node = self->nodes[path]; n > 0;)
    {
      path = pending[--n];
      node = self->nodes[path] = ps_stack_table_append (self->paths, node, from[path].item);
    }

  if (self->costs->len < self->paths->n)
    g_array_set_size (self->costs, self->paths->n + 4096);
  ps_cost_add (&g_array_index (self->costs, PsCost, node), cost);
}

static void
add_dense (Grouper *self)
{
  guint32 n_paths = self->selection->profile->paths.n;
  g_autofree PsCost *all =
      ps_selection_tally (self->selection, self->groups, self->namers->len, NULL);
  const PsCost *cost = all;

  for (guint32 group = 0; group < self->namers->len; group++)
    for (guint32 path = 0; path < n_paths; path++, cost++)
      if (cost->samples > 0)
        add_cost (self, group, path, *cost);
}

/* The cost of one of the profile's paths in one group. */
typedef struct
{
  guint32 group, path;
  PsCost cost;
} Tally;

/* Few pairs of group and path have most of the samples. Each worker counts them in a small table at
 * the start of its list, and moves an entry to the end when another needs its place. */
typedef struct
{
  const Grouper *grouper;
  guint32 table_size; /* a power of two */
  GArray *lists[PS_MAX_WORKERS];
} Tallies;

static void
tally_rows (const guint32 *rows, guint n, guint worker, gpointer data)
{
  Tallies *self = data;
  const PsSamples samples = *self->grouper->selection->samples;
  const guint64 *periods = self->grouper->selection->periods;
  const guint32 *groups = self->grouper->groups, mask = self->table_size - 1;
  guint end;
  Tally *list;

  if (self->lists[worker] == NULL)
    self->lists[worker] =
        g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Tally)), self->table_size);

  end = self->lists[worker]->len;
  list = (Tally *) (gpointer) g_array_set_size (self->lists[worker], end + n)->data;
  for (guint i = 0; i < n; i++)
    {
      guint32 group = groups[samples.thread[rows[i]]], path = samples.path[rows[i]];
      Tally *tally = &list[(path + group * 0x9e3779b1u) & mask];

      if (tally->path != path || tally->group != group)
        {
          list[end] = *tally;
          end += tally->cost.samples > 0;
          *tally = (Tally){ group, path };
        }
      ps_cost_add (&tally->cost, (PsCost){ 1, periods[rows[i]] });
    }
  g_array_set_size (self->lists[worker], end);
}

static void
add_sparse (Grouper *self)
{
  Tallies tallies = { self, 1u << MIN (g_bit_storage (self->selection->matched.samples / 16),
                                       MAX_TALLY_BITS) };
  g_autofree PsKeyed *order = NULL;
  guint32 n = 0;

  ps_selection_foreach_rows (self->selection, tally_rows, &tallies);

  for (guint worker = 0; worker < PS_MAX_WORKERS; worker++)
    n += tallies.lists[worker] != NULL ? tallies.lists[worker]->len : 0;
  order = ps_new_large (n, sizeof *order);

  n = 0;
  for (guint worker = 0; worker < PS_MAX_WORKERS; worker++)
    for (guint i = 0; tallies.lists[worker] != NULL && i < tallies.lists[worker]->len; i++)
      {
        const Tally *tally = &g_array_index (tallies.lists[worker], Tally, i);

        if (tally->cost.samples > 0)
          order[n++] = (PsKeyed){ (guint64) tally->group * PS_MAX_WORKERS + worker, i };
      }
  ps_sort_keyed (order, n);

  for (guint32 i = 0; i < n; i++)
    {
      const Tally *tally =
          &g_array_index (tallies.lists[order[i].key % PS_MAX_WORKERS], Tally, order[i].id);

      add_cost (self, tally->group, tally->path, tally->cost);
    }

  for (guint worker = 0; worker < PS_MAX_WORKERS; worker++)
    g_clear_pointer (&tallies.lists[worker], g_array_unref);
}

PsCost *
ps_group_paths (const PsSelection *selection,
                PsTreeGrouping grouping,
                gboolean charge_waits,
                PsStackTable *paths)
{
  const PsProfile *profile = selection->profile;
  g_autofree guint32 *groups = g_new (guint32, profile->n_threads + 1);
  g_autofree guint32 *nodes = ps_new_zeroed (selection->paths->n, sizeof *nodes);
  g_autoptr (GArray) namers = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));
  Grouper self = { selection,
                   groups,
                   namers,
                   paths,
                   g_array_sized_new (FALSE, TRUE, sizeof (PsCost), selection->paths->n),
                   .nodes = nodes,
                   .pending = pending,
                   .charge_waits = charge_waits };
  guint64 n_pairs;

  find_groups (&self, grouping);
  ps_stack_table_init (paths);
  ps_stack_table_reserve (paths, selection->paths->n);

  /* Counters must not outnumber the rows by much. */
  n_pairs = (guint64) namers->len * profile->paths.n;
  if (n_pairs <= MIN (MAX_DENSE_PAIRS, 2 * (guint64) (selection->end_row - selection->first_row)))
    add_dense (&self);
  else
    add_sparse (&self);

  ps_stack_table_freeze (paths);
  return (PsCost *) (gpointer) g_array_free (g_array_set_size (self.costs, paths->n), FALSE);
}
