/* What becomes of one wait: its reason, who ended it, and its rows of wall-clock time. */

#include "ps-schedule-private.h"

#include "ps-sort.h"

/* The most that passes between a task's going to sleep and the record of its switch. */
#define SWITCH_NS 200000

/* The most that is believed to pass between an exit and the end of a wait that was not plainly for
 * it. The task must be torn down first, and the waiter must get a CPU. */
#define EXIT_NS 20000000

guint32
ps_follower_get_thread (PsFollower *self, guint32 task)
{
  const PsSchedule *schedule = self->schedule;
  const PsTask *it = &self->profile->tasks[task];
  PsTaskState *state = &self->states[task];
  PsThread thread = { it->pid, it->tid, it->comm, it->comm };

  /* A thread is known by its last entry, so none with an earlier name may follow that. */
  if (state->thread == PS_NONE)
    state->thread = it->thread;
  if (state->thread != PS_NONE)
    return state->thread;

  if (schedule->describe_thread != NULL)
    thread =
        schedule->describe_thread (it->pid, it->tid, MAX (it->end - 1, it->start), schedule->data);
  g_array_append_val (self->threads, thread);
  return state->thread = self->threads->len - 1;
}

PsClockRow
ps_follower_copy_row (const PsFollower *self, guint32 row)
{
  const PsSamples *samples = &self->profile->samples;

  return (PsClockRow){ samples->time[row],   samples->period[row],   samples->position[row],
                       samples->thread[row], samples->stack[row],    samples->cpu[row],
                       samples->event[row],  samples->stack_end[row] };
}

guint32
ps_follower_add_row (PsFollower *self, PsClockRow row, guint32 leaf)
{
  if (row.period == 0)
    return PS_NONE;

  if (leaf != PS_NONE)
    row.stack = ps_stack_table_push (&self->profile->stacks, row.stack, leaf);
  g_array_append_val (self->rows, row);
  return self->rows->len - 1;
}

static PsClues
read_clues (PsFollower *self, guint32 row)
{
  return ps_clue_reader_read (&self->clues,
                              row != PS_NONE ? self->profile->samples.stack[row] : PS_STACK_ROOT);
}

/* An interrupt wakes under whichever thread it lands on, and the kernel's own threads finish what
 * devices began. But a sender on the loopback device runs the receiver's soft interrupt itself. */
static PsWaitEnd
judge_waker (PsFollower *self, guint32 waker, const PsNote *note)
{
  PsClues clues = read_clues (self, note->row);

  if ((note->flags & PS_NOTE_HARD_INTERRUPT) || clues.kernel_thread ||
      (clues.interrupt && (note->flags & (PS_NOTE_SOFT_INTERRUPT | PS_NOTE_ANY_CONTEXT))))
    return PS_ENDED_INTERRUPT;
  if ((note->flags & PS_NOTE_SOFT_INTERRUPT) && !clues.sends)
    return clues.kernel ? PS_ENDED_INTERRUPT : PS_ENDED_UNKNOWN;
  if (waker == PS_NONE)
    return PS_ENDED_UNKNOWN;
  return ps_task_is_kernel_thread (self->profile, &self->profile->tasks[waker]) ? PS_ENDED_INTERRUPT
                                                                                : PS_ENDED_WAKING;
}

void
ps_follower_wake (PsFollower *self, guint32 task, guint32 waker, const PsNote *note)
{
  PsTaskState *state = &self->states[task];
  PsWaitEnd ended = judge_waker (self, waker != task ? waker : PS_NONE, note);

  /* Only a task that sleeps can be woken, so a second wake-up shows that an early one was for a
   * sleep that never came about. */
  if (state->waits && (state->preempted || (state->wake_up.time != 0 && !state->wake_up.early)))
    return;

  state->wake_up =
      (PsWakeUp){ self->profile->samples.time[note->row], PS_NONE, PS_NONE, ended, !state->waits };
  if (ended == PS_ENDED_WAKING)
    {
      state->wake_up.row = note->row;
      state->wake_up.waker = waker;
    }
}

/* An exiting thread's events end before it wakes its joiner, its parent or the reader of its pipe.
 */
static void
find_exit (const PsFollower *self, PsWait *wait, PsClues clues)
{
  const PsProfile *profile = self->profile;
  guint32 process = ps_profile_find_task (profile, profile->tasks[wait->task].pid, wait->start);
  const PsTaskState *state = &self->states[process != PS_NONE ? process : wait->task];
  guint32 exited = state->exited_child;
  guint64 time;

  if (wait->reason == PS_WAIT_LOCK || wait->reason == PS_WAIT_CONDITION ||
      wait->reason == PS_WAIT_DISK || wait->reason == PS_WAIT_SLEEP)
    return;

  if (wait->reason == PS_WAIT_PIPE)
    exited = self->exited;
  else if (clues.futex ||
           (wait->reason == PS_WAIT_OTHER && !clues.kernel && state->exited_thread != PS_NONE &&
            (exited == PS_NONE ||
             profile->tasks[exited].end < profile->tasks[state->exited_thread].end)))
    exited = state->exited_thread;

  if (exited == PS_NONE || exited == wait->task)
    return;

  time = profile->tasks[exited].end;
  if (time < wait->start || time > wait->end ||
      (wait->end - time > EXIT_NS && wait->reason != PS_WAIT_JOIN && wait->reason != PS_WAIT_CHILD))
    return;

  wait->waker = exited;
  wait->woken = time;
  wait->ended = PS_ENDED_EXIT;
  if (wait->reason == PS_WAIT_OTHER)
    wait->reason = exited == state->exited_thread ? PS_WAIT_JOIN : PS_WAIT_CHILD;
}

static void
find_reason (PsFollower *self, const PsTaskState *state, PsWait *wait, PsClues clues)
{
  const PsNote *futex = state->futex;

  wait->reason = clues.reason;
  if (state->contention != NULL)
    {
      wait->lock = state->contention->lock;
      wait->reason = PS_WAIT_LOCK;
    }
  else if (futex != NULL &&
           (clues.futex || (!clues.kernel && clues.reason == PS_WAIT_OTHER &&
                            wait->start - self->profile->samples.time[futex->row] < SWITCH_NS)))
    {
      wait->lock = futex->lock;
      if (wait->reason == PS_WAIT_OTHER && (futex->flags & PS_NOTE_MUTEX))
        wait->reason = PS_WAIT_LOCK;
    }

  if (wait->reason == PS_WAIT_OTHER && (state->switch_flags & PS_NOTE_UNINTERRUPTIBLE))
    wait->reason = PS_WAIT_DISK;
}

static void
find_end (PsFollower *self, PsWakeUp wake_up, PsWait *wait, PsClues clues)
{
  if (wake_up.early && (wait->start - wake_up.time > SWITCH_NS || wait->reason == PS_WAIT_SLEEP))
    wake_up.time = 0;

  if (wake_up.time != 0)
    {
      wait->woken = CLAMP (wake_up.time, wait->start, wait->end);
      wait->waker = wake_up.waker;
      wait->waker_row = wake_up.row;
      wait->ended = wake_up.ended;
      /* Whoever wakes a kernel thread is handing it work, of whatever kind. */
      if (wait->reason == PS_WAIT_OTHER && (clues.futex || !clues.kernel) &&
          !ps_task_is_kernel_thread (self->profile, &self->profile->tasks[wait->task]))
        wait->reason = read_clues (self, wake_up.row).reason;
    }
  else if (wait->ended == PS_ENDED_UNKNOWN)
    {
      find_exit (self, wait, clues);

      /* Waits of the other kinds often end with no wake-up in the file. */
      if (wait->ended == PS_ENDED_UNKNOWN && self->last_loss > wait->start &&
          (wait->reason == PS_WAIT_OTHER || clues.futex || wait->reason == PS_WAIT_PIPE ||
           wait->reason == PS_WAIT_CHILD))
        wait->ended = PS_ENDED_LOST;
    }
}

static PsWait
begin_wait (guint32 task, guint64 start, guint64 end, PsWaitEnd ended)
{
  return (PsWait){ start,   end,     end,     task,          PS_NONE, PS_NONE,
                   PS_NONE, PS_NONE, PS_NONE, PS_WAIT_OTHER, ended };
}

static void
add_wait (PsFollower *self, const PsTaskState *state, PsWait wait)
{
  PsClockRow row = { 0 };

  if (state->switch_row != PS_NONE)
    row = ps_follower_copy_row (self, state->switch_row);
  else
    row.thread = ps_follower_get_thread (self, wait.task);

  row.cpu = state->cpu;
  row.time = wait.start;
  row.period = wait.woken - wait.start;
  wait.blocked_row = ps_follower_add_row (self, row, PS_FUNCTION_BLOCKED);
  row.time = wait.woken;
  row.period = wait.end - wait.woken;
  wait.ready_row = ps_follower_add_row (self, row, PS_FUNCTION_PREEMPTED);
  g_array_append_val (self->waits, wait);
}

void
ps_follower_end_wait (PsFollower *self, guint32 task, guint64 time, PsWaitEnd ended)
{
  PsTaskState *state = &self->states[task];
  PsWait wait = begin_wait (task, state->since, time, ended);

  if (!state->waits)
    return;

  if (state->preempted)
    {
      wait.woken = wait.start;
      wait.reason = PS_WAIT_CPU;
    }
  else if (time > state->since)
    {
      PsClues clues = read_clues (self, state->switch_row);

      find_reason (self, state, &wait, clues);
      find_end (self, state->wake_up, &wait, clues);
      state->futex = NULL;

      /* A joiner's futex is only the other thread's id. */
      if (wait.reason == PS_WAIT_JOIN)
        wait.lock = PS_NONE;
    }

  if (ended == PS_ENDED_LOST)
    {
      wait.ended = ended;
      wait.waker = wait.waker_row = PS_NONE;
    }
  if (time > state->since && (state->preempted || !self->samples_waits))
    add_wait (self, state, wait);

  state->waits = FALSE;
  state->seen = MAX (state->since, time);
  state->since = 0;
  state->switch_row = PS_NONE;
  state->switch_flags = 0;
  state->wake_up = (PsWakeUp){ 0 };
}

void
ps_follower_add_gap (PsFollower *self, guint32 task, guint64 start, guint64 end)
{
  PsWait wait = begin_wait (task, start, end, PS_ENDED_LOST);
  PsClockRow row = { start, end - start, .thread = ps_follower_get_thread (self, task),
                     .stack = self->profile->lost_stack, .cpu = -1 };

  wait.blocked_row = ps_follower_add_row (self, row, PS_NONE);
  if (wait.blocked_row != PS_NONE)
    g_array_append_val (self->waits, wait);
}

/* Returns each row's place. */
static guint32 *
fill_columns (PsSamples *samples, GArray *rows)
{
  g_autofree PsKeyed *order = g_new (PsKeyed, rows->len);
  guint32 *places = g_new (guint32, rows->len);

  for (guint32 i = 0; i < rows->len; i++)
    order[i] = (PsKeyed){ g_array_index (rows, PsClockRow, i).time, i };
  ps_sort_keyed (order, rows->len);
  ps_samples_allocate (samples, rows->len);

  for (guint32 i = 0; i < rows->len; i++)
    {
      const PsClockRow *row = &g_array_index (rows, PsClockRow, order[i].id);

      places[order[i].id] = i;
      samples->time[i] = row->time;
      samples->period[i] = row->period;
      samples->position[i] = row->position;
      samples->thread[i] = row->thread;
      samples->stack[i] = row->stack;
      samples->cpu[i] = row->cpu;
      samples->event[i] = row->event;
      samples->stack_end[i] = row->stack_end;
    }

  return places;
}

void
ps_follower_finish (PsFollower *self)
{
  PsProfile *profile = self->profile;
  g_autofree guint32 *places = fill_columns (&profile->wall_clock, self->rows);

  for (guint32 i = 0; i < self->waits->len; i++)
    profile->tasks[g_array_index (self->waits, PsWait, i).task].n_waits++;

  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      PsTask *task = &profile->tasks[i];

      task->first_wait = profile->n_waits;
      profile->n_waits += task->n_waits;
      task->n_waits = 0;
      if (self->states[i].thread != PS_NONE)
        task->thread = self->states[i].thread;
    }

  profile->waits = ps_new_large (profile->n_waits, sizeof (PsWait));
  for (guint32 i = 0; i < self->waits->len; i++)
    {
      PsWait wait = g_array_index (self->waits, PsWait, i);
      PsTask *task = &profile->tasks[wait.task];

      wait.blocked_row = wait.blocked_row != PS_NONE ? places[wait.blocked_row] : PS_NONE;
      wait.ready_row = wait.ready_row != PS_NONE ? places[wait.ready_row] : PS_NONE;
      profile->waits[task->first_wait + task->n_waits++] = wait;
    }
}
