#include "ps-unusual.h"

#include <math.h>

#include "ps-chart-private.h"
#include "ps-critical-path.h"
#include "ps-parallel.h"
#include "ps-sort.h"

#define LEAST_LENGTH 10000000 /* nanoseconds */
#define LEAST_SAMPLES 8
#define RARE_SHARE 0.1
#define CHANCE 0.01
#define N_PROBES 512
#define COLUMNS_AT_ONCE 1024
#define LEAST_REPEATS 3

typedef struct
{
  PsChartBox box;
  gboolean is_usual_call; /* most of its call's time is in boxes that are not unusual */
  guint32 n_alike;        /* the unusual boxes of its call */
} Candidate;

typedef struct
{
  const PsChart *chart;
  GCancellable *cancellable;
  GArray **found; /* PsStretch, for each lane */
} Search;

static guint64
get_length (const PsChartBox *box)
{
  return box->to - box->from;
}

static int
compare_by_call (gconstpointer a, gconstpointer b)
{
  const PsChartBox *x = a, *y = b;

  return x->call != y->call ? PS_COMPARE (x->call, y->call)
                            : PS_COMPARE (get_length (y), get_length (x));
}

/* Every box of @lane that lasts @least, by call and then by falling length. */
static GArray *
list_long_boxes (const Search *self, const PsLane *lane, guint64 least)
{
  g_autoptr (GArray) part = g_array_new (FALSE, FALSE, sizeof (PsChartBox));
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (PsChartBox));
  guint64 done = 0;

  for (guint32 piece = lane->first;
       piece < lane->end && !g_cancellable_is_cancelled (self->cancellable);
       piece = ps_chart_find_time (self->chart, lane, done))
    {
      guint64 from = MAX (ps_chart_get_start (self->chart, piece), done);
      guint64 to = from + MIN (least * COLUMNS_AT_ONCE, G_MAXUINT64 - from);

      to = MAX (to, ps_chart_get_end (self->chart, piece));
      g_array_set_size (part, 0);
      ps_chart_list_boxes (self->chart, lane, (PsChartGrid){ from, to, least, 1, G_MAXUINT32 },
                           part);
      for (guint i = 0; i < part->len; i++)
        {
          const PsChartBox *box = &g_array_index (part, PsChartBox, i);

          if (get_length (box) >= least && box->from >= done)
            g_array_append_vals (boxes, box, 1);
        }
      done = to;
    }

  g_array_sort (boxes, compare_by_call);
  return boxes;
}

/* Estimates the time that @lane spends in @call: in samples alone, and with its waits. */
static void
estimate_time (const PsChart *chart, const PsLane *lane, guint32 call, double *sampled, double *all)
{
  guint32 n = lane->end - lane->first, n_probes = MIN (n, N_PROBES), stride = n / n_probes;

  *sampled = *all = 0;
  for (guint32 i = 0; i < n_probes; i++)
    {
      /* Even steps could keep time with a loop. */
      guint32 piece = lane->first + (guint64) i * n / n_probes + ps_hash64 (i) % stride;
      double time = (double) ps_chart_get_length (chart, chart->rows[piece]) * n / n_probes;

      if (ps_chart_get_call (chart, piece) - call >= chart->calls[call].end - call)
        continue;
      *all += time;
      *sampled += ps_chart_is_measured (chart, piece) ? 0 : time;
    }
}

/* A call that is @share of the time can be hit many times in a row without having lasted. */
static gboolean
is_accident (const PsChart *chart, const PsLane *lane, const PsChartBox *box, double share)
{
  return (lane->end - lane->first) *
             pow (MIN (share, 1), (double) get_length (box) / (double) chart->interval) >
         CHANCE;
}

/* Ordinary sleeps make one long box when no sample falls between them, or only within the function
 * that sleeps. */
static gboolean
joins_sleeps (const PsChart *chart, const PsChartBox *box)
{
  guint n_own = 0;

  for (guint32 piece = box->first; piece < box->end && n_own < 2; piece++)
    {
      const PsChartCall *call = &chart->calls[ps_chart_get_call (chart, piece)];

      if (piece > box->first && ps_chart_follows_unseen_run (chart, piece))
        return TRUE;
      n_own += call->function == PS_FUNCTION_BLOCKED && call->own <= box->call;
    }

  return n_own >= 2;
}

/* Of a thread that slept from before the recording, only the end of that wait is known. */
static gboolean
is_first_sleep (const PsChart *chart, const PsLane *lane, const PsChartBox *box)
{
  return box->first == lane->first && chart->calls[box->call].function == PS_FUNCTION_BLOCKED &&
         chart->calls[box->call].depth == 1;
}

/* The time in @box that is spent in waits of the kind @function. */
static guint64
sum_waits (const PsChart *chart, const PsChartBox *box, guint32 function)
{
  guint64 sum = 0;

  for (guint32 piece = box->first; piece < box->end; piece++)
    if (chart->calls[ps_chart_get_call (chart, piece)].function == function)
      sum += ps_chart_get_end (chart, piece) - ps_chart_get_start (chart, piece);
  return sum;
}

static gboolean
awaits_chore (const PsChart *chart, const PsLane *lane, const PsChartBox *box)
{
  const PsProfile *profile = chart->selection->profile;
  guint32 task = ps_profile_find_task (profile, profile->threads[lane->thread].tid, box->from);

  return task != PS_NONE && ps_task_is_servant (profile, &profile->tasks[task]) &&
         sum_waits (chart, box, PS_FUNCTION_BLOCKED) > get_length (box) / 2;
}

/* Takes the unusual ones among the @n @boxes of one call, which fall in length. */
static void
add_candidates (const PsChart *chart,
                const PsLane *lane,
                const PsChartBox *boxes,
                guint n,
                guint64 least,
                GArray *candidates)
{
  double life =
      (double) (ps_chart_get_end (chart, lane->end - 1) - ps_chart_get_start (chart, lane->first));
  double alike = 0, unusual = 0, sampled = 0, all = 0;
  guint n_unusual = 0;

  for (guint n_alike = 0; n_unusual < n && get_length (&boxes[n_unusual]) >= least; n_unusual++)
    {
      const PsChartBox *box = &boxes[n_unusual];

      for (; n_alike < n && get_length (&boxes[n_alike]) >= get_length (box) / 2; n_alike++)
        alike += (double) get_length (&boxes[n_alike]);
      if (alike >= life * RARE_SHARE)
        break;
      if (n_unusual == 0)
        estimate_time (chart, lane, box->call, &sampled, &all);
      if (sampled > 0 && is_accident (chart, lane, box, sampled / life))
        break;
      unusual += (double) get_length (box);
    }

  for (guint i = 0; i < n_unusual; i++)
    if (!is_first_sleep (chart, lane, &boxes[i]) && !awaits_chore (chart, lane, &boxes[i]) &&
        (all <= 2 * unusual || !joins_sleeps (chart, &boxes[i])))
      g_array_append_vals (candidates, &(Candidate){ boxes[i], all > 2 * unusual, n_unusual }, 1);
}

static int
compare_by_time (gconstpointer a, gconstpointer b)
{
  const PsChartBox *x = a, *y = b;

  return x->first != y->first ? PS_COMPARE (x->first, y->first) : PS_COMPARE (x->call, y->call);
}

/* Makes a stretch of each outermost candidate, and returns their length. A long frame is blamed on
 * a call in it that other frames lack, if that takes much of it; or else on the innermost that
 * takes most of it. */
static double
list_stretches (const GArray *candidates, guint32 least_alike, GArray *stretches)
{
  PsStretch *last = NULL;
  double total = 0;

  g_array_set_size (stretches, 0);
  for (guint i = 0; i < candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);

      if (candidate->n_alike < least_alike)
        continue;

      if (last == NULL || candidate->box.first >= last->box.end)
        {
          g_array_append_vals (stretches, &(PsStretch){ candidate->box }, 1);
          last = &g_array_index (stretches, PsStretch, stretches->len - 1);
          total += (double) get_length (&candidate->box);
        }

      if (!last->is_rare && get_length (&candidate->box) >=
                                get_length (&last->box) / 3 * (candidate->is_usual_call ? 2 : 1))
        {
          last->culprit = candidate->box;
          last->is_rare = !candidate->is_usual_call;
        }
    }

  return total;
}

/* Where a thread goes through many phases, or only ever works in bursts, each of those is rare and
 * none stands out. */
static double
get_most_unusual_time (const PsChart *chart, const PsLane *lane)
{
  guint64 life = ps_chart_get_end (chart, lane->end - 1) - ps_chart_get_start (chart, lane->first);
  PsCost cost = ps_chart_get_cost (chart, &(PsChartBox){ 0, lane->first, lane->end });
  double drawn = chart->selection->samples != &chart->selection->profile->samples
                     ? (double) cost.period
                     : (double) cost.samples * (double) chart->interval;

  return MIN ((double) life / 4, drawn / 2);
}

static void
search_lane (guint index, guint worker, gpointer data)
{
  const Search *self = data;
  const PsChart *chart = self->chart;
  const PsLane *lane = &chart->lanes[index];
  guint64 least = MAX (LEAST_LENGTH, LEAST_SAMPLES * chart->interval);
  g_autoptr (GArray) boxes = list_long_boxes (self, lane, least / 2);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  GArray *stretches = self->found[index] = g_array_new (FALSE, FALSE, sizeof (PsStretch));
  double most = get_most_unusual_time (chart, lane);

  for (guint first = 0, end = 0; first < boxes->len; first = end)
    {
      const PsChartBox *box = &g_array_index (boxes, PsChartBox, first);

      while (end < boxes->len && g_array_index (boxes, PsChartBox, end).call == box->call)
        end++;
      add_candidates (chart, lane, box, end - first, least, candidates);
    }

  g_array_sort (candidates, compare_by_time);
  if (list_stretches (candidates, 1, stretches) > most &&
      list_stretches (candidates, LEAST_REPEATS, stretches) > most)
    g_array_set_size (stretches, 0);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const PsStretch *) a)->box.from, ((const PsStretch *) b)->box.from);
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const PsCause *x = a, *y = b;

  return PS_COMPARE (y->call != 0 ? y->total : 0, x->call != 0 ? x->total : 0);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

/* The mean of those gaps between @starts that are within a tenth of the median, if most are. */
static guint64
find_period (GArray *starts)
{
  guint64 *gaps = &g_array_index (starts, guint64, 0), median, sum = 0;
  guint n = starts->len - 1, n_even = 0;

  if (starts->len < LEAST_REPEATS)
    return 0;

  for (guint i = 0; i < n; i++)
    gaps[i] = gaps[i + 1] - gaps[i];
  g_array_sort (g_array_set_size (starts, n), compare_times);
  median = gaps[n / 2];

  for (guint i = 0; i < n; i++)
    if (MAX (gaps[i], median) - MIN (gaps[i], median) <= median / 10)
      {
        sum += gaps[i];
        n_even++;
      }

  return n_even * 4 >= n * 3 && n_even > 0 ? sum / n_even : 0;
}

/* On a busy machine any call can be drawn out, and none of them is to blame. */
static gboolean
is_preempted (const PsChart *chart, const PsStretch *stretch)
{
  guint64 length = get_length (&stretch->box);
  guint64 preempted = sum_waits (chart, &stretch->box, PS_FUNCTION_PREEMPTED);

  return preempted > 0 &&
         (length - preempted < LEAST_LENGTH || (!stretch->is_rare && preempted >= length / 3));
}

static guint32
get_blamed_call (const PsStretch *stretch)
{
  return stretch->is_preempted ? 0 : stretch->culprit.call;
}

static guint32
name_call (const PsChart *chart, guint32 call)
{
  return call != 0 ? chart->calls[chart->calls[call].own].function : PS_FUNCTION_PREEMPTED;
}

static void
find_causes (PsUnusual *self)
{
  GArray *causes = g_array_new (FALSE, FALSE, sizeof (PsCause));
  g_autoptr (GPtrArray) starts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_auto (PsIdMap) ids = { 0 };

  for (PsStretch *at = self->stretches; at < self->stretches + self->n_stretches; at++)
    {
      guint32 call, id;
      PsCause *cause;

      at->is_preempted = is_preempted (self->chart, at);
      call = get_blamed_call (at);
      id = ps_id_map_intern (&ids, call, causes->len);
      if (id == causes->len)
        {
          g_array_append_vals (causes, &(PsCause){ call, name_call (self->chart, call) }, 1);
          g_ptr_array_add (starts, g_array_new (FALSE, FALSE, sizeof (guint64)));
        }

      cause = &g_array_index (causes, PsCause, id);
      cause->n++;
      cause->total += get_length (&at->box);
      cause->longest = MAX (cause->longest, get_length (&at->box));
      cause->blocked += sum_waits (self->chart, &at->culprit, PS_FUNCTION_BLOCKED);
      g_array_append_val (starts->pdata[id], at->box.from);
    }

  for (guint i = 0; i < causes->len; i++)
    g_array_index (causes, PsCause, i).period = find_period (starts->pdata[i]);

  g_array_sort (causes, compare_totals);
  for (guint i = 0; i < causes->len; i++)
    ps_id_map_set (&ids, g_array_index (causes, PsCause, i).call, i);
  for (guint32 i = 0; i < self->n_stretches; i++)
    self->stretches[i].cause = ps_id_map_get (&ids, get_blamed_call (&self->stretches[i]));

  self->n_causes = causes->len;
  self->causes = (PsCause *) (gpointer) g_array_free (causes, FALSE);
}

static void
find_stretches (PsUnusual *self, GCancellable *cancellable)
{
  /* Without a clock a box's length says nothing. */
  guint32 n_lanes = self->chart->is_timed ? self->chart->n_lanes : 0;
  g_autofree GArray **found = g_new (GArray *, n_lanes);
  GArray *stretches = g_array_new (FALSE, FALSE, sizeof (PsStretch));

  ps_parallel_for (n_lanes, search_lane, &(Search){ self->chart, cancellable, found });
  for (guint32 i = 0; i < n_lanes; i++)
    {
      g_array_append_vals (stretches, found[i]->data, found[i]->len);
      g_array_unref (found[i]);
    }

  g_array_sort (stretches, compare_starts);
  self->n_stretches = stretches->len;
  self->stretches = (PsStretch *) (gpointer) g_array_free (stretches, FALSE);
}

PsUnusual *
ps_unusual_new (PsChart *chart, GCancellable *cancellable)
{
  PsUnusual *self = g_atomic_rc_box_new0 (PsUnusual);

  self->chart = ps_chart_ref (chart);
  find_stretches (self, cancellable);
  find_causes (self);
  return self;
}

PsUnusual *
ps_unusual_new_with_waits (PsSelection *selection, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsQuerySpec) spec = ps_chart_widen_spec (selection, TRUE);
  g_autoptr (PsChart) chart = ps_chart_new_for_spec (selection, spec, cancellable, error);

  return chart != NULL ? ps_unusual_new (chart, cancellable) : NULL;
}

PsUnusual *
ps_unusual_ref (PsUnusual *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
unusual_clear (gpointer data)
{
  PsUnusual *self = data;

  ps_chart_unref (self->chart);
  g_free (self->stretches);
  g_free (self->causes);
}

void
ps_unusual_unref (PsUnusual *self)
{
  g_atomic_rc_box_release_full (self, unusual_clear);
}

const PsStretch *
ps_unusual_find (const PsUnusual *self, guint64 from, guint64 to)
{
  const PsStretch *found = NULL;

  for (const PsStretch *at = self->stretches;
       at < self->stretches + self->n_stretches && at->box.from < to; at++)
    if (at->box.to > from && (found == NULL || at->cause < found->cause))
      found = at;
  return found;
}
