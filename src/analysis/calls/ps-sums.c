#include "ps-sums.h"

#include "ps-outline.h"
#include "ps-parallel.h"
#include "ps-sort.h"

typedef enum
{
  KEY_FUNCTION,
  KEY_DSO,
  KEY_CALLER,
  KEY_CALLEE,
  KEY_THREAD,
} Key;

typedef struct
{
  const PsSelection *selection;
  Key key;
} Order;

static const char *
name_of (const Order *order, guint32 id)
{
  const PsProfile *profile = order->selection->profile;

  return order->key == KEY_DSO      ? profile->dsos[id].name
         : order->key == KEY_THREAD ? profile->threads[id].comm
                                    : profile->functions[id].signature;
}

static int
compare_sums (gconstpointer first, gconstpointer second, gpointer data)
{
  const Order *order = data;
  const PsSum *a = first, *b = second;
  int by_self = PS_COMPARE (ps_selection_value (order->selection, b->self),
                            ps_selection_value (order->selection, a->self));
  int by_total = PS_COMPARE (ps_selection_value (order->selection, b->total),
                             ps_selection_value (order->selection, a->total));

  if (by_self != 0 && (by_total == 0 || (order->key != KEY_CALLER && order->key != KEY_CALLEE)))
    return by_self;
  return by_total != 0 ? by_total : strcmp (name_of (order, a->id), name_of (order, b->id));
}

static GArray *
list_sums (Order order, guint32 n, const PsCost *selves, const PsCost *totals, const guint8 *called)
{
  GArray *sums = g_array_new (FALSE, FALSE, sizeof (PsSum));

  for (guint32 id = 0; id < n; id++)
    if (totals[id].samples > 0)
      {
        PsSum sum = { id, selves[id], totals[id], called != NULL && !called[id] };

        g_array_append_val (sums, sum);
      }

  ps_sort (sums->data, sums->len, sizeof (PsSum), compare_sums, &order);
  return sums;
}

static GArray *
sum_paths (const PsSelection *selection, Key key, guint32 neighbour)
{
  const PsProfile *profile = selection->profile;
  const PsStackTable *paths = selection->paths;
  guint32 n = key == KEY_DSO ? profile->n_dsos : profile->n_functions;
  g_autofree guint32 *keys = g_new (guint32, paths->n);
  g_autofree PsCost *selves = g_new0 (PsCost, n);
  g_autofree PsCost *totals = g_new0 (PsCost, n);
  g_autofree guint8 *called = g_new0 (guint8, n);
  g_autofree PsCost *charged = NULL;
  g_auto (PsOutline) outline = { 0 };

  if (key == KEY_FUNCTION || key == KEY_DSO)
    charged = ps_charge_waits (selection);
  ps_outline_init (&outline, paths, charged != NULL ? charged : selection->self, selection->totals);

  for (guint32 i = 1; i < paths->n; i++)
    {
      guint32 item = paths->nodes[i].item, parent = paths->nodes[i].parent;

      if (outline.total[i].samples == 0)
        continue;

      if (key == KEY_CALLER || key == KEY_CALLEE)
        {
          guint32 other = key == KEY_CALLER ? item : paths->nodes[parent].item;

          keys[i] = PS_NONE;
          if (parent == PS_STACK_ROOT || PS_PATH_FUNCTION (other) != neighbour)
            continue;
          if (key == KEY_CALLER)
            item = paths->nodes[parent].item;
        }

      keys[i] = key == KEY_DSO ? profile->functions[PS_PATH_FUNCTION (item)].dso
                               : PS_PATH_FUNCTION (item);
      called[keys[i]] |= key == KEY_DSO || !PS_PATH_INLINED (item);
    }

  ps_outline_sum (&outline, keys, n, selves, totals);
  return list_sums ((Order){ selection, key }, n, selves, totals, called);
}

GArray *
ps_sum_functions (const PsSelection *selection)
{
  return sum_paths (selection, KEY_FUNCTION, PS_NONE);
}

GArray *
ps_sum_dsos (const PsSelection *selection)
{
  return sum_paths (selection, KEY_DSO, PS_NONE);
}

GArray *
ps_sum_callers (const PsSelection *selection, guint32 function)
{
  return sum_paths (selection, KEY_CALLER, function);
}

GArray *
ps_sum_callees (const PsSelection *selection, guint32 function)
{
  return sum_paths (selection, KEY_CALLEE, function);
}

typedef struct
{
  const guint32 *ids;
  const guint64 *periods;
  guint32 n_ids;
  PsCost *costs[PS_MAX_WORKERS];
} ThreadSums;

static void
add_rows (const guint32 *rows, guint n, guint worker, gpointer data)
{
  ThreadSums *sums = data;
  const guint32 *ids = sums->ids;
  const guint64 *periods = sums->periods;
  PsCost *costs = sums->costs[worker];

  if (costs == NULL)
    costs = sums->costs[worker] = g_new0 (PsCost, sums->n_ids);
  for (guint i = 0; i < n; i++)
    ps_cost_add (&costs[ids[rows[i]]], (PsCost){ 1, periods[rows[i]] });
}

static PsCost *
sum_thread_entries (const PsSelection *selection)
{
  guint32 n_ids = selection->profile->n_threads + 1;
  ThreadSums sums = {
    selection->samples->thread, selection->periods, n_ids, { g_new0 (PsCost, n_ids) }
  };

  ps_selection_foreach_rows (selection, add_rows, &sums);
  for (guint worker = 1; worker < PS_MAX_WORKERS; worker++)
    {
      g_autofree PsCost *costs = sums.costs[worker];

      for (guint32 id = 0; costs != NULL && id < n_ids; id++)
        ps_cost_add (&sums.costs[0][id], costs[id]);
    }
  return sums.costs[0];
}

GArray *
ps_sum_threads (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autofree PsCost *costs = sum_thread_entries (selection);
  g_auto (PsIdMap) last_entries = { 0 };

  /* Entries are in the order of their first samples. */
  for (guint32 i = profile->n_threads; i-- > 0;)
    {
      const PsThread *thread = &profile->threads[i];
      guint32 last = ps_id_map_intern (&last_entries, ps_pair (thread->pid, thread->tid), i);

      if (last != i)
        {
          ps_cost_add (&costs[last], costs[i]);
          costs[i] = (PsCost){ 0 };
        }
    }

  return list_sums ((Order){ selection, KEY_THREAD }, profile->n_threads, costs, costs, NULL);
}
