#include "ps-timeline.h"

#include "ps-parallel.h"
#include "ps-sort.h"

#define N_CPU_SLOTS (G_MAXUINT16 + 1)
#define CANCEL_CHECK_MASK 0x3ffff
#define N_SLICES 64

/* A thread under all its names. */
typedef struct
{
  const PsThread *thread;
  guint64 samples, process_samples;
  guint32 id, n_siblings;
} Task;

static int
compare_tasks (gconstpointer a, gconstpointer b)
{
  const Task *x = a, *y = b;

  if (x->process_samples != y->process_samples)
    return PS_COMPARE (y->process_samples, x->process_samples);
  if (x->thread->pid != y->thread->pid)
    return PS_COMPARE (x->thread->pid, y->thread->pid);
  if (x->samples != y->samples)
    return PS_COMPARE (y->samples, x->samples);
  return PS_COMPARE (x->thread->tid, y->thread->tid);
}

/* In the order of their tracks. @task_of gets the `id` for each of the profile's threads. */
static GArray *
list_tasks (const PsProfile *profile, guint32 *task_of)
{
  GArray *tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  g_autofree guint64 *samples = g_new0 (guint64, profile->n_threads);
  g_autofree guint8 *waits = g_new0 (guint8, profile->n_threads);
  g_autofree Task *processes = g_new0 (Task, profile->n_threads);
  g_auto (PsIdMap) task_ids = { 0 };
  g_auto (PsIdMap) process_ids = { 0 };

  for (guint32 row = 0; row < profile->samples.n; row++)
    samples[profile->samples.thread[row]]++;
  for (guint32 row = 0; row < profile->wall_clock.n; row++)
    waits[profile->wall_clock.thread[row]] = TRUE;

  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];
      Task fresh = { .id = tasks->len };
      Task *process;

      task_of[i] = PS_NONE;
      if (samples[i] == 0 && !waits[i])
        continue;

      process = &processes[ps_id_map_intern (&process_ids, (guint32) thread->pid, i)];
      task_of[i] = ps_id_map_intern (&task_ids, ps_pair (thread->pid, thread->tid), fresh.id);
      if (task_of[i] == fresh.id)
        {
          g_array_append_val (tasks, fresh);
          process->n_siblings++;
        }

      g_array_index (tasks, Task, task_of[i]).thread = thread;
      g_array_index (tasks, Task, task_of[i]).samples += samples[i];
      process->samples += samples[i];
    }

  for (guint i = 0; i < tasks->len; i++)
    {
      Task *task = &g_array_index (tasks, Task, i);
      const Task *process = &processes[ps_id_map_get (&process_ids, (guint32) task->thread->pid)];

      task->process_samples = process->samples;
      task->n_siblings = process->n_siblings;
    }

  g_array_sort (tasks, compare_tasks);
  return tasks;
}

static void
add_thread_tracks (PsTimeline *self, GArray *tracks)
{
  g_autoptr (GArray) tasks = list_tasks (self->profile, self->thread_tracks);
  g_autofree guint32 *track_of = g_new (guint32, tasks->len);
  guint32 process = PS_NONE;

  for (guint i = 0; i < tasks->len; i++)
    {
      const Task *task = &g_array_index (tasks, Task, i);
      const PsThread *thread = task->thread;
      PsTrack track = { PS_TRACK_THREAD, thread->comm, thread->tid, thread->pid, PS_NONE, 0,
                        task->samples };

      if (task->n_siblings > 1)
        {
          if (i == 0 || task[-1].thread->pid != thread->pid)
            {
              PsTrack sum = { PS_TRACK_PROCESS, thread->process,  thread->pid,          thread->pid,
                              PS_NONE,          task->n_siblings, task->process_samples };

              process = tracks->len;
              g_array_append_val (tracks, sum);
            }
          track.process = process;
        }

      track_of[task->id] = tracks->len;
      ps_id_map_set (&self->tid_tracks, (guint32) thread->tid, tracks->len);
      g_array_append_val (tracks, track);
    }

  for (guint32 i = 0; i < self->profile->n_threads; i++)
    if (self->thread_tracks[i] != PS_NONE)
      self->thread_tracks[i] = track_of[self->thread_tracks[i]];
}

static void
add_cpu_tracks (PsTimeline *self, GArray *tracks)
{
  const PsSamples *samples = &self->profile->samples;
  g_autofree guint64 *counts = g_new0 (guint64, N_CPU_SLOTS);

  for (guint32 row = 0; row < samples->n; row++)
    counts[(guint16) samples->cpu[row]]++;

  for (gint32 cpu = 0; cpu < N_CPU_SLOTS; cpu++)
    {
      PsTrack track = { PS_TRACK_CPU, NULL, cpu, -1, PS_NONE, 0, counts[cpu] };

      self->cpu_tracks[cpu] = PS_NONE;
      if (cpu <= G_MAXINT16 && counts[cpu] > 0)
        {
          self->cpu_tracks[cpu] = tracks->len;
          g_array_append_val (tracks, track);
        }
    }
}

static inline guint64
add_saturating (guint64 a, guint64 b)
{
  return a + MIN (b, G_MAXUINT64 - a);
}

static inline gboolean
is_wait (const PsProfile *profile, guint32 row, PsSeries *series)
{
  guint32 path = profile->wall_clock.path[row];
  guint32 leaf = PS_PATH_FUNCTION (profile->paths.nodes[path].item);

  *series = leaf == PS_FUNCTION_PREEMPTED ? PS_SERIES_PREEMPTED : PS_SERIES_BLOCKED;
  return path != PS_STACK_ROOT && (leaf == PS_FUNCTION_PREEMPTED || leaf == PS_FUNCTION_BLOCKED);
}

static void
find_extent (PsTimeline *self)
{
  const PsSamples *samples = &self->profile->samples, *wall = &self->profile->wall_clock;
  /* Events with no time field have a time of zero, long before the others. */
  guint32 first = ps_samples_find_time (samples, 1);

  /* Times are shown from the first sample, here as everywhere. */
  if (first < samples->n)
    {
      self->start = MIN (samples->time[first], G_MAXUINT64 - 1);
      self->end = samples->time[samples->n - 1];
    }

  for (guint32 row = ps_samples_find_time (wall, 1); row < wall->n; row++)
    self->end = MAX (self->end, add_saturating (wall->time[row], wall->period[row]));
  self->end = MAX (self->end, self->start + 1);
}

gboolean
ps_timeline_is_mark (const PsEvent *event)
{
  return event->attr->type == PERF_TYPE_TRACEPOINT ||
         (event->attr->type == PERF_TYPE_SOFTWARE &&
          event->attr->config == PERF_COUNT_SW_BPF_OUTPUT && !ps_attr_is_off_cpu (event->attr));
}

PsTimeline *
ps_timeline_new (PsProfile *profile)
{
  PsTimeline *self = g_atomic_rc_box_new0 (PsTimeline);
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (PsTrack));

  self->profile = ps_profile_ref (profile);
  self->thread_tracks = g_new (guint32, profile->n_threads);
  self->cpu_tracks = g_new (guint32, N_CPU_SLOTS);
  self->has_waits = profile->wall_clock.n > 0;
  for (guint32 i = 0; i < profile->n_events; i++)
    self->has_marks |=
        profile->events[i].total.samples > 0 && ps_timeline_is_mark (&profile->events[i]);

  find_extent (self);
  add_thread_tracks (self, tracks);
  self->first_cpu = tracks->len;
  add_cpu_tracks (self, tracks);
  self->n_tracks = tracks->len;
  self->tracks = (PsTrack *) g_array_free (tracks, FALSE);
  return self;
}

PsTimeline *
ps_timeline_ref (PsTimeline *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
timeline_clear (gpointer data)
{
  PsTimeline *self = data;

  g_free (self->tracks);
  g_free (self->thread_tracks);
  g_free (self->cpu_tracks);
  ps_id_map_clear (&self->tid_tracks);
  ps_profile_unref (self->profile);
}

void
ps_timeline_unref (PsTimeline *self)
{
  g_atomic_rc_box_release_full (self, timeline_clear);
}

typedef struct
{
  PsBins *result;
  const PsTimeline *timeline;
  const PsSelection *selection;
  GCancellable *cancellable;
  guint8 *has_function; /* for each of the selection's paths; or NULL */
  guint64 start, end, step;
} Binner;

/* The rows of bins that a sample goes to: its thread's, its process's and its CPU's, as far as they
 * are wanted. */
typedef struct
{
  PsBin *rows[3];
  guint n;
} Targets;

static inline Targets
find_targets (const Binner *self, guint32 thread_track, gint32 cpu)
{
  guint32 tracks[] = {
    thread_track,
    thread_track != PS_NONE ? self->timeline->tracks[thread_track].process : PS_NONE,
    self->timeline->cpu_tracks[(guint16) cpu],
  };
  Targets targets = { .n = 0 };

  for (guint i = 0; i < G_N_ELEMENTS (tracks); i++)
    if (tracks[i] != PS_NONE && self->result->tracks[tracks[i]] != NULL)
      targets.rows[targets.n++] = self->result->tracks[tracks[i]];
  return targets;
}

/* Adds to the series from @first to @last, which nest. */
static inline void
add_to_bin (const Targets *targets, guint64 bin, PsSeries first, PsSeries last, double value)
{
  for (guint i = 0; i < targets->n; i++)
    for (PsSeries series = first; series <= last; series++)
      targets->rows[i][bin].values[series] += value;
}

/* A thread's spans do not overlap, so all of them together touch each bin about once. */
static inline void
add_span (const Binner *self,
          const Targets *targets,
          guint64 from,
          guint64 to,
          PsSeries first,
          PsSeries last)
{
  from = MAX (from, self->start) - self->start;
  to = CLAMP (to, self->start, self->end) - self->start;

  for (guint64 bin = from / self->step; from < to; bin++)
    {
      guint64 stop = MIN (to, (bin + 1) * self->step);

      add_to_bin (targets, bin, first, last, (double) (stop - from));
      from = stop;
    }
}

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

static inline gboolean
should_stop (const Binner *self, guint32 row)
{
  return (row & CANCEL_CHECK_MASK) == 0 && g_cancellable_is_cancelled (self->cancellable);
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

  if (self->timeline->has_marks && time < self->end &&
      ps_timeline_is_mark (&profile->events[event]))
    for (guint i = 0; i < targets.n; i++)
      {
        PsBin *bin = &targets.rows[i][(time - self->start) / self->step];

        bin->marks++;
        bin->mark_event = event;
      }

  /* Off-CPU samples are drawn as the waits that they stand for. */
  if (!has_cost || (selection->event != PS_NONE && selection->event != event) ||
      ps_attr_is_off_cpu (profile->events[event].attr))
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
  const guint8 *series; /* for each of the profile's paths, what classify() makes of it */
  GArray *left[N_SLICES];
} Slices;

typedef struct
{
  guint64 costs[PS_SERIES_FUNCTION + 1]; /* by the last series that they are in */
  gboolean used;
} Sum;

/* Returns how many of @sums it has used, and lists those in @used. */
static guint
sum_bin (const Slices *slices, guint64 from, guint64 to, Sum *sums, guint32 *used, GArray *left)
{
  const PsSelection selection = *slices->binner->selection;
  const PsSamples samples = *selection.samples;
  const guint8 *series = slices->series;
  gboolean spread = selection.unit == PS_UNIT_NANOSECONDS, by_cpu = slices->by_cpu;
  gboolean has_marks = slices->binner->timeline->has_marks;
  guint32 end = ps_samples_find_time (selection.samples, to);
  guint n_used = 0;
  /* From this row on, a cost within the margin cannot reach out of the bin, whatever its time. */
  guint64 margin = (to - from) / 16;
  guint32 inner_row = ps_samples_find_time (selection.samples, from + margin);

  for (guint32 row = ps_samples_find_time (selection.samples, from); row < end; row++)
    {
      guint64 cost = selection.unit == PS_UNIT_SAMPLES ? 1 : selection.periods[row];
      guint32 id = by_cpu ? (guint16) samples.cpu[row] : samples.thread[row];
      gsize kept;

      /* The limit on the cost keeps the sums from wrapping. */
      if (G_UNLIKELY (
              samples.event[row] != selection.event || cost > G_MAXUINT32 ||
              (spread && (row < inner_row || cost > margin) && samples.time[row] - from < cost)))
        {
          if (samples.event[row] == selection.event || has_marks)
            g_array_append_vals (left, &(guint32){ row }, 1);
          continue;
        }

      if (G_UNLIKELY (!sums[id].used))
        {
          sums[id].used = TRUE;
          used[n_used++] = id;
        }

      kept = (row >= selection.first_row && row < selection.end_row) &
             (selection.thread_kept == NULL || selection.thread_kept[samples.thread[row]]) &
             (selection.cpu_kept == NULL || selection.cpu_kept[(guint16) samples.cpu[row]]);
      sums[id].costs[kept * series[samples.path[row]]] += cost;
    }
  return n_used;
}

static void
sum_slice (guint index, guint worker, gpointer data)
{
  Slices *slices = data;
  const Binner *self = slices->binner;
  guint64 n_bins = self->result->binning.n_bins;
  guint32 n_ids = slices->by_cpu ? N_CPU_SLOTS : self->timeline->profile->n_threads;
  g_autofree Sum *sums = g_new0 (Sum, n_ids);
  g_autofree guint32 *used = g_new (guint32, n_ids);

  slices->left[index] = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint64 bin = n_bins * index / N_SLICES;
       bin < n_bins * (index + 1) / N_SLICES && !g_cancellable_is_cancelled (self->cancellable);
       bin++)
    {
      guint64 from = self->start + bin * self->step;
      guint n = sum_bin (slices, from, from + self->step, sums, used, slices->left[index]);

      for (const guint32 *id = used; id < used + n; id++)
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

  for (guint32 i = 0; i < timeline->n_tracks; i++)
    *(i < timeline->first_cpu ? &by_thread : &slices.by_cpu) |= self->result->tracks[i] != NULL;

  if (by_thread == slices.by_cpu || selection->event == PS_NONE || self->end == G_MAXUINT64 ||
      ps_timeline_is_mark (&profile->events[selection->event]) ||
      ps_attr_is_off_cpu (profile->events[selection->event].attr))
    return FALSE;

  slices.series = series = g_new (guint8, profile->paths.n);
  for (guint32 i = 0; i < profile->paths.n; i++)
    series[i] = selection->path_map[i] == PS_NONE ? PS_SERIES_RUNNING
                : self->has_function != NULL && self->has_function[selection->path_map[i]]
                    ? PS_SERIES_FUNCTION
                    : PS_SERIES_KEPT;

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
  guint64 reach =
      spread ? add_saturating (self->end, G_USEC_PER_SEC * G_GUINT64_CONSTANT (1000)) : self->end;
  guint32 end = ps_samples_find_time (samples, reach);

  if (!has_cost && !self->timeline->has_marks)
    return;

  for (guint32 row = ps_samples_find_time (samples, bin_in_slices (self) ? self->end : self->start);
       row < end && !should_stop (self, row); row++)
    bin_sample (self, row);
}

/* A wait that began long before the first bin may still last, so this starts at the first row. */
static void
bin_wall_clock (const Binner *self)
{
  const PsProfile *profile = self->timeline->profile;
  const PsSamples *wall = &profile->wall_clock;
  gboolean has_cost = self->selection->samples == wall;

  for (guint32 row = ps_samples_find_time (wall, 1);
       row < wall->n && wall->time[row] < self->end && !should_stop (self, row); row++)
    {
      guint64 from = wall->time[row], to = add_saturating (from, wall->period[row]);
      guint32 track = self->timeline->thread_tracks[wall->thread[row]];
      Targets targets;
      PsSeries series;

      if (to <= self->start)
        continue;

      if (is_wait (profile, row, &series))
        {
          /* Only a thread waits: its CPU and its process go on with other work. */
          targets = (Targets){ { self->result->tracks[track] }, 1 };
          if (targets.rows[0] == NULL)
            continue;

          add_span (self, &targets, from, to, series, series);
          if (has_cost && classify (self, row) == PS_SERIES_FUNCTION)
            add_span (self, &targets, from, to, PS_SERIES_FUNCTION_WAITING,
                      PS_SERIES_FUNCTION_WAITING);
        }
      else if (has_cost)
        {
          targets = find_targets (self, track, wall->cpu[row]);
          if (targets.n > 0)
            add_span (self, &targets, from, to, PS_SERIES_RUNNING, classify (self, row));
        }
    }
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
  g_autoptr (PsBins) self = g_new0 (PsBins, 1);
  g_autofree guint8 *has_function =
      binning.function != PS_NONE ? ps_selection_mark_function (selection, binning.function) : NULL;
  Binner binner = { self,         timeline,      selection, cancellable,
                    has_function, binning.start, 0,         binning.step };
  guint64 length;

  if (!g_uint64_checked_mul (&length, binning.step, binning.n_bins))
    length = G_MAXUINT64;
  binner.end = add_saturating (binning.start, length);

  self->binning = binning;
  self->unit = selection->unit;
  self->losses = g_new0 (PsBin, binning.n_bins);
  self->n_tracks = timeline->n_tracks;
  self->tracks = g_new0 (PsBin *, timeline->n_tracks);
  for (guint i = 0; i < n_tracks; i++)
    if (self->tracks[tracks[i]] == NULL)
      self->tracks[tracks[i]] = g_new0 (PsBin, binning.n_bins);

  bin_samples (&binner);
  bin_wall_clock (&binner);
  bin_losses (&binner);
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
