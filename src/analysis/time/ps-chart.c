/* Making a chart. ps-chart-boxes.c reads it. */

#include "ps-chart-private.h"

#include "ps-parallel.h"
#include "ps-sort.h"

#define SECOND 1000000000
#define PIECES_PER_TASK (PS_BLOCK * 2048)
#define N_GAPS 1001

/* How much a frame says about what the program was doing. */
static int
rank_call (const PsChart *self, guint32 call)
{
  guint32 function = self->calls[call].function;
  PsOrigin origin =
      call != 0 ? self->selection->profile->functions[function].origin : PS_ORIGIN_KERNEL;

  if (origin == PS_ORIGIN_KERNEL || ps_function_is_wait (function))
    return 0;
  return origin == PS_ORIGIN_OWN || origin == PS_ORIGIN_JIT ? 2 : 1;
}

/* Paths that differ only in which frames were inferred are one call, as they are one node of the
 * call graph. Returns the call of each of the selection's paths. */
static guint32 *
number_calls (PsChart *self)
{
  const PsStackTable *paths = self->selection->paths;
  guint32 *call_of = g_new0 (guint32, paths->n);
  g_auto (PsStackTable) merged = { 0 };
  g_autofree guint32 *sizes = NULL, *numbers = NULL;

  ps_stack_table_init (&merged);
  for (guint32 i = 1; i < paths->n; i++)
    if (self->selection->totals[i].samples > 0)
      call_of[i] = ps_stack_table_push (&merged, call_of[paths->nodes[i].parent],
                                        paths->nodes[i].item & ~(guint32) PS_PATH_INFERRED_BIT);

  sizes = g_new0 (guint32, merged.n);
  for (guint32 i = merged.n; i-- > 1;)
    sizes[merged.nodes[i].parent] += sizes[i] + 1;

  /* Each call's `end` grows as its callees get their numbers. */
  numbers = g_new0 (guint32, merged.n);
  self->n_calls = merged.n;
  self->calls = g_new (PsChartCall, merged.n);
  self->calls[0] = (PsChartCall){ PS_NONE, 1, 0, 0, PS_NONE };
  for (guint32 i = 1; i < merged.n; i++)
    {
      guint32 parent = numbers[merged.nodes[i].parent], item = merged.nodes[i].item;

      numbers[i] = self->calls[parent].end;
      self->calls[parent].end += sizes[i] + 1;
      self->calls[numbers[i]] =
          (PsChartCall){ parent,     numbers[i] + 1,          self->calls[parent].depth + 1,
                         numbers[i], PS_PATH_FUNCTION (item), PS_PATH_INLINED (item) };
      if (rank_call (self, numbers[i]) < rank_call (self, self->calls[parent].own))
        self->calls[numbers[i]].own = self->calls[parent].own;
    }

  for (guint32 i = 1; i < paths->n; i++)
    call_of[i] = numbers[call_of[i]];
  return call_of;
}

typedef struct
{
  PsChart *chart;
  GArray *lanes;
  guint32 *lane_of; /* for each of the profile's threads, once it is known; not for the idle task */
  PsIdMap tasks, cpus;
} Lanes;

static PsLane *
find_lane (Lanes *self, guint32 row)
{
  const PsSelection *selection = self->chart->selection;
  guint32 entry = selection->samples->thread[row], lane = self->lane_of[entry];

  if (G_UNLIKELY (lane == PS_NONE))
    {
      const PsThread *thread = &selection->profile->threads[entry];
      gint16 cpu = thread->tid == 0 ? selection->samples->cpu[row] : -1;

      if (cpu >= 0)
        lane = ps_id_map_intern (&self->cpus, cpu, self->lanes->len);
      else
        lane = self->lane_of[entry] =
            ps_id_map_intern (&self->tasks, ps_pair (thread->pid, thread->tid), self->lanes->len);

      if (lane == self->lanes->len)
        g_array_append_vals (self->lanes, &(PsLane){ .cpu = cpu }, 1);

      /* Rows need not meet a thread's names in order: its waits all go by the last. */
      g_array_index (self->lanes, PsLane, lane).thread =
          MAX (g_array_index (self->lanes, PsLane, lane).thread, entry);
    }

  return &g_array_index (self->lanes, PsLane, lane);
}

static int
compare_lanes (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsLane *a = *(PsLane *const *) first, *b = *(PsLane *const *) second;

  return a->first != b->first ? PS_COMPARE (b->first, a->first) : PS_COMPARE (b->end, a->end);
}

/* A thread that wakes all the time has many rows, and may do next to nothing. */
static void
count_row (const PsSelection *selection, PsLane *lane, guint32 row)
{
  const PsProfile *profile = selection->profile;

  lane->end++;
  lane->first += selection->samples == &profile->samples ||
                 !ps_function_is_wait (
                     PS_PATH_FUNCTION (profile->paths.nodes[selection->samples->path[row]].item));
}

/* A counting sort by lane, in which `end` first counts the pieces and `first` those that run. */
static void
fill_lanes (PsChart *self)
{
  const PsSelection *selection = self->selection;
  const PsSamples *samples = selection->samples;
  guint32 timed = MAX (ps_samples_find_time (samples, 1), selection->first_row);
  g_autofree guint32 *lane_of = g_new (guint32, selection->profile->n_threads);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (PsLane));
  g_autofree PsLane **order = NULL;
  Lanes lanes = { self, found, lane_of };

  for (guint32 i = 0; i < selection->profile->n_threads; i++)
    lane_of[i] = PS_NONE;

  for (guint32 row = selection->first_row; row < selection->end_row; row++)
    if (!ps_selection_keeps (selection, row))
      continue;
    else if (row < timed)
      ps_cost_add (&self->untimed, ps_selection_row_cost (selection, row));
    else
      count_row (selection, find_lane (&lanes, row), row);

  self->n_lanes = found->len;
  order = g_new (PsLane *, self->n_lanes);
  for (guint32 i = 0; i < self->n_lanes; i++)
    order[i] = &g_array_index (found, PsLane, i);
  ps_sort (order, self->n_lanes, sizeof *order, compare_lanes, NULL);

  for (guint32 i = 0; i < self->n_lanes; i++)
    {
      order[i]->first = self->n_pieces;
      self->n_pieces += order[i]->end;
      order[i]->end = order[i]->first;
    }

  self->rows = ps_new_large (self->n_pieces, sizeof (guint32));
  for (guint32 row = timed; row < selection->end_row; row++)
    if (ps_selection_keeps (selection, row))
      self->rows[find_lane (&lanes, row)->end++] = row;

  self->lanes = g_new (PsLane, self->n_lanes);
  for (guint32 i = 0; i < self->n_lanes; i++)
    self->lanes[i] = *order[i];
  ps_id_map_clear (&lanes.tasks);
  ps_id_map_clear (&lanes.cpus);
}

typedef struct
{
  PsChart *chart;
  const guint32 *call_of;
} Lookup;

/* Each table here is far larger than a cache. With a loop for each, no read waits for another. */
static void
look_up_calls (guint task, guint worker, gpointer data)
{
  const Lookup *lookup = data;
  const PsChart *self = lookup->chart;
  const PsSelection *selection = self->selection;
  guint32 first = task * PIECES_PER_TASK, *keys = self->keys;
  guint32 end = first + MIN (PIECES_PER_TASK, self->n_pieces - first);
  PsLane *lane = &self->lanes[ps_chart_get_lane (self, first) - self->lanes];

  for (guint32 piece = first; piece < end; piece++)
    keys[piece] = selection->path_map[selection->samples->path[self->rows[piece]]];
  for (guint32 piece = first; piece < end; piece++)
    keys[piece] = lookup->call_of[keys[piece]];

  for (guint32 piece = first; piece < end; lane++)
    {
      guint32 n_rows = 0, known;

      for (; piece < MIN (end, lane->end); piece++)
        n_rows = MAX (n_rows, self->calls[keys[piece]].depth + 1);
      do
        known = g_atomic_int_get (&lane->n_rows);
      while (known < n_rows && !g_atomic_int_compare_and_exchange (&lane->n_rows, known, n_rows));
    }
}

static guint
count_tasks (const PsChart *self)
{
  return ((guint64) self->n_pieces + PIECES_PER_TASK - 1) / PIECES_PER_TASK;
}

static void
fill_keys (PsChart *self)
{
  g_autofree guint32 *call_of = number_calls (self);

  self->keys = ps_new_large (self->n_pieces, sizeof (guint32));
  ps_parallel_for (count_tasks (self), look_up_calls, &(Lookup){ self, call_of });
}

static int
compare_gaps (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

/* The median time between the samples of a thread. */
static guint64
measure_interval (const PsChart *self)
{
  const PsSamples *samples = self->selection->samples;
  guint64 gaps[N_GAPS];
  guint n = 0;

  for (guint64 i = 1; i < self->n_pieces; i += self->n_pieces / N_GAPS + 1)
    if (samples->thread[self->rows[i]] == samples->thread[self->rows[i - 1]] &&
        self->rows[i] > self->rows[i - 1])
      gaps[n++] = samples->time[self->rows[i]] - samples->time[self->rows[i - 1]];

  ps_sort (gaps, n, sizeof *gaps, compare_gaps, NULL);
  return n > 0 ? gaps[n / 2] : 0;
}

guint64
ps_chart_find_clock_interval (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *event = &profile->events[i];

      if (event->total.samples == 0 || !ps_event_measures_running (event) ||
          (selection->samples == &profile->samples && selection->event != i))
        continue;
      if (event->unit == PS_UNIT_NANOSECONDS)
        return event->total.period / event->total.samples;
      if (event->frequency > 0)
        return SECOND / event->frequency;
    }

  return 0;
}

static void
find_interval (PsChart *self)
{
  const PsSelection *selection = self->selection;

  self->interval = ps_chart_find_clock_interval (selection);
  self->has_lengths = selection->samples != &selection->profile->samples ||
                      (selection->event != PS_NONE &&
                       selection->profile->events[selection->event].unit == PS_UNIT_NANOSECONDS);
  self->is_timed = self->interval > 0 || self->has_lengths;
  if (self->interval == 0)
    self->interval = measure_interval (self);
  self->interval = CLAMP (self->interval, 1, (guint64) 10 * SECOND);
}

guint64
ps_chart_get_length (const PsChart *self, guint32 row)
{
  return self->has_lengths ? self->selection->samples->period[row] : self->interval;
}

gboolean
ps_chart_is_measured (const PsChart *self, guint32 piece)
{
  const PsProfile *profile = self->selection->profile;
  const PsSamples *samples = self->selection->samples;
  guint32 row = self->rows[piece];

  return samples != &profile->samples &&
         (!ps_event_measures_running (&profile->events[samples->event[row]]) ||
          ps_function_is_wait (PS_PATH_FUNCTION (profile->paths.nodes[samples->path[row]].item)));
}

/* A sample stands for the time before it, and a wait starts at its time. */
static void
find_ends (PsChart *self)
{
  const PsSamples *samples = self->selection->samples;

  self->ends = ps_new_large (self->n_pieces, sizeof (guint64));
  for (const PsLane *lane = self->lanes; lane < self->lanes + self->n_lanes; lane++)
    for (guint32 piece = lane->first; piece < lane->end; piece++)
      {
        guint64 end = samples->time[self->rows[piece]];

        if (ps_chart_is_measured (self, piece))
          end += MIN (samples->period[self->rows[piece]], G_MAXUINT64 - end);
        self->ends[piece] = piece > lane->first ? MAX (end, self->ends[piece - 1]) : end;
      }
}

/* A timer is never quite on time, and up to one interval of running can pass unsampled before a
 * wait. Anything longer is a gap. */
static gboolean
follows_gap (const PsChart *self, guint32 piece)
{
  guint64 since = ps_chart_get_end (self, piece) - ps_chart_get_end (self, piece - 1);
  guint64 length = ps_chart_get_length (self, self->rows[piece]);
  gboolean measured = self->ends != NULL && ps_chart_is_measured (self, piece);

  return since > length && since - length > self->interval / 2 + (measured ? self->interval : 0);
}

gboolean
ps_chart_follows_unseen_run (const PsChart *self, guint32 piece)
{
  return self->calls[ps_chart_get_call (self, piece)].function == PS_FUNCTION_BLOCKED &&
         !(self->keys[piece] & PS_KEY_AFTER_GAP) && ps_chart_is_measured (self, piece - 1);
}

/* Each wait is a box of its own. Where a thread ran between two with no sample, it left the kernel
 * and most likely the library too, so only the frames from its own code outwards go on. */
static guint32
find_continued_call (const PsChart *self, guint32 piece)
{
  guint32 id = self->keys[piece];
  const PsChartCall *call = &self->calls[id];

  if (!ps_function_is_wait (call->function))
    return id;
  return call->own != id && ps_chart_follows_unseen_run (self, piece) ? call->own : call->parent;
}

static void
index_pieces (guint task, guint worker, gpointer data)
{
  PsChart *self = data;
  guint32 first = task * PIECES_PER_TASK;
  guint32 end = first + MIN (PIECES_PER_TASK, self->n_pieces - first);

  for (guint32 piece = first; piece < end; piece++)
    {
      if (!(self->keys[piece] & PS_KEY_AFTER_GAP) && follows_gap (self, piece))
        self->keys[piece] |= PS_KEY_AFTER_GAP;
      if (self->piece_calls != NULL && !(self->keys[piece] & PS_KEY_AFTER_GAP))
        self->keys[piece] = find_continued_call (self, piece);
      self->period_sums[piece / PS_BLOCK + 1] += self->selection->periods[self->rows[piece]];
    }
}

/* Only whole blocks have an entry. */
static void
build_levels (PsChart *self)
{
  guint32 n = self->n_pieces;

  for (guint level = 0; level < PS_CHART_LEVELS && (n /= PS_BLOCK) > 0; level++)
    {
      self->levels[level] = g_new (PsKeyRange, n);
      for (guint32 block = 0; block < n; block++)
        {
          PsKeyRange range = { G_MAXUINT32, 0 };

          for (guint32 i = block * PS_BLOCK; i < (block + 1) * PS_BLOCK; i++)
            {
              PsKeyRange part = level > 0 ? self->levels[level - 1][i]
                                          : (PsKeyRange){ self->keys[i], self->keys[i] };

              range = (PsKeyRange){ MIN (range.least, part.least), MAX (range.most, part.most) };
            }
          self->levels[level][block] = range;
        }
    }
}

PsChart *
ps_chart_new (PsSelection *selection)
{
  PsChart *self = g_atomic_rc_box_new0 (PsChart);

  self->selection = ps_selection_ref (selection);
  fill_lanes (self);
  fill_keys (self);
  find_interval (self);
  if (selection->samples != &selection->profile->samples)
    {
      find_ends (self);
      self->piece_calls = g_memdup2 (self->keys, self->n_pieces * sizeof *self->keys);
    }
  for (guint32 i = 0; i < self->n_lanes; i++)
    self->keys[self->lanes[i].first] |= PS_KEY_AFTER_GAP;

  self->period_sums = g_new0 (guint64, self->n_pieces / PS_BLOCK + 2);
  ps_parallel_for (count_tasks (self), index_pieces, self);
  for (guint32 block = 1; block <= self->n_pieces / PS_BLOCK; block++)
    self->period_sums[block] += self->period_sums[block - 1];

  build_levels (self);
  return self;
}

PsChart *
ps_chart_new_for_spec (PsSelection *selection,
                       const PsQuerySpec *spec,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (PsSelection) other =
      ps_query_spec_equal (spec, selection->spec)
          ? ps_selection_ref (selection)
          : ps_selection_new_after (selection, spec, cancellable, error);

  return other != NULL ? ps_chart_new (other) : NULL;
}

PsChart *
ps_chart_ref (PsChart *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
chart_clear (gpointer data)
{
  PsChart *self = data;

  for (guint level = 0; level < PS_CHART_LEVELS; level++)
    g_free (self->levels[level]);
  g_free (self->lanes);
  g_free (self->calls);
  g_free (self->rows);
  g_free (self->keys);
  g_free (self->piece_calls);
  g_free (self->ends);
  g_free (self->period_sums);
  ps_selection_unref (self->selection);
}

void
ps_chart_unref (PsChart *self)
{
  g_atomic_rc_box_release_full (self, chart_clear);
}

void
ps_chart_add_waits (PsQuerySpec *spec)
{
  ps_query_spec_set_event (spec, PS_EVENT_WALL_CLOCK);
  spec->idle = TRUE;
  spec->elapsed = FALSE;
}

PsQuerySpec *
ps_chart_widen_spec (const PsSelection *selection, gboolean waits)
{
  PsQuerySpec *wide = ps_query_spec_copy (selection->spec);

  if (waits && ps_chart_lacks_waits (selection))
    ps_chart_add_waits (wide);

  /* The range of a critical path says which path it is. */
  if (g_strcmp0 (wide->event, PS_EVENT_CRITICAL_PATH) == 0)
    return wide;

  wide->time_start = 0;
  wide->time_end = G_MAXUINT64;
  g_array_set_size (wide->time_ranges, 0);
  return wide;
}

gboolean
ps_chart_lacks_waits (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;

  return (profile->has & PS_HAS_WAITS) && selection->samples == &profile->samples &&
         selection->event != PS_NONE && !selection->spec->by_weight &&
         ps_event_measures_running (&profile->events[selection->event]);
}
