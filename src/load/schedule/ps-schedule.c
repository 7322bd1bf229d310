/* Follows every task through the switches, samples, exits and losses, in time order.
 *
 * A wait runs from a thread's switch out to its switch in, and has the stack of the sample that was
 * taken as it left. A recording of one process with sched_switch alone does not see its threads
 * come back. There a wait ends at the thread's next sign of life. */

#include "config.h"

#include "ps-schedule-private.h"

#include <glib/gi18n.h>

#include "ps-sort.h"

#define SECOND 1000000000

/* A running task that is silent for this many periods around a loss may not have been running. */
#define SILENT_PERIODS 4
#define SILENT_NS_WITH_NO_CLOCK 1000000

typedef enum
{
  ROLE_NONE,
  ROLE_RUNNING,
  ROLE_SWITCHING,
  ROLE_WAITED, /* `perf record --off-cpu` */
} Role;

typedef struct
{
  PsFollower base;
  guint8 *roles; /* for each event */
  PsIdMap tasks; /* the current one of each tid */
  PsPayloadTids tids;
  gboolean has_switch_records, has_waking, samples_running;
  gboolean has_strangers; /* threads ran that were not recorded */
  guint64 start, end, silence;
  PsKeyed *exits;
  guint32 n_exits, next_exit, next_switch, next_loss;
} Replay;

/* A clock measures running time. Failing one, so do cycles that are sampled at a frequency. */
static const PsEvent *
find_clock (const PsProfile *profile)
{
  const PsEvent *cycles = NULL;

  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    if (event->total.samples > 0 && event->kind == PS_EVENT_KIND_CPU_TIME)
      return event;
    else if (event->total.samples > 0 && ps_event_measures_running (event) && cycles == NULL)
      cycles = event;

  return cycles;
}

static guint64
get_running_time (const PsEvent *event, guint64 period)
{
  if (event->unit == PS_UNIT_NANOSECONDS || event->frequency == 0)
    return period;
  return SECOND / (event->frequency * (event->counted > 0 ? (double) event->counted : 1));
}

static void
assign_roles (Replay *self)
{
  const PsSchedule *schedule = self->base.schedule;
  PsProfile *profile = self->base.profile;
  const PsEvent *clock = find_clock (profile);

  for (guint32 i = 0; i < schedule->n_notes; i++)
    if (schedule->notes[i].kind == PS_NOTE_SWITCH)
      self->roles[profile->samples.event[schedule->notes[i].row]] = ROLE_SWITCHING;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];

      if (event->total.samples == 0)
        continue;

      if (event->kind == PS_EVENT_KIND_OFF_CPU)
        self->roles[i] = ROLE_WAITED;
      else if (schedule->switching != NULL && schedule->switching[i])
        self->roles[i] = ROLE_SWITCHING;
      else if (event == clock ||
               (clock != NULL && event->whole == clock->whole && event->frequency > 0))
        self->roles[i] = ROLE_RUNNING;

      /* At a frequency the kernel raises the period once switches come fast enough. */
      event->skips_switches = self->roles[i] == ROLE_SWITCHING && event->most_period > 1 &&
                              (event->frequency > 0 || event->period > 1);
      self->base.samples_waits |= self->roles[i] == ROLE_WAITED;
    }

  self->samples_running = clock != NULL;
  self->silence =
      clock != NULL
          ? SILENT_PERIODS * get_running_time (clock, clock->total.period / clock->total.samples)
          : SILENT_NS_WITH_NO_CLOCK;
}

/* The idle task's time is nobody's, so it has none. */
static guint32
find_task (Replay *self, gint32 tid, guint64 time)
{
  const PsProfile *profile = self->base.profile;
  guint32 task = ps_id_map_get (&self->tasks, (guint32) tid);

  while (task != PS_NONE && task + 1 < profile->n_tasks && profile->tasks[task + 1].tid == tid &&
         profile->tasks[task + 1].start <= time)
    ps_id_map_set (&self->tasks, (guint32) tid, ++task);
  return task;
}

static void
begin_wait (Replay *self, guint32 task, guint64 time, gboolean preempted, gint16 cpu)
{
  PsTaskState *state = &self->base.states[task];

  state->waits = TRUE;
  state->preempted = preempted;
  state->since = MAX (time, state->seen);
  state->cpu = cpu;
  self->base.profile->tasks[task].known = MIN (self->base.profile->tasks[task].known, time);
}

/* With nothing sampled while it ran, all that is known of that time is its length. */
static void
end_run (Replay *self, guint32 task, guint64 time)
{
  PsTaskState *state = &self->base.states[task];

  if (!state->waits && state->since != 0 && time > state->since && !self->samples_running)
    ps_follower_add_row (&self->base,
                         (PsClockRow){ state->since, time - state->since,
                                       .thread = ps_follower_get_thread (&self->base, task),
                                       .cpu = state->cpu },
                         PS_FUNCTION_UNKNOWN);
}

static void
add_gap (Replay *self, guint32 task, guint64 time)
{
  PsTaskState *state = &self->base.states[task];

  end_run (self, task, state->seen);
  ps_follower_add_gap (&self->base, task, state->seen, time);
  state->since = time;
}

/* @task is on a CPU at @time. If it seemed to be waiting, it has run since @back at the latest. */
static void
see_running (Replay *self, guint32 task, guint64 time, guint64 back)
{
  PsTask *it = &self->base.profile->tasks[task];
  PsTaskState *state = &self->base.states[task];

  /* A sample can fall between the switch's record and the switch itself. */
  if (state->waits && self->base.last_loss > state->since)
    ps_follower_end_wait (&self->base, task, time, PS_ENDED_LOST);
  else if (state->waits && !self->has_switch_records)
    ps_follower_end_wait (&self->base, task, MAX (back, state->wake_up.time), PS_ENDED_UNKNOWN);
  else if (!state->waits && state->seen != 0 && self->base.last_loss > state->seen &&
           time > state->seen + self->silence)
    add_gap (self, task, time);

  if (it->known == G_MAXUINT64)
    it->known = MIN (MAX (it->start, self->start), time);
  if (!state->waits)
    state->seen = MAX (state->seen, time);
}

static void
see_switch (Replay *self, const PsSwitch *event)
{
  guint32 task = find_task (self, event->tid, event->time);
  PsTaskState *state;
  PsTask *it;

  if (task == PS_NONE)
    return;

  state = &self->base.states[task];
  it = &self->base.profile->tasks[task];

  if (event->out)
    {
      guint32 switch_row = state->switch_row;

      see_running (self, task, event->time, event->time);
      ps_follower_end_wait (&self->base, task, event->time, PS_ENDED_LOST);
      end_run (self, task, event->time);
      if (switch_row != PS_NONE && self->base.profile->samples.time[switch_row] >= event->time)
        state->switch_row = switch_row;
      state->since = 0;
      if (!(state->switch_flags & PS_NOTE_DEAD))
        begin_wait (self, task, event->time, event->preempted, event->cpu);
      return;
    }

  /* A new thread waits for its first turn. */
  if (it->known == G_MAXUINT64 && it->start > 0 && it->start <= event->time)
    begin_wait (self, task, MAX (it->start, self->start), TRUE, event->cpu);

  if (state->waits)
    ps_follower_end_wait (&self->base, task, event->time, PS_ENDED_UNKNOWN);
  else if (state->seen != 0 && self->base.last_loss > state->seen && event->time > state->seen)
    add_gap (self, task, event->time);

  it->known = MIN (it->known, event->time);
  state->since = state->seen = MAX (state->seen, event->time);
  state->cpu = event->cpu;
}

static void
see_exit (Replay *self, guint32 task)
{
  const PsProfile *profile = self->base.profile;
  const PsTask *it = &profile->tasks[task];
  PsTaskState *state = &self->base.states[task];
  guint32 process = ps_profile_find_task (profile, it->pid, it->end), parent;

  if (state->waits)
    ps_follower_end_wait (&self->base, task, it->end,
                          self->base.last_loss > state->since ? PS_ENDED_LOST : PS_ENDED_UNKNOWN);
  end_run (self, task, it->end);
  state->since = 0;
  state->seen = MAX (state->seen, it->end);

  self->base.exited = task;
  if (process == PS_NONE)
    return;

  self->base.states[process].exited_thread = task;
  if ((parent = profile->tasks[process].parent) != PS_NONE &&
      (parent = ps_profile_find_task (profile, profile->tasks[parent].pid, it->start)) != PS_NONE)
    self->base.states[parent].exited_child = task;
}

static void
see_wake_up (Replay *self, guint32 waker, const PsNote *note, guint64 time)
{
  guint32 task = find_task (self, ps_payload_tids_find (&self->tids, note->other), time);
  const PsTask *it = task != PS_NONE ? &self->base.profile->tasks[task] : NULL;

  if (it == NULL)
    return;

  /* It has slept since before the recording. */
  if (it->known == G_MAXUINT64 && it->start < MAX (self->start, 1))
    begin_wait (self, task, self->start, FALSE, -1);
  ps_follower_wake (&self->base, task, waker, note);
}

/* With no switches, as from `perf lock record`, the wait is all of the time that it took. */
static void
see_contention (Replay *self, guint32 task, const PsNote *note, guint64 time)
{
  const PsProfile *profile = self->base.profile;
  PsTaskState *state = &self->base.states[task];
  const PsNote *begin = state->contention;

  if (note->kind == PS_NOTE_LOCK_BEGIN &&
      (begin == NULL || self->base.last_loss > profile->samples.time[begin->row]))
    state->contention = note;
  if (note->kind == PS_NOTE_LOCK_BEGIN || begin == NULL || begin->lock != note->lock)
    return;

  if (profile->n_switches == 0)
    {
      begin_wait (self, task, profile->samples.time[begin->row], FALSE,
                  profile->samples.cpu[begin->row]);
      state->switch_row = begin->row;
      ps_follower_end_wait (&self->base, task, time, PS_ENDED_UNKNOWN);
    }
  state->contention = NULL;
}

static void
see_note (Replay *self, guint32 task, const PsNote *note, guint64 time)
{
  PsTaskState *state = task != PS_NONE ? &self->base.states[task] : NULL;

  if (note->kind == PS_NOTE_WAKING || (note->kind == PS_NOTE_WAKEUP && !self->has_waking))
    see_wake_up (self, task, note, time);
  if (state == NULL)
    return;

  if (note->kind == PS_NOTE_FUTEX)
    state->futex = note;
  else if (note->kind == PS_NOTE_LOCK_BEGIN || note->kind == PS_NOTE_LOCK_END)
    see_contention (self, task, note, time);

  /* It has run again, so what woke it was for no wait to come. */
  if (!state->waits && note->kind != PS_NOTE_SWITCH && state->wake_up.time < time &&
      !(note->flags & (PS_NOTE_HARD_INTERRUPT | PS_NOTE_SOFT_INTERRUPT)))
    state->wake_up = (PsWakeUp){ 0 };
}

static void
see_clock (Replay *self, guint32 task, PsClockRow row)
{
  const PsProfile *profile = self->base.profile;
  PsTaskState *state = &self->base.states[task];

  row.period = get_running_time (&profile->events[row.event], row.period);
  see_running (self, task, row.time, row.time - MIN (row.time, row.period));
  ps_follower_add_row (&self->base, row, PS_NONE);

  if (!state->waits && state->wake_up.time != 0 && row.stack != PS_STACK_ROOT &&
      profile->dsos[ps_profile_site_location (profile, profile->stacks.nodes[row.stack].item)->dso]
              .origin != PS_ORIGIN_KERNEL)
    state->wake_up = (PsWakeUp){ 0 };
}

static void
see_sample (Replay *self, guint32 index, const PsNote *note)
{
  const PsProfile *profile = self->base.profile;
  PsClockRow row = ps_follower_copy_row (&self->base, index);
  guint32 task =
      find_task (self, ps_payload_tids_find_own (&self->tids, profile, index, note), row.time);
  PsTaskState *state = task != PS_NONE ? &self->base.states[task] : NULL;
  Role role = state != NULL ? self->roles[row.event] : ROLE_NONE;

  if (state != NULL && profile->threads[row.thread].tid > 0)
    state->thread = row.thread;

  if (role == ROLE_WAITED)
    {
      /* A long wait is sampled as it ends. The others are summed, and have no time. */
      row.time = index < profile->samples.n - self->base.schedule->n_untimed
                     ? row.time - MIN (row.period, row.time)
                     : 0;
      ps_follower_add_row (&self->base, row, PS_FUNCTION_BLOCKED);
    }
  else if (role == ROLE_RUNNING && (profile->n_switches > 0 || self->base.samples_waits))
    see_clock (self, task, row);
  else if (state != NULL && (note != NULL || role == ROLE_SWITCHING) && profile->n_switches > 0)
    see_running (self, task, row.time, row.time);

  if (role == ROLE_SWITCHING)
    {
      ps_follower_end_wait (&self->base, task, row.time, PS_ENDED_LOST);
      state->switch_row = index;
      state->switch_flags = note != NULL ? note->flags : state->switch_flags;
    }
  if (note != NULL)
    see_note (self, task, note, row.time);
}

static void
see_losses (Replay *self, guint64 time)
{
  const PsProfile *profile = self->base.profile;

  for (; self->next_loss < profile->n_losses && profile->losses[self->next_loss].time <= time;
       self->next_loss++)
    if (profile->losses[self->next_loss].count > 0)
      self->base.last_loss = profile->losses[self->next_loss].time;
}

/* The switches and exits before @time. */
static void
catch_up (Replay *self, guint64 time)
{
  const PsProfile *profile = self->base.profile;

  for (;;)
    {
      guint64 exit_time =
          self->next_exit < self->n_exits ? self->exits[self->next_exit].key : G_MAXUINT64;
      guint64 switch_time = self->next_switch < profile->n_switches
                                ? profile->switches[self->next_switch].time
                                : G_MAXUINT64;

      see_losses (self, MIN (time, MIN (exit_time, switch_time)));
      if (MIN (exit_time, switch_time) >= time)
        return;

      if (exit_time < switch_time)
        see_exit (self, self->exits[self->next_exit++].id);
      else
        see_switch (self, &profile->switches[self->next_switch++]);
    }
}

static void
prepare_tasks (Replay *self)
{
  const PsProfile *profile = self->base.profile;

  self->base.states = g_new (PsTaskState, profile->n_tasks);
  self->exits = g_new (PsKeyed, profile->n_tasks);
  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      self->base.states[i] = (PsTaskState){
        .thread = PS_NONE, .switch_row = PS_NONE, .exited_thread = PS_NONE, .exited_child = PS_NONE
      };
      ps_id_map_intern (&self->tasks, (guint32) profile->tasks[i].tid, i);
      if (profile->tasks[i].end != G_MAXUINT64)
        self->exits[self->n_exits++] = (PsKeyed){ profile->tasks[i].end, i };
    }
  ps_sort_keyed (self->exits, self->n_exits);
}

/* For a stack of one frame that stands for no code. */
static guint32
add_marker (PsProfile *profile, const char *name)
{
  guint32 function = profile->n_functions++, frame = profile->n_frames++;
  guint32 location = profile->n_locations++, site = profile->n_sites++;

  profile->functions = g_renew (PsFunction, profile->functions, profile->n_functions);
  profile->functions[function] = (PsFunction){ name, name, .file = PS_NONE, .family = function };
  profile->frames = g_renew (PsFrame, profile->frames, profile->n_frames);
  profile->frames[frame] = (PsFrame){ function, PS_NONE };
  profile->locations = g_renew (PsLocation, profile->locations, profile->n_locations);
  profile->locations[location] = (PsLocation){ .first_frame = frame, .n_frames = 1 };
  profile->sites = g_renew (PsSite, profile->sites, profile->n_sites);
  profile->sites[site] = (PsSite){ .location = location };
  return ps_stack_table_push (&profile->stacks, PS_STACK_ROOT, site);
}

static void
end_last_waits (Replay *self)
{
  PsFollower *base = &self->base;
  PsProfile *profile = base->profile;
  gboolean left_out = FALSE;

  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      /* With neither returns nor exits in the file, nothing shows that it was still there. */
      if (self->has_strangers && base->schedule->n_lives == 0 && base->states[i].waits)
        {
          profile->tasks[i].end = MAX (base->states[i].since, base->states[i].wake_up.time);
          left_out |= profile->tasks[i].end < self->end;
        }
      ps_follower_end_wait (base, i, MIN (self->end, profile->tasks[i].end), PS_ENDED_NEVER);
    }

  /* Text that lacks them is whole, so this is a notice of the file's and no damage. */
  if (left_out)
    g_ptr_array_add (profile->info->format == PS_FILE_PERF_SCRIPT ? profile->info->warnings
                                                                  : profile->warnings,
                     g_strdup (_ ("Each thread’s last wait is left out, because the file does not "
                                  "say when threads came back or exited.")));
}

static void
follow (Replay *self)
{
  PsFollower *base = &self->base;
  PsProfile *profile = base->profile;
  const PsNote *note = base->schedule->notes, *end = note + base->schedule->n_notes;

  ps_profile_get_span (profile, &self->start, &self->end);
  prepare_tasks (self);
  profile->unsampled_stack = add_marker (profile, "[not sampled]");
  profile->lost_stack = add_marker (profile, "[not recorded]");
  ps_clue_reader_init (&base->clues, profile);
  base->rows = g_array_new (FALSE, FALSE, sizeof (PsClockRow));
  base->waits = g_array_new (FALSE, FALSE, sizeof (PsWait));
  base->threads = g_array_new (FALSE, FALSE, sizeof (PsThread));
  g_array_append_vals (base->threads, profile->threads, profile->n_threads);

  for (guint32 row = 0; row < profile->samples.n; row++)
    {
      catch_up (self, profile->samples.time[row]);

      /* With a coarse clock, a thread can come and leave at one instant. */
      while (self->has_switch_records &&
             self->roles[profile->samples.event[row]] == ROLE_SWITCHING &&
             self->next_switch < profile->n_switches && !profile->switches[self->next_switch].out &&
             profile->switches[self->next_switch].time == profile->samples.time[row])
        see_switch (self, &profile->switches[self->next_switch++]);

      see_sample (self, row, note < end && note->row == row ? note++ : NULL);
    }

  catch_up (self, G_MAXUINT64);
  end_last_waits (self);

  ps_follower_finish (base);
  ps_stack_table_freeze (&profile->stacks);
  g_free (profile->threads);
  profile->n_threads = base->threads->len;
  profile->threads = (PsThread *) (gpointer) g_array_free (base->threads, FALSE);

  g_array_unref (base->rows);
  g_array_unref (base->waits);
  ps_clue_reader_clear (&base->clues);
  g_free (base->states);
  g_free (self->exits);
  ps_id_map_clear (&self->tasks);
}

/* A thread's sched_wakeup_new comes just after the record of its fork. */
static void
find_creations (const PsSchedule *self, PsProfile *profile)
{
  g_auto (PsIdMap) last_child = { 0 };
  const PsLifeEvent *life = self->lives, *end = life + self->n_lives;

  for (const PsNote *note = self->notes; note < self->notes + self->n_notes; note++)
    {
      guint64 time = profile->samples.time[note->row];
      guint32 child;

      if (note->kind != PS_NOTE_WAKEUP_NEW)
        continue;

      for (; life < end && life->time <= time; life++)
        if (life->kind == PS_LIFE_FORK && life->time > 0 && life->tid > 0)
          ps_id_map_set (&last_child, (guint32) life->parent_tid,
                         ps_profile_find_task (profile, life->tid, life->time));

      child = ps_id_map_get (&last_child,
                             (guint32) profile->threads[profile->samples.thread[note->row]].tid);
      if (child != PS_NONE && profile->tasks[child].creation == PS_NONE)
        profile->tasks[child].creation = note->row;
    }
}

static gboolean
has_note (const PsSchedule *self, PsNoteKind kind)
{
  for (guint32 i = 0; i < self->n_notes; i++)
    if (self->notes[i].kind == kind)
      return TRUE;
  return FALSE;
}

static gboolean
samples_each_switch (const Replay *self)
{
  const PsProfile *profile = self->base.profile;

  for (guint32 i = 0; i < profile->n_events; i++)
    if (self->roles[i] == ROLE_SWITCHING && profile->events[i].most_period <= 1)
      return TRUE;
  return FALSE;
}

void
ps_schedule_build (const PsSchedule *self, PsProfileBuilder *builder)
{
  PsProfile *profile = builder->profile;
  g_autofree guint8 *roles = g_new0 (guint8, profile->n_events);
  Replay replay = { { self, profile, .exited = PS_NONE },
                    roles,
                    .has_switch_records = profile->n_switches > 0 };

  assign_roles (&replay);
  ps_payload_tids_init (&replay.tids, self, profile);
  if (!replay.has_switch_records)
    replay.has_strangers = ps_schedule_take_switches (self, profile, &replay.tids);
  else if (samples_each_switch (&replay))
    ps_schedule_drop_early_switches (profile);

  replay.has_waking = has_note (self, PS_NOTE_WAKING);

  profile->has_wake_ups = profile->n_switches > 0 && (self->records_wake_ups || replay.has_waking ||
                                                      has_note (self, PS_NOTE_WAKEUP));
  ps_schedule_list_tasks (self, builder);
  find_creations (self, profile);
  if (profile->n_switches > 0 || replay.base.samples_waits || has_note (self, PS_NOTE_LOCK_BEGIN))
    follow (&replay);
  ps_id_map_clear (&replay.tids.map);
}
