#include "ps-timeline-private.h"

#include "ps-sort.h"

/* A thread under all its names. */
typedef struct
{
  const PsThread *thread;
  guint64 samples, process_samples;
  guint64 cost, process_cost; /* of the main event */
  guint32 id, n_siblings;
} Task;

static int
compare_tasks (gconstpointer a, gconstpointer b)
{
  const Task *x = a, *y = b;

  if (x->process_cost != y->process_cost)
    return PS_COMPARE (y->process_cost, x->process_cost);
  if (x->thread->pid != y->thread->pid)
    return PS_COMPARE (x->thread->pid, y->thread->pid);
  if (x->cost != y->cost)
    return PS_COMPARE (y->cost, x->cost);
  return PS_COMPARE (x->thread->tid, y->thread->tid);
}

/* Time on a CPU, else cycles, else whatever comes first. */
static guint32
find_main_event (const PsProfile *profile)
{
  guint32 best = PS_NONE;
  int best_rank = 0;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEventKind kind = profile->events[i].kind;
      int rank = kind == PS_EVENT_KIND_CPU_TIME  ? 4
                 : kind == PS_EVENT_KIND_CYCLES  ? 3
                 : kind != PS_EVENT_KIND_OFF_CPU ? 2
                                                 : 1;

      if (profile->events[i].total.samples > 0 && rank > best_rank)
        {
          best = i;
          best_rank = rank;
        }
    }

  return best;
}

/* For each of the profile's threads: its samples of all events, and its cost of the main one. */
static PsCost *
sum_threads (const PsTimeline *self)
{
  const PsProfile *profile = self->profile;
  const PsSamples samples = profile->samples;
  const PsEvent *chosen = samples.n > 0 ? &profile->events[self->main_event] : NULL;
  PsCost *sums = g_new0 (PsCost, profile->n_threads);

  for (guint32 row = 0; row < samples.n; row++)
    {
      const PsEvent *event = &profile->events[samples.event[row]];

      sums[samples.thread[row]].samples++;
      if (event == chosen || (event->core != NULL && event->whole == chosen->whole))
        sums[samples.thread[row]].period +=
            chosen->unit == PS_UNIT_SAMPLES ? 1 : samples.period[row];
    }

  return sums;
}

/* In the order of their tracks. @task_of gets the `id` for each of the profile's threads. */
static GArray *
list_tasks (const PsTimeline *self, guint32 *task_of)
{
  const PsProfile *profile = self->profile;
  GArray *tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  g_autofree PsCost *sums = sum_threads (self);
  g_autofree guint8 *waits = g_new0 (guint8, profile->n_threads);
  g_autofree Task *processes = g_new0 (Task, profile->n_threads);
  g_auto (PsIdMap) task_ids = { 0 };
  g_auto (PsIdMap) process_ids = { 0 };

  for (guint32 row = 0; row < profile->wall_clock.n; row++)
    waits[profile->wall_clock.thread[row]] = TRUE;

  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];
      Task fresh = { .id = tasks->len };
      Task *process;

      task_of[i] = PS_NONE;
      if (sums[i].samples == 0 && !waits[i])
        continue;

      process = &processes[ps_id_map_intern (&process_ids, (guint32) thread->pid, i)];
      task_of[i] = ps_id_map_intern (&task_ids, ps_pair (thread->pid, thread->tid), fresh.id);
      if (task_of[i] == fresh.id)
        {
          g_array_append_val (tasks, fresh);
          process->n_siblings++;
        }

      g_array_index (tasks, Task, task_of[i]).thread = thread;
      g_array_index (tasks, Task, task_of[i]).samples += sums[i].samples;
      g_array_index (tasks, Task, task_of[i]).cost += sums[i].period;
      process->samples += sums[i].samples;
      process->cost += sums[i].period;
    }

  for (guint i = 0; i < tasks->len; i++)
    {
      Task *task = &g_array_index (tasks, Task, i);
      const Task *process = &processes[ps_id_map_get (&process_ids, (guint32) task->thread->pid)];

      task->process_samples = process->samples;
      task->process_cost = process->cost;
      task->n_siblings = process->n_siblings;
    }

  g_array_sort (tasks, compare_tasks);
  return tasks;
}

static void
add_thread_tracks (PsTimeline *self, GArray *tracks)
{
  g_autoptr (GArray) tasks = list_tasks (self, self->thread_tracks);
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
  g_autofree guint64 *counts = g_new0 (guint64, PS_N_CPU_SLOTS);

  for (guint32 row = 0; row < samples->n; row++)
    counts[(guint16) samples->cpu[row]]++;

  for (gint32 cpu = 0; cpu < PS_N_CPU_SLOTS; cpu++)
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

guint64
ps_timeline_find_origin (const PsProfile *profile)
{
  /* Events with no time field have a time of zero, long before the others. */
  guint32 first = ps_samples_find_time (&profile->samples, 1);

  return first < profile->samples.n ? MIN (profile->samples.time[first], G_MAXUINT64 - 1) : 0;
}

void
ps_timeline_find_extent (const PsProfile *profile, guint64 *start, guint64 *end)
{
  const PsSamples *samples = &profile->samples, *wall = &profile->wall_clock;

  *start = ps_timeline_find_origin (profile);
  *end = samples->n > 0 ? samples->time[samples->n - 1] : 0;

  for (guint32 row = ps_samples_find_time (wall, 1); row < wall->n; row++)
    *end = MAX (*end, ps_add_saturating (wall->time[row], wall->period[row]));
  *end = MAX (*end, *start + 1);
}

static gboolean
is_same_row (const PsProfile *profile, const PsSamples *a, guint32 i, const PsSamples *b, guint32 k)
{
  if (a->position[i] != b->position[k] || a->thread[i] != b->thread[k])
    return FALSE;
  if (a == &profile->samples || b == &profile->samples)
    return a->event[i] == b->event[k] &&
           (a->position[i] != 0 || (a->time[i] == b->time[k] && a->stack[i] == b->stack[k]));

  /* A path may have only a part of a wait. */
  return a->stack[i] == b->stack[k] && a->time[i] <= ps_add_saturating (b->time[k], b->period[k]) &&
         b->time[k] <= ps_add_saturating (a->time[i], a->period[i]);
}

guint32
ps_timeline_match_row (const PsProfile *profile,
                       const PsSamples *from,
                       guint32 row,
                       const PsSamples *to)
{
  guint32 middle = ps_samples_find_time (to, from->time[row]);
  guint64 reach = MAX (middle, to->n - middle);

  /* A wait starts a little after its sample, or long before. */
  for (guint64 step = 0; step < reach; step++)
    if (middle + step < to->n && is_same_row (profile, from, row, to, middle + step))
      return middle + step;
    else if (step < middle && is_same_row (profile, from, row, to, middle - step - 1))
      return middle - step - 1;

  return PS_NONE;
}

gboolean
ps_timeline_suits (const PsProfile *profile)
{
  return profile->samples.n > 0 &&
         profile->samples.time[profile->samples.n - 1] > profile->samples.time[0];
}

const char *
ps_timeline_get_function_name (const PsTimeline *self, guint32 function)
{
  return self->profile->functions[function].name;
}

const char *
ps_timeline_get_event_name (const PsTimeline *self, guint32 event)
{
  return self->profile->events[event].name;
}

PsUnit
ps_timeline_get_event_unit (const PsTimeline *self, guint32 event)
{
  return self->profile->events[event].unit;
}

const PsTask *
ps_timeline_get_task (const PsTimeline *self, guint32 task)
{
  return &self->profile->tasks[task];
}

guint32
ps_timeline_get_task_track (const PsTimeline *self, guint32 task)
{
  guint32 thread = task != PS_NONE ? self->profile->tasks[task].thread : PS_NONE;

  return thread != PS_NONE ? self->thread_tracks[thread] : PS_NONE;
}

static inline void
add_life (PsTrack *track, guint64 first, guint64 last)
{
  track->first = MIN (track->first, first);
  track->last = MAX (track->last, last);
}

/* A thread goes by the last of its names. */
static void
find_lives (PsTimeline *self)
{
  const PsSamples *tables[] = { &self->profile->samples, &self->profile->wall_clock };
  g_autofree guint64 *named = g_new0 (guint64, self->first_cpu); /* when each had its name */

  for (guint32 i = 0; i < self->first_cpu; i++)
    self->tracks[i].first = G_MAXUINT64;

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    for (guint32 row = ps_samples_find_time (tables[i], 1); row < tables[i]->n; row++)
      {
        PsTimeRange time = ps_timeline_get_item_time (self, (PsTimelineItem){ tables[i], row });
        guint32 track = self->thread_tracks[tables[i]->thread[row]];

        add_life (&self->tracks[track], time.start, time.end);
        if (tables[i]->time[row] >= named[track])
          {
            named[track] = tables[i]->time[row];
            self->tracks[track].name = self->profile->threads[tables[i]->thread[row]].comm;
          }
      }

  for (PsTrack *track = self->tracks; track < self->tracks + self->first_cpu; track++)
    {
      /* A thread whose samples have no times may have lived at any. */
      if (track->kind == PS_TRACK_THREAD && track->first > track->last)
        add_life (track, self->start, self->end);
      if (track->process != PS_NONE)
        add_life (&self->tracks[track->process], track->first, track->last);
    }
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer data)
{
  const PsTrack *tracks = data;
  const PsTrack *x = &tracks[*(const guint32 *) a], *y = &tracks[*(const guint32 *) b];
  const PsTrack *x_head = x->process != PS_NONE ? &tracks[x->process] : x;
  const PsTrack *y_head = y->process != PS_NONE ? &tracks[y->process] : y;

  if (x_head == y_head)
    return PS_COMPARE (x->first, y->first);
  return x_head->first != y_head->first ? PS_COMPARE (x_head->first, y_head->first)
                                        : PS_COMPARE (x_head, y_head);
}

static PsMarks
get_mark_kind (const PsEvent *event)
{
  if (event->kind != PS_EVENT_KIND_TRACEPOINT && event->kind != PS_EVENT_KIND_BPF_OUTPUT)
    return 0;
  /* Calls of futex are recorded to name the locks, and are as many as the switches. */
  return g_str_has_prefix (event->name, "sched:") ||
                 g_pattern_match_simple ("syscalls:sys_*_futex*", event->name)
             ? PS_MARKS_SCHEDULER
             : PS_MARKS_OTHER;
}

PsTimeline *
ps_timeline_new (PsProfile *profile)
{
  PsTimeline *self = g_atomic_rc_box_new0 (PsTimeline);
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (PsTrack));

  self->profile = ps_profile_ref (profile);
  self->thread_tracks = g_new (guint32, profile->n_threads);
  self->cpu_tracks = g_new (guint32, PS_N_CPU_SLOTS);
  self->has_waits = profile->wall_clock.n > 0;
  self->has_throttled = profile->n_losses > 0 && profile->totals.throttles > 0;
  self->has_lost =
      profile->n_losses > 0 && profile->totals.lost_samples + profile->totals.lost_events > 0;
  self->main_event = find_main_event (profile);

  self->mark_kinds = g_new0 (guint8, profile->n_events);
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0)
      {
        self->mark_kinds[i] = get_mark_kind (&profile->events[i]);
        self->marks |= self->mark_kinds[i];
        self->has_clock |= ps_event_measures_running (&profile->events[i]);
      }

  ps_timeline_find_extent (profile, &self->start, &self->end);
  add_thread_tracks (self, tracks);
  self->first_cpu = tracks->len;
  add_cpu_tracks (self, tracks);
  self->all = tracks->len;
  g_array_append_vals (tracks,
                       &(PsTrack){ PS_TRACK_ALL, NULL, -1, -1, PS_NONE, 0, profile->samples.n }, 1);
  self->plots = ps_plots_new (profile, tracks);
  self->n_tracks = tracks->len;
  self->tracks = (PsTrack *) g_array_free (tracks, FALSE);
  self->runs = ps_timeline_find_runs (self);
  ps_timeline_index_waits (self);
  find_lives (self);
  self->spans = ps_timeline_find_spans (profile);

  self->by_start = g_new (guint32, self->first_cpu);
  for (guint32 i = 0; i < self->first_cpu; i++)
    self->by_start[i] = i;
  ps_sort (self->by_start, self->first_cpu, sizeof (guint32), compare_starts, self->tracks);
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

  g_clear_pointer (&self->runs, g_array_unref);
  g_clear_pointer (&self->spans, ps_spans_unref);
  ps_plots_free (self->plots);
  g_free (self->tracks);
  g_free (self->by_start);
  g_free (self->waits);
  g_free (self->first_wait);
  g_free (self->mark_kinds);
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
