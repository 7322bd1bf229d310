/* Walks back in time from a task's end. At a wait that a recorded thread ended, the walk moves to
 * that thread, and at a thread's start to its creator. Time only ever falls, so no recording can
 * make it go round.
 *
 * A wait for a lock is a detour: it follows one holder after the other, each for as long as it is
 * known to have held the lock, and comes back to the waiter at the moment when that began to wait.
 */

#include "ps-critical-path-private.h"

/* More moves than this at one instant are a cycle. */
#define MAX_STILL_MOVES 16

/* A thread that runs for less than this part of its life is dormant. */
#define DORMANT_SHARE 100

typedef struct
{
  guint32 wait;    /* that is being accounted for */
  guint32 release; /* the wait that the holder, who is being followed, went on to end */
  guint32 next;    /* takes the place of `release` at `floor`; or PS_NONE */
  guint64 floor, outer_floor;
} Detour;

typedef struct
{
  const PsProfile *profile;
  const PsCauses *causes;
  guint64 start, end, time;
  guint32 task;
  guint n_still;
  GArray *segments, *detours;
} Walk;

static Detour *
get_detour (const Walk *self)
{
  return self->detours->len > 0 ? &g_array_index (self->detours, Detour, self->detours->len - 1)
                                : NULL;
}

static guint64
get_floor (const Walk *self)
{
  return self->detours->len > 0 ? get_detour (self)->floor : self->start;
}

static void
go_back (Walk *self, guint64 time, PsSegmentKind kind, guint32 wait)
{
  const Detour *detour = get_detour (self);
  PsSegment segment = { MAX (time, get_floor (self)),
                        MIN (self->time, self->end),
                        self->task,
                        wait,
                        detour != NULL ? detour->wait : PS_NONE,
                        kind };

  if (segment.start < segment.end)
    g_array_append_val (self->segments, segment);
  if (segment.start < self->time)
    {
      self->time = segment.start;
      self->n_still = 0;
    }
}

static void
follow_holder (Walk *self, Detour *detour, guint32 release)
{
  const PsWait *waits = self->profile->waits;
  guint32 previous = self->causes->previous[release];
  guint64 start = waits[detour->wait].start;

  detour->release = release;
  detour->next = previous != PS_NONE && waits[previous].woken > start ? previous : PS_NONE;
  detour->floor =
      MAX (detour->outer_floor, detour->next != PS_NONE ? waits[previous].woken : start);
  self->task = waits[release].waker;
}

/* When a lock goes from hand to hand, the waiter would have gained nothing by coming sooner. Then
 * the path stays with the holders. */
static void
reach_floor (Walk *self, Detour *detour)
{
  const PsWait *waits = self->profile->waits;
  guint32 hand_over;

  if (self->time > detour->outer_floor && detour->next != PS_NONE)
    follow_holder (self, detour, detour->next);
  else if (self->time > detour->outer_floor && self->task == waits[detour->release].waker &&
           (hand_over = ps_causes_find_hand_over (self->causes, detour->release, self->time)) !=
               PS_NONE)
    {
      detour->wait = detour->next = hand_over;
      detour->floor = MAX (detour->outer_floor, waits[hand_over].woken);
    }
  else
    {
      self->task = waits[detour->wait].task;
      g_array_set_size (self->detours, self->detours->len - 1);
    }
}

static void
cross_wait (Walk *self, guint32 index)
{
  const PsWait *wait = &self->profile->waits[index];
  Detour detour = { index, .outer_floor = get_floor (self) };

  go_back (self, wait->ended == PS_ENDED_LOST ? wait->start : wait->woken,
           wait->ended == PS_ENDED_LOST ? PS_SEGMENT_GAP : PS_SEGMENT_READY, index);
  if (self->time <= detour.outer_floor)
    return;

  if (wait->waker == PS_NONE)
    go_back (self, wait->start, PS_SEGMENT_BLOCKED, index);
  else if (++self->n_still > MAX_STILL_MOVES)
    go_back (self, wait->start, PS_SEGMENT_GAP, index);
  else if (wait->reason != PS_WAIT_LOCK)
    self->task = wait->waker;
  else if (wait->start < wait->woken)
    {
      g_array_append_val (self->detours, detour);
      follow_holder (self, get_detour (self), index);
    }
}

static void
step (Walk *self)
{
  const PsTask *task = &self->profile->tasks[self->task];
  guint32 wait = ps_profile_find_wait (self->profile, self->task, self->time - 1);

  if (wait != PS_NONE && self->profile->waits[wait].end >= self->time)
    cross_wait (self, wait);
  else if (wait != PS_NONE)
    go_back (self, self->profile->waits[wait].end, PS_SEGMENT_RUNNING, PS_NONE);
  else if (self->time > task->known)
    go_back (self, task->known, PS_SEGMENT_RUNNING, PS_NONE);
  else if (self->time > task->start)
    go_back (self, task->start, PS_SEGMENT_GAP, PS_NONE);
  else if (task->parent != PS_NONE && ++self->n_still <= MAX_STILL_MOVES)
    self->task = task->parent;
  else
    go_back (self, 0, PS_SEGMENT_GAP, PS_NONE);
}

static void
walk (PsCriticalPath *self, const PsCauses *causes)
{
  const PsProfile *profile = causes->profile;
  g_autoptr (GArray) segments = g_array_new (FALSE, FALSE, sizeof (PsSegment));
  g_autoptr (GArray) detours = g_array_new (FALSE, FALSE, sizeof (Detour));
  Walk walk = {
    profile, causes, self->start, self->end, self->end, self->task, 0, segments, detours
  };
  guint32 last = ps_profile_find_wait (profile, self->task, self->end - 1);

  /* Only the end of a wait tells what it was for. */
  if (last != PS_NONE)
    walk.time = MAX (walk.time, profile->waits[last].woken);

  while (walk.time > walk.start)
    if (walk.time <= get_floor (&walk))
      reach_floor (&walk, get_detour (&walk));
    else
      step (&walk);

  self->n_segments = segments->len;
  self->segments = g_new (PsSegment, segments->len);
  for (guint32 i = 0; i < segments->len; i++)
    {
      PsSegment segment = self->segments[i] =
          g_array_index (segments, PsSegment, segments->len - 1 - i);

      self->gap += segment.kind == PS_SEGMENT_GAP ? segment.end - segment.start : 0;
    }
}

static PsCriticalPath *
path_new (const PsCauses *causes, guint32 task, guint64 start, guint64 end)
{
  const PsTask *it = &causes->profile->tasks[task];
  PsCriticalPath *self = g_atomic_rc_box_new0 (PsCriticalPath);

  ps_profile_get_span (causes->profile, &self->start, &self->end);
  self->task = task;
  self->start = MAX (self->start, MAX (start, it->start));
  self->end = MAX (self->start, MIN (self->end, MIN (end, it->end)));
  if (self->start < self->end)
    walk (self, causes);
  return self;
}

PsCriticalPath *
ps_critical_path_new (const PsProfile *profile, guint32 task, guint64 start, guint64 end)
{
  g_auto (PsCauses) causes = { 0 };
  PsCriticalPath *self;

  ps_causes_init (&causes, profile);
  self = path_new (&causes, task, start, end);
  ps_critical_path_fill_rows (self, &causes);
  return self;
}

PsCriticalPath *
ps_critical_path_ref (PsCriticalPath *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
path_clear (gpointer data)
{
  PsCriticalPath *self = data;

  g_free (self->segments);
  ps_samples_clear (&self->rows);
}

void
ps_critical_path_unref (PsCriticalPath *self)
{
  g_atomic_rc_box_release_full (self, path_clear);
}

gboolean
ps_critical_path_is_known (const PsProfile *profile)
{
  /* Where nobody waited, there is no wake-up to miss. */
  return profile->n_waits > 0
             ? profile->has_wake_ups
             : profile->n_switches > 0 && profile->n_tasks > 0 && profile->wall_clock.n > 0;
}

/* The time that @task is known to have been on a CPU, and its @life within the recording. */
static guint64
get_running_time (const PsProfile *profile, const PsTask *task, guint64 *life)
{
  guint64 start, end, time;

  ps_profile_get_span (profile, &start, &end);
  end = MIN (end, task->end);
  *life = end - MIN (end, MAX (start, task->start));
  time = end - MIN (end, task->known);

  for (guint32 i = task->first_wait; i < task->first_wait + task->n_waits; i++)
    time -= MIN (time, profile->waits[i].end - profile->waits[i].start);
  return time;
}

guint32
ps_critical_path_default_task (const PsProfile *profile)
{
  guint32 busiest = PS_NONE;
  guint64 most = 0, life;

  if (profile->n_tasks > 0 && profile->main_task != PS_NONE)
    return profile->main_task;

  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      guint64 time = get_running_time (profile, &profile->tasks[i], &life);

      if (busiest == PS_NONE || time > most)
        {
          busiest = i;
          most = time;
        }
    }

  return busiest;
}

static gboolean
awaits_work (const PsWait *wait)
{
  return wait->reason == PS_WAIT_CONDITION || wait->reason == PS_WAIT_POLL;
}

/* For each stack, whether several threads await work there. */
static guint8 *
mark_pools (const PsProfile *profile)
{
  g_autofree guint32 *last_tasks = g_new0 (guint32, profile->stacks.n);
  guint8 *pools = g_new0 (guint8, profile->stacks.n);

  for (const PsWait *wait = profile->waits; wait < profile->waits + profile->n_waits; wait++)
    if (wait->blocked_row != PS_NONE && awaits_work (wait))
      {
        guint32 stack = profile->wall_clock.stack[wait->blocked_row];

        pools[stack] |= last_tasks[stack] != 0 && last_tasks[stack] != wait->task + 1;
        last_tasks[stack] = wait->task + 1;
      }

  return pools;
}

/* In a recording of the whole system, most threads have nothing to do with the command. @kin has,
 * for each task, zero until it is known, and then one more than the answer. */
static gboolean
is_stranger (const PsProfile *profile, guint8 *kin, guint32 task)
{
  const PsTask *tasks = profile->tasks;
  guint32 top = task;
  guint8 answer;

  if (profile->main_task == PS_NONE)
    return TRUE;

  while (kin[top] == 0 && tasks[top].parent != PS_NONE &&
         tasks[top].pid != tasks[profile->main_task].pid)
    top = tasks[top].parent;

  answer = kin[top] != 0 ? kin[top] : 1 + (tasks[top].pid != tasks[profile->main_task].pid);
  for (; task != top; task = tasks[task].parent)
    kin[task] = answer;
  return answer - 1;
}

static void
clear_those_on_path (const PsProfile *profile, guint8 *idle)
{
  g_auto (PsCauses) causes = { 0 };
  g_autoptr (PsCriticalPath) path = NULL;

  ps_causes_init (&causes, profile);
  path = path_new (&causes, profile->main_task, 0, G_MAXUINT64);
  for (guint32 i = 0; i < path->n_segments; i++)
    if (path->segments[i].kind == PS_SEGMENT_BLOCKED)
      idle[path->segments[i].wait] = FALSE;
}

gboolean
ps_task_is_servant (const PsProfile *profile, const PsTask *task)
{
  const char *process = task->thread != PS_NONE ? profile->threads[task->thread].process : NULL;

  return ps_task_is_kernel_thread (profile, task) ||
         g_strv_contains ((const char *const[]){ "perf", "perfscope", "perfscope-cli", NULL },
                          process != NULL ? process : task->comm);
}

guint8 *
ps_mark_idle_waits (const PsProfile *profile)
{
  g_autofree guint8 *pools = mark_pools (profile);
  g_autofree guint8 *kin = g_new0 (guint8, profile->n_tasks);
  guint8 *idle = g_new0 (guint8, profile->n_waits + 1), any = FALSE;

  for (guint32 k = 0; k < profile->n_tasks; k++)
    {
      const PsTask *task = &profile->tasks[k];
      guint64 life, running = get_running_time (profile, task, &life);
      gboolean stranger = is_stranger (profile, kin, k);
      gboolean dormant =
          running < life / DORMANT_SHARE || (stranger && ps_task_is_servant (profile, task));

      for (guint32 i = task->first_wait;
           k != profile->main_task && i < task->first_wait + task->n_waits; i++)
        {
          const PsWait *wait = &profile->waits[i];

          if (wait->blocked_row == PS_NONE || wait->ended == PS_ENDED_LOST)
            continue;

          any |= idle[i] = awaits_work (wait)
                               ? dormant || pools[profile->wall_clock.stack[wait->blocked_row]]
                               : dormant && stranger && wait->reason != PS_WAIT_LOCK &&
                                     wait->reason != PS_WAIT_DISK;
        }
    }

  if (any && profile->main_task != PS_NONE)
    clear_those_on_path (profile, idle);
  return idle;
}
