#include "config.h"

#include "ps-hot-loops.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-branch-sums.h"
#include "ps-flow-private.h"
#include "ps-perf-abi.h"
#include "ps-sort.h"

#define NOT_LOOKED_UP (PS_NONE - 1)

/* A moment in a history: the start of a block. */
typedef struct
{
  guint entries, untimed; /* before it */
  guint64 cycles;
} Moment;

/* A loop that the history is in. */
typedef struct
{
  guint32 loop, trips;
  gboolean start_seen;
  gboolean at_head; /* `since` is a pass of the head, with no code from before the loop after it */
  Moment since;
} Run;

/* A call that the history is in. */
typedef struct
{
  guint32 call; /* the point; PS_NONE for the outermost */
  guint first_run;
} Call;

typedef struct
{
  PsHotLoop row;
  double weight, weighted_cycles;
  guint longest_whole, longest_cut; /* iterations, in entries */
  guint32 charged;                  /* one more than the last row in `total` */
} Tally;

typedef struct
{
  const PsFlow *flow;
  const PsSelection *selection;
  Tally *tallies;
  guint32 *loop_of_site;
  GArray *runs, *calls;
  guint n_entries;
  Moment now, origin; /* `origin` is where the history could last be picked up */
  gboolean has_cycles;
} Walk;

typedef enum
{
  FROM_UNSEEN, /* what came before in this call is not in the history */
  FROM_BRANCH,
  FROM_BLOCK,
} Arrival;

static Run *
get_run (Walk *self, guint index)
{
  return &g_array_index (self->runs, Run, index);
}

static Call *
get_innermost_call (Walk *self)
{
  return &g_array_index (self->calls, Call, self->calls->len - 1);
}

static void
note_cut_iteration (Walk *self, const Run *run)
{
  Tally *tally = &self->tallies[run->loop];
  guint length = self->now.entries - run->since.entries;

  tally->longest_cut =
      MAX (tally->longest_cut, length + 1 < self->flow->depth ? length : G_MAXUINT);
}

static void
close_runs (Walk *self, guint first, gboolean end_seen)
{
  for (guint i = first; i < self->runs->len; i++)
    {
      const Run *run = get_run (self, i);

      ps_trips_add (&self->tallies[run->loop].row.trips, run->trips, run->start_seen + end_seen);
      if (!end_seen)
        note_cut_iteration (self, run);
    }
  g_array_set_size (self->runs, first);
}

/* An iteration of k entries fits into a history of n in n - k places, so it stands for more of its
 * kind than a shorter one does. */
static void
pass_head (Walk *self, Run *run, gboolean at_head)
{
  Tally *tally = &self->tallies[run->loop];
  guint length = self->now.entries - run->since.entries;

  if (run->at_head && run->since.untimed == self->now.untimed)
    {
      double weight = 1.0 / MAX (self->n_entries - length, 1);

      tally->weight += weight;
      tally->weighted_cycles += weight * (double) (self->now.cycles - run->since.cycles);
      tally->longest_whole = MAX (tally->longest_whole, length);
    }
  else if (!run->start_seen && !run->at_head)
    note_cut_iteration (self, run);

  run->trips++;
  run->since = self->now;
  run->at_head = at_head;
}

/* Leaves the loops that do not hold @point, and enters those that do. */
static void
change_loops (Walk *self, guint32 point, Arrival arrival)
{
  const PsFlow *flow = self->flow;
  guint first = get_innermost_call (self)->first_run;
  guint32 loop = flow->points[point].loop;
  guint32 kept = self->runs->len > first
                     ? ps_flow_join_loops (flow, loop, get_run (self, self->runs->len - 1)->loop)
                     : PS_NONE;

  close_runs (self, kept != PS_NONE ? first + ps_flow_get_loop (flow, kept)->depth + 1 : first,
              TRUE);
  if (loop != PS_NONE)
    g_array_set_size (self->runs, first + ps_flow_get_loop (flow, loop)->depth + 1);

  for (; loop != kept; loop = ps_flow_get_loop (flow, loop)->parent)
    {
      const PsFlowLoop *it = ps_flow_get_loop (flow, loop);

      /* An iteration that is under way counts, though its head was not seen. */
      *get_run (self, first + it->depth) = (Run){
        loop,
        .trips = arrival == FROM_UNSEEN && it->head != point,
        .start_seen = arrival != FROM_UNSEEN,
        .since = arrival == FROM_UNSEEN ? self->origin : self->now,
      };
    }
}

static void
arrive (Walk *self, guint32 point, Arrival arrival)
{
  guint32 loop = self->flow->points[point].loop;
  guint32 current = self->runs->len > get_innermost_call (self)->first_run
                        ? get_run (self, self->runs->len - 1)->loop
                        : PS_NONE;

  if (loop != current)
    change_loops (self, point, arrival);

  if (loop != PS_NONE && ps_flow_get_loop (self->flow, loop)->head == point)
    {
      Run *run = get_run (self, self->runs->len - 1);

      pass_head (self, run, arrival == FROM_BRANCH || run->trips > 0);
    }
}

static void
lose_track (Walk *self)
{
  close_runs (self, 0, FALSE);
  g_array_set_size (self->calls, 1);
  self->origin = self->now;
}

/* A function that was left by a jump to another has no return of its own. */
static void
return_to (Walk *self, guint32 point)
{
  while (self->calls->len > 1)
    {
      Call left = *get_innermost_call (self);

      close_runs (self, left.first_run, TRUE);
      g_array_set_size (self->calls, self->calls->len - 1);
      if (left.call + 1 == point)
        {
          arrive (self, point, FROM_BRANCH);
          return;
        }
    }

  close_runs (self, 0, TRUE);
  arrive (self, point, FROM_UNSEEN);
}

/* Only whole blocks count, as they do for the runs of an instruction. */
static void
run_block (Walk *self, guint32 first, guint32 last)
{
  for (guint32 point = first; point <= last; point++)
    {
      guint32 loop = self->flow->points[point].loop;

      if (point > first)
        arrive (self, point, FROM_BLOCK);
      if (loop != PS_NONE && ps_flow_get_loop (self->flow, loop)->head == point)
        self->tallies[loop].row.iterations++;
    }
}

/* @at is the point that the last entry led to, or PS_NONE. Returns the same for this one. */
static guint32
follow_entry (Walk *self, const PsHistory *history, guint i, guint32 at)
{
  const PsBranch *branch = &history->entries[i];
  guint32 from = ps_flow_get_point (self->flow, branch->from);
  guint32 to = ps_flow_get_point (self->flow, branch->to);
  PsEdgeKind kind = ps_flow_get_kind (self->flow, branch);

  if (from != PS_NONE && at <= from && ps_history_has_block (history, i))
    run_block (self, at, from);
  else
    {
      lose_track (self);
      if (kind != PS_EDGE_GAP)
        arrive (self, from, FROM_UNSEEN);
    }

  self->now.entries++;
  self->now.cycles += branch->cycles;
  /* The counter stops at its highest value. */
  self->now.untimed += branch->cycles == 0 || branch->cycles == G_MAXUINT16;
  self->has_cycles |= branch->cycles > 0;

  if (kind == PS_EDGE_GAP)
    return PS_NONE;

  if (kind == PS_EDGE_CALL)
    g_array_append_vals (self->calls, &(Call){ from, self->runs->len }, 1);
  if (kind == PS_EDGE_RETURN)
    return_to (self, to);
  else
    arrive (self, to, FROM_BRANCH);
  return to;
}

static guint32
find_loop (Walk *self, guint32 site)
{
  if (self->loop_of_site[site] == NOT_LOOKED_UP)
    self->loop_of_site[site] = ps_flow_find_loop (self->flow, site);
  return self->loop_of_site[site];
}

/* Histories play no part in this: they end some way from the sample, and seldom reach back to the
 * start of a long call. */
static void
charge_sample (Walk *self, guint32 row)
{
  const PsStackTable *stacks = &self->selection->profile->stacks;
  PsCost cost = ps_selection_row_cost (self->selection, row);
  guint32 leaf = self->selection->samples->stack[row];

  for (guint32 stack = leaf; stack != PS_STACK_ROOT; stack = stacks->nodes[stack].parent)
    {
      guint32 loop = find_loop (self, stacks->nodes[stack].item);

      if (loop != PS_NONE && stack == leaf)
        ps_cost_add (&self->tallies[loop].row.self, cost);

      for (; loop != PS_NONE && self->tallies[loop].charged != row + 1;
           loop = ps_flow_get_loop (self->flow, loop)->parent)
        {
          self->tallies[loop].charged = row + 1;
          ps_cost_add (&self->tallies[loop].row.total, cost);
        }
    }
}

static void
follow_history (Walk *self, const PsHistory *history)
{
  guint32 at = PS_NONE;

  self->n_entries = history->n;
  self->now = (Moment){ 0 };
  for (guint i = history->n; i-- > 0;)
    at = follow_entry (self, history, i, at);

  lose_track (self);
}

static const PsFrame *
get_outermost_frame (const PsFlow *flow, guint32 point)
{
  return ps_profile_site_frame (flow->profile, flow->points[point].site, FALSE);
}

/* A loop's first instruction is often that of a function inlined into its body, so the frames that
 * count are those that all of its points have. */
static void
name_loops (const PsFlow *flow, Tally *tallies, gboolean inlines)
{
  g_autofree guint *n_shared = g_new (guint, flow->loops->len + 1);

  for (guint32 id = 0; id < flow->loops->len; id++)
    n_shared[id] =
        inlines ? flow->points[ps_flow_get_loop (flow, id)->latch].location->n_frames : 1;

  for (guint32 i = 0; i < flow->n_points; i++)
    for (guint32 id = flow->points[i].loop; id != PS_NONE; id = ps_flow_get_loop (flow, id)->parent)
      {
        const PsFrame *own = get_outermost_frame (flow, i);
        const PsFrame *latch = get_outermost_frame (flow, ps_flow_get_loop (flow, id)->latch);
        guint most = MIN (n_shared[id], flow->points[i].location->n_frames), n = 1;

        while (n < most && (own - n)->function == (latch - n)->function)
          n++;
        n_shared[id] = n;
      }

  for (guint32 id = 0; id < flow->loops->len; id++)
    {
      const PsFlowLoop *loop = ps_flow_get_loop (flow, id);
      PsHotLoop *row = &tallies[id].row;

      row->head = flow->points[loop->head].site;
      row->latch = flow->points[loop->latch].site;
      row->frame = get_outermost_frame (flow, loop->latch) - (n_shared[id] - 1);
      row->inlined = n_shared[id] > 1;
      row->depth = loop->depth;
    }
}

static void
clear_row (gpointer row)
{
  ps_trips_clear (&((PsHotLoop *) row)->trips);
}

static void
collect_rows (PsHotLoops *self, const PsFlow *flow, Tally *tallies)
{
  gboolean typed = FALSE;

  for (guint i = 0; i < flow->edges->len; i++)
    typed |= g_array_index (flow->edges, PsEdge, i).type != PERF_BR_UNKNOWN;

  name_loops (flow, tallies, self->selection->spec->inlines);
  for (Tally *tally = tallies; tally < tallies + flow->loops->len; tally++)
    {
      PsHotLoop *row = &tally->row;

      if (row->iterations == 0 && row->total.samples == 0)
        {
          clear_row (row);
          continue;
        }

      ps_trips_finish (&row->trips);
      row->cycles = tally->weight > 0 ? tally->weighted_cycles / tally->weight : NAN;
      row->cycles_at_least = tally->weight > 0 && tally->longest_cut > tally->longest_whole;
      self->guessed |=
          !typed && ps_profile_site_location (flow->profile, row->head)->symbol_size == 0;
      g_array_append_vals (self->rows, row, 1);
    }
}

PsHotLoops *
ps_hot_loops_new (PsSelection *selection, GCancellable *cancellable, GError **error)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (PsHotLoops) self = g_atomic_rc_box_new0 (PsHotLoops);
  g_autoptr (PsFlow) flow = ps_flow_new (profile, cancellable);
  g_autofree Tally *tallies = g_new0 (Tally, flow->loops->len + 1);
  g_autofree guint32 *loop_of_site = g_new (guint32, profile->n_sites);
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Run));
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));
  Walk walk = { flow, selection, tallies, loop_of_site, runs, calls };

  self->selection = ps_selection_ref (selection);
  self->rows = g_array_new (FALSE, FALSE, sizeof (PsHotLoop));
  g_array_set_clear_func (self->rows, clear_row);

  for (guint32 i = 0; i < profile->n_sites; i++)
    loop_of_site[i] = NOT_LOOKED_UP;
  g_array_append_vals (calls, &(Call){ PS_NONE, 0 }, 1);

  for (PsHistory it = ps_history_iter (selection, PS_HAS_EVERY_BRANCH, cancellable);
       ps_history_next (&it);)
    follow_history (&walk, &it);
  for (guint32 row = selection->first_row; flow->loops->len > 0 && row < selection->end_row; row++)
    if (ps_selection_keeps (selection, row))
      {
        charge_sample (&walk, row);
        self->has_totals |=
            (profile->events[selection->samples->event[row]].has & PS_HAS_STACKS) != 0;
      }

  self->has_cycles = walk.has_cycles;
  collect_rows (self, flow, tallies);
  ps_hot_loops_sort (self, PS_LOOP_KEY_ITERATIONS, TRUE);
  ps_hot_loops_sort (self, PS_LOOP_KEY_SELF, TRUE);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

PsHotLoops *
ps_hot_loops_ref (PsHotLoops *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_loops (gpointer self)
{
  ps_selection_unref (((PsHotLoops *) self)->selection);
  g_array_unref (((PsHotLoops *) self)->rows);
}

void
ps_hot_loops_unref (PsHotLoops *self)
{
  g_atomic_rc_box_release_full (self, clear_loops);
}

const char *
ps_hot_loops_explain_empty (const PsHotLoops *self)
{
  const char *lack = ps_branches_explain_lack (self->selection->profile, TRUE);

  return lack != NULL ? lack : _ ("The branch entries of the selected samples show no loop.");
}

typedef struct
{
  const PsSelection *selection;
  PsLoopKey key;
  int sign;
} Order;

static double
number_of (const Order *order, const PsHotLoop *row)
{
  const PsTrips *trips = &row->trips;

  switch (order->key)
    {
    case PS_LOOP_KEY_ITERATIONS:
      return (double) row->iterations;
    case PS_LOOP_KEY_CYCLES:
      return row->cycles;
    case PS_LOOP_KEY_TRIPS:
      return trips->high != NULL ? trips->high->trips + 0.5 * trips->high->at_least : NAN;
    default:
      return (double) ps_selection_value (order->selection,
                                          order->key == PS_LOOP_KEY_SELF ? row->self : row->total);
    }
}

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsHotLoop *a = first, *b = second;
  const Order *order = data;
  const PsFunction *functions = order->selection->profile->functions;

  if (order->key == PS_LOOP_KEY_FUNCTION)
    return order->sign *
           g_strcmp0 (functions[a->frame->function].name, functions[b->frame->function].name);
  return ps_branches_compare (number_of (order, a), number_of (order, b), order->sign);
}

void
ps_hot_loops_sort (PsHotLoops *self, PsLoopKey key, gboolean descending)
{
  Order order = { self->selection, key, descending ? -1 : 1 };

  ps_sort (self->rows->data, self->rows->len, sizeof (PsHotLoop), compare_rows, &order);
}
