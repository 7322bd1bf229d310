#include "ps-timeline-private.h"

#include "ps-parallel.h"

#define N_SLICES 64

static inline PsSeries
classify (const Binner *self, guint32 row)
{
  const PsSelection *selection = self->selection;

  if (!ps_selection_keeps (selection, row))
    return PS_SERIES_RUNNING;
  if (self->has_function != NULL &&
      self->has_function[selection->path_map[selection->samples->path[row]]])
    return PS_SERIES_FUNCTION;
  return PS_SERIES_KEPT;
}

static void
bin_sample (const Binner *self, guint32 row)
{
  const PsProfile *profile = self->timeline->profile;
  const PsSelection *selection = self->selection;
  const PsSamples *samples = &profile->samples;
  gboolean has_cost = selection->samples == samples;
  gboolean spread = has_cost && selection->unit == PS_UNIT_NANOSECONDS;
  Targets targets =
      find_targets (self, self->timeline->thread_tracks[samples->thread[row]], samples->cpu[row]);
  guint64 time = samples->time[row];
  guint16 event = samples->event[row];

  if (targets.n == 0)
    return;

  if (time < self->end && (self->timeline->mark_kinds[event] & self->result->binning.marks))
    for (guint i = 0; i < targets.n; i++)
      {
        PsBin *bin = &targets.rows[i][(time - self->start) / self->step];

        bin->marks++;
        bin->mark_event = event;
      }

  /* Off-CPU samples are drawn as the waits that they stand for. */
  if (!has_cost || !ps_selection_has_event (selection, event) ||
      profile->events[event].kind == PS_EVENT_KIND_OFF_CPU)
    return;

  if (spread)
    add_span (self, &targets, time - MIN (time, selection->periods[row]), time, PS_SERIES_RUNNING,
              classify (self, row));
  else
    add_to_bin (&targets, (time - self->start) / self->step, PS_SERIES_RUNNING,
                classify (self, row),
                (double) ps_selection_value (selection, ps_selection_row_cost (selection, row)));
}

/* Most samples lie within one bin, among many others. Those are summed by thread or by CPU first,
 * for several slices of the bins at once. The rest are left to bin_sample(). */
typedef struct
{
  const Binner *binner;
  gboolean by_cpu;
  gboolean plain;       /* sum_plain_rows() may be used */
  gboolean all_kept;    /* of `series` */
  const guint8 *series; /* for each of the profile's paths, what classify() makes of it */
  GArray *left[N_SLICES];
} Slices;

typedef struct
{
  guint64 costs[PS_SERIES_FUNCTION + 1]; /* by the last series that they are in */
  gboolean used;
} Sum;

/* The sums of one bin, and a list of those that have been used. */
typedef struct
{
  Sum *sums;
  guint32 *used;
  guint32 n_ids, n_used;
  GArray *left;
} Sums;

static inline void
use_sum (Sums *self, guint32 id)
{
  if (G_UNLIKELY (!self->sums[id].used))
    {
      self->sums[id].used = TRUE;
      self->used[self->n_used++] = id;
    }
}

/* The rows from @first up to @end, in the bin that starts at time @from. */
static void
sum_any_rows (const Slices *slices, guint64 from, guint32 first, guint32 end, Sums *sums)
{
  const PsSelection selection = *slices->binner->selection;
  const PsSamples samples = *selection.samples;
  const guint8 *series = slices->series;
  gboolean spread = selection.unit == PS_UNIT_NANOSECONDS, by_cpu = slices->by_cpu;
  gboolean has_marks = slices->binner->result->binning.marks != 0;

  for (guint32 row = first; row < end; row++)
    {
      guint64 cost = selection.unit == PS_UNIT_SAMPLES ? 1 : selection.periods[row];
      guint32 id = by_cpu ? (guint16) samples.cpu[row] : samples.thread[row];
      gboolean of_event = selection.event_kept == NULL || selection.event_kept[samples.event[row]];
      gsize kept;

      /* The limit on the cost keeps the sums from wrapping. */
      if (G_UNLIKELY (!of_event || cost > G_MAXUINT32 ||
                      (spread && samples.time[row] - from < cost)))
        {
          if (of_event || has_marks)
            g_array_append_vals (sums->left, &(guint32){ row }, 1);
          continue;
        }

      use_sum (sums, id);
      kept = (row >= selection.first_row && row < selection.end_row) &
             (selection.thread_kept == NULL || selection.thread_kept[samples.thread[row]]) &
             (selection.cpu_kept == NULL || selection.cpu_kept[(guint16) samples.cpu[row]]);
      sums->sums[id].costs[kept * series[samples.path[row]]] += cost;
    }
}

/* The same by thread, for rows of the event that lie within the bin, and all on one side of the
 * time range. It must come first, since it treats whole sums. */
static void
sum_plain_rows (const Slices *slices, guint32 first, guint32 end, Sums *sums)
{
  const PsSelection *selection = slices->binner->selection;
  const guint32 *threads = selection->samples->thread, *paths = selection->samples->path;
  const guint64 *periods = selection->periods;
  const guint8 *series = slices->series;
  gboolean in_range = first >= selection->first_row && first < selection->end_row;
  gboolean counted = selection->unit == PS_UNIT_SAMPLES;
  gboolean even = counted || selection->least_period == selection->most_period;
  guint64 factor = even && !counted ? selection->most_period : 1;
  Sum *all = sums->sums;

  if (even && slices->all_kept)
    for (guint32 row = first; row < end; row++)
      all[threads[row]].costs[PS_SERIES_KEPT]++;
  else if (even)
    for (guint32 row = first; row < end; row++)
      all[threads[row]].costs[series[paths[row]]]++;
  else
    for (guint32 row = first; row < end; row++)
      all[threads[row]].costs[series[paths[row]]] += periods[row];

  for (guint32 id = 0; id < sums->n_ids; id++)
    {
      guint64 *costs = all[id].costs;
      guint64 total = costs[PS_SERIES_RUNNING] + costs[PS_SERIES_KEPT] + costs[PS_SERIES_FUNCTION];

      if (total == 0)
        continue;

      if (!in_range || (selection->thread_kept != NULL && !selection->thread_kept[id]))
        all[id] = (Sum){ .costs[PS_SERIES_RUNNING] = total };
      for (PsSeries last = PS_SERIES_RUNNING; last <= PS_SERIES_FUNCTION; last++)
        costs[last] *= factor;
      use_sum (sums, id);
    }
}

static void
sum_bin (const Slices *slices, guint64 from, guint64 to, Sums *sums)
{
  const PsSelection *selection = slices->binner->selection;
  guint32 first = ps_samples_find_time (selection->samples, from);
  guint32 end = ps_samples_find_time (selection->samples, to), inner = end;

  if (slices->plain)
    inner = selection->unit != PS_UNIT_NANOSECONDS
                ? first
                : ps_samples_find_time (selection->samples,
                                        from + MIN (selection->most_period, to - from));

  if (end - inner < sums->n_ids || (inner < selection->first_row && selection->first_row < end) ||
      (inner < selection->end_row && selection->end_row < end))
    inner = end;
  else
    sum_plain_rows (slices, inner, end, sums);
  sum_any_rows (slices, from, first, inner, sums);
}

static void
sum_slice (guint index, guint worker, gpointer data)
{
  Slices *slices = data;
  const Binner *self = slices->binner;
  guint64 n_bins = self->result->binning.n_bins;
  guint32 n_ids = slices->by_cpu ? PS_N_CPU_SLOTS : self->timeline->profile->n_threads;
  g_autofree Sum *sums = g_new0 (Sum, n_ids);
  g_autofree guint32 *used = g_new (guint32, n_ids);

  slices->left[index] = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint64 bin = n_bins * index / N_SLICES;
       bin < n_bins * (index + 1) / N_SLICES && !g_cancellable_is_cancelled (self->cancellable);
       bin++)
    {
      guint64 from = self->start + bin * self->step;
      Sums found = { sums, used, n_ids, 0, slices->left[index] };

      sum_bin (slices, from, from + self->step, &found);
      for (const guint32 *id = used; id < used + found.n_used; id++)
        {
          Targets targets = slices->by_cpu
                                ? find_targets (self, PS_NONE, (gint32) *id)
                                : find_targets (self, self->timeline->thread_tracks[*id], -1);

          for (PsSeries last = PS_SERIES_RUNNING; last <= PS_SERIES_FUNCTION; last++)
            add_to_bin (&targets, bin, PS_SERIES_RUNNING, last, (double) sums[*id].costs[last]);
          sums[*id] = (Sum){ 0 };
        }
    }
}

/* Bins the samples before `end`, when they are plain ones and the tracks are of one kind. */
static gboolean
bin_in_slices (const Binner *self)
{
  const PsTimeline *timeline = self->timeline;
  const PsProfile *profile = timeline->profile;
  const PsSelection *selection = self->selection;
  g_autofree guint8 *series = NULL;
  Slices slices = { self };
  gboolean by_thread = FALSE;

  for (guint32 i = 0; i <= timeline->all; i++)
    *(i < timeline->first_cpu || i == timeline->all ? &by_thread : &slices.by_cpu) |=
        self->result->tracks[i] != NULL;

  if (selection->samples != &profile->samples || by_thread == slices.by_cpu ||
      selection->event == PS_NONE || self->end == G_MAXUINT64 || selection->row_kept != NULL ||
      timeline->mark_kinds[selection->event] != 0 ||
      profile->events[selection->event].kind == PS_EVENT_KIND_OFF_CPU)
    return FALSE;

  slices.series = series = g_new (guint8, profile->paths.n);
  for (guint32 i = 0; i < profile->paths.n; i++)
    series[i] = selection->path_map[i] == PS_NONE ? PS_SERIES_RUNNING
                : self->has_function != NULL && self->has_function[selection->path_map[i]]
                    ? PS_SERIES_FUNCTION
                    : PS_SERIES_KEPT;

  slices.all_kept = selection->path_kept == NULL && self->has_function == NULL;
  slices.plain = !slices.by_cpu && selection->cpu_kept == NULL &&
                 selection->most_period <= G_MAXUINT32 && selection->event_kept == NULL;

  ps_parallel_for (N_SLICES, sum_slice, &slices);
  for (guint i = 0; i < N_SLICES; i++)
    {
      g_autoptr (GArray) left = slices.left[i];

      for (guint k = 0; k < left->len && !should_stop (self, k); k++)
        bin_sample (self, g_array_index (left, guint32, k));
    }
  return TRUE;
}

static void
bin_samples (const Binner *self)
{
  const PsSamples *samples = &self->timeline->profile->samples;
  gboolean has_cost = self->selection->samples == samples;
  gboolean spread = has_cost && self->selection->unit == PS_UNIT_NANOSECONDS;
  /* A clock sample stands for the time before it, so one just past the end still reaches in. */
  guint64 reach = spread ? ps_add_saturating (self->end, MAX_PERIOD) : self->end;
  guint32 end = ps_samples_find_time (samples, reach);

  if (!has_cost && self->result->binning.marks == 0)
    return;

  for (guint32 row = ps_samples_find_time (samples, bin_in_slices (self) ? self->end : self->start);
       row < end && !should_stop (self, row); row++)
    bin_sample (self, row);
}

/* The rows of wall-clock time that are not waits. */
static void
bin_wall_clock (const Binner *self)
{
  const PsTimeline *timeline = self->timeline;
  const PsSamples *wall = &timeline->profile->wall_clock;
  guint32 end = ps_samples_find_time (wall, ps_add_saturating (self->end, MAX_PERIOD));

  /* With no clock, a row that began long before the first bin may still last. */
  for (guint32 row = ps_samples_find_time (wall, timeline->has_clock ? MAX (self->start, 1) : 1);
       row < end && !should_stop (self, row); row++)
    {
      PsTimeRange time = ps_timeline_get_item_time (timeline, (PsTimelineItem){ wall, row });
      Targets targets;

      if (time.end <= self->start || time.start >= self->end ||
          ps_timeline_is_wait (timeline->profile, wall, row))
        continue;

      targets = find_targets (self, timeline->thread_tracks[wall->thread[row]], wall->cpu[row]);
      if (targets.n > 0)
        add_span (self, &targets, time.start, time.end, PS_SERIES_RUNNING, classify (self, row));
    }
}

static PsBins *
new_bins (const PsTimeline *timeline, PsBinning binning, const guint32 *tracks, guint n_tracks)
{
  PsBins *self = g_new0 (PsBins, 1);

  self->binning = binning;
  self->binning.marks &= timeline->marks;
  self->losses = g_new0 (PsBin, binning.n_bins);
  self->n_tracks = timeline->n_tracks;
  self->tracks = g_new0 (PsBin *, timeline->n_tracks);
  for (guint i = 0; i < n_tracks; i++)
    if (self->tracks[tracks[i]] == NULL)
      self->tracks[tracks[i]] = g_new0 (PsBin, binning.n_bins);
  return self;
}

/* Where no sample says what ran, a filter on stacks cannot be said to keep it. */
static void
bin_runs (const Binner *self)
{
  const PsSelection *selection = self->selection;
  const GArray *runs = self->timeline->runs;

  for (guint i = 0; i < runs->len && !should_stop (self, i); i++)
    {
      const PsRunSpan *run = &g_array_index (runs, PsRunSpan, i);
      Targets targets;
      gboolean kept;

      if (run->to <= self->start || run->from >= self->end)
        continue;

      targets = find_targets (self, self->timeline->thread_tracks[run->thread], run->cpu);
      kept = selection->path_kept == NULL && run->to > selection->time_start &&
             run->from < selection->time_end &&
             (selection->thread_kept == NULL || selection->thread_kept[run->thread]) &&
             (selection->cpu_kept == NULL || selection->cpu_kept[(guint16) run->cpu]);

      if (targets.n > 0)
        add_span (self, &targets, run->from, run->to, PS_SERIES_RUNNING,
                  kept ? PS_SERIES_KEPT : PS_SERIES_RUNNING);
    }
}

/* Scales what the samples gave to the time that was really spent running. @states may be NULL, and
 * then that is at most what the waits leave. */
static void
fit_to_states (PsBin *bin, const PsBin *states, double step)
{
  double *values = bin->values, sampled = values[PS_SERIES_RUNNING];
  double waited = values[PS_SERIES_PREEMPTED] + values[PS_SERIES_BLOCKED];
  double running = states != NULL ? states->values[PS_SERIES_RUNNING]
                   : waited > 0   ? MIN (sampled, MAX (step - waited, 0))
                                  : sampled;

  for (PsSeries series = PS_SERIES_RUNNING; series <= PS_SERIES_FUNCTION; series++)
    if (sampled > 0)
      values[series] = running * (values[series] / sampled);
    else if (states != NULL)
      values[series] = states->values[series];
}

static void
take_running_from_switches (Binner binner, const guint32 *tracks, guint n_tracks)
{
  PsBins *self = binner.result;
  g_autoptr (PsBins) states = NULL;

  if (binner.timeline->runs != NULL)
    {
      binner.result = states = new_bins (binner.timeline, self->binning, tracks, n_tracks);
      bin_runs (&binner);
    }

  for (guint32 track = 0; track <= binner.timeline->all; track++)
    if (states != NULL || binner.timeline->tracks[track].kind == PS_TRACK_THREAD)
      for (guint32 i = 0; self->tracks[track] != NULL && i < self->binning.n_bins; i++)
        fit_to_states (&self->tracks[track][i], states != NULL ? &states->tracks[track][i] : NULL,
                       (double) self->binning.step);
}

static void
add_loss (PsBin *bin, const PsLoss *loss)
{
  bin->lost += MIN (loss->count, G_MAXUINT32 - bin->lost);
  bin->throttled |= loss->count == 0;
}

static void
bin_losses (const Binner *self)
{
  const PsTimeline *timeline = self->timeline;

  for (guint32 i = 0; i < timeline->profile->n_losses; i++)
    {
      const PsLoss *loss = &timeline->profile->losses[i];
      /* The kernel reports a loss when it next has room, which can be after the last sample. */
      guint64 time = MIN (loss->time, timeline->end - 1);
      Targets targets;
      guint64 bin;

      if (loss->time == 0 || time < self->start || time >= self->end)
        continue;

      bin = (time - self->start) / self->step;
      targets = find_targets (self, ps_id_map_get (&timeline->tid_tracks, (guint32) loss->tid),
                              loss->cpu);
      add_loss (&self->result->losses[bin], loss);
      for (guint k = 0; k < targets.n; k++)
        add_loss (&targets.rows[k][bin], loss);
    }
}

PsBins *
ps_bins_new (const PsTimeline *timeline,
             const PsSelection *selection,
             PsBinning binning,
             const guint32 *tracks,
             guint n_tracks,
             GCancellable *cancellable)
{
  g_autoptr (PsBins) self = new_bins (timeline, binning, tracks, n_tracks);
  g_autofree guint8 *has_function =
      binning.function != PS_NONE ? ps_selection_mark_function (selection, binning.function) : NULL;
  Binner binner = { self,         timeline,      selection, cancellable,
                    has_function, binning.start, 0,         binning.step };
  guint64 length;

  if (!g_uint64_checked_mul (&length, binning.step, binning.n_bins))
    length = G_MAXUINT64;
  binner.end = ps_add_saturating (binning.start, length);

  self->unit = selection->unit;
  self->is_cpu_time = selection->unit == PS_UNIT_NANOSECONDS &&
                      (selection->event == PS_NONE || timeline->mark_kinds[selection->event] == 0);

  bin_samples (&binner);
  if (selection->samples == &timeline->profile->wall_clock)
    bin_wall_clock (&binner);
  ps_bin_waits (&binner);
  if (self->is_cpu_time && timeline->has_waits)
    take_running_from_switches (binner, tracks, n_tracks);
  bin_losses (&binner);
  ps_bin_plots (&binner);
  ps_bin_spans (&binner);
  self->binning.picked = NULL;
  self->binning.spans = NULL;
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
ps_bins_free (PsBins *self)
{
  for (guint32 i = 0; i < self->n_tracks; i++)
    g_free (self->tracks[i]);
  g_free (self->tracks);
  g_free (self->losses);
  g_free (self);
}

const PsBin *
ps_bins_get_track (const PsBins *self, guint32 track)
{
  return self->tracks[track];
}
