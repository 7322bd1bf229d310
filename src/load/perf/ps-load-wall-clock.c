/* Wall-clock time: the CPU samples, and a row for each time that a thread was off the CPU.
 *
 * A wait runs from a thread's switch out to its switch in, and has the stack of the sample that was
 * taken as it left. A recording of one process with sched_switch alone does not see its threads
 * come back. There a wait ends at the thread's next sign of life. */

#include "ps-load-private.h"

#include "ps-sort.h"

#define SECOND 1000000000

typedef struct
{
  guint64 time, period, position;
  guint32 thread, stack;
  gint16 cpu;
  guint16 event;
  guint8 stack_end;
} Row;

typedef struct
{
  const PsSwitch *left; /* while it waits */
  guint64 came;         /* while it is known to run, since when; else zero */
  guint32 switch_row;   /* the sample taken as it left, or PS_NONE */
  guint32 thread;       /* its latest entry, or PS_NONE */
  gint32 pid, tid;
} Task;

typedef enum
{
  ROLE_NONE,
  ROLE_RUNNING,
  ROLE_SWITCHING,
  ROLE_WAITED, /* `perf record --off-cpu` */
} Role;

typedef struct
{
  PsLoad *load;
  GArray *rows, *tasks, *threads;
  PsIdMap task_ids;
  guint8 *roles; /* for each event */
  gboolean samples_running, samples_waits;
} Clock;

static gboolean
samples_switches (const PsLoad *load, const PsAttr *attr)
{
  return ps_sched_switch_matches (&load->sched_switch, attr) ||
         (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES);
}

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

static void
assign_roles (Clock *self)
{
  PsProfile *profile = self->load->profile;
  const PsEvent *clock = find_clock (profile);

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];

      if (event->total.samples == 0)
        continue;

      if (event->kind == PS_EVENT_KIND_OFF_CPU)
        self->roles[i] = ROLE_WAITED;
      else if (samples_switches (self->load, ps_file_get_attr (self->load->file, i)))
        self->roles[i] = ROLE_SWITCHING;
      else if (event == clock ||
               (clock != NULL && event->whole == clock->whole && event->frequency > 0))
        self->roles[i] = ROLE_RUNNING;

      /* At a frequency the kernel raises the period once switches come fast enough. */
      event->skips_switches = self->roles[i] == ROLE_SWITCHING && event->most_period > 1 &&
                              (event->frequency > 0 || event->period > 1);
      self->samples_waits |= self->roles[i] == ROLE_WAITED;
    }

  self->samples_running = clock != NULL;
}

/* The task is valid until the next call. */
static Task *
get_task (Clock *self, gint32 pid, gint32 tid)
{
  guint32 id = ps_id_map_intern (&self->task_ids, (guint32) tid, self->tasks->len);
  Task fresh = { .switch_row = PS_NONE, .thread = PS_NONE, .pid = pid, .tid = tid }, *task;

  if (id == self->tasks->len)
    g_array_append_val (self->tasks, fresh);

  task = &g_array_index (self->tasks, Task, id);
  task->pid = pid >= 0 ? pid : task->pid;
  return task;
}

/* A thread that only ever waited has no samples, and so no entry yet. */
static guint32
get_thread (Clock *self, Task *task, guint64 time)
{
  if (task->thread == PS_NONE)
    {
      PsMoment moment = ps_machine_moment (self->load->machine, time, G_MAXUINT64);
      PsThread thread = ps_load_describe_thread (
          self->load, task->pid, task->tid,
          ps_machine_get_context (self->load->machine, task->pid, task->tid, moment).comm);

      task->thread = self->threads->len;
      g_array_append_val (self->threads, thread);
    }

  return task->thread;
}

static Row
copy_row (const PsSamples *samples, guint32 row)
{
  return (Row){ samples->time[row],   samples->period[row],   samples->position[row],
                samples->thread[row], samples->stack[row],    samples->cpu[row],
                samples->event[row],  samples->stack_end[row] };
}

static void
add_row (Clock *self, Row row, guint32 leaf)
{
  if (leaf != PS_NONE)
    row.stack = ps_stack_table_push (&self->load->profile->stacks, row.stack, leaf);
  if (row.period > 0)
    g_array_append_val (self->rows, row);
}

static void
end_wait (Clock *self, Task *task, guint64 time)
{
  const PsSwitch *left = g_steal_pointer (&task->left);
  Row row = { 0 };

  if (left == NULL)
    return;

  if (task->switch_row != PS_NONE)
    row = copy_row (&self->load->profile->samples, task->switch_row);
  else
    row.thread = get_thread (self, task, left->time);

  task->switch_row = PS_NONE;
  row.time = left->time;
  row.period = time > left->time ? time - left->time : 0;
  row.cpu = left->cpu;

  /* Off-CPU samples already hold the time that was spent blocked. */
  if (left->preempted || !self->samples_waits)
    add_row (self, row, left->preempted ? PS_FUNCTION_PREEMPTED : PS_FUNCTION_BLOCKED);
}

static void
see_switch (Clock *self, const PsSwitch *event)
{
  Task *task;

  /* The idle task's time is nobody's. */
  if (event->tid <= 0)
    return;

  task = get_task (self, event->pid, event->tid);
  end_wait (self, task, event->time);

  /* With nothing sampled while it ran, all that is known of that time is its length. */
  if (event->out && task->came != 0 && !self->samples_running)
    add_row (self,
             (Row){ task->came, event->time - task->came,
                    .thread = get_thread (self, task, event->time), .cpu = event->cpu },
             PS_FUNCTION_UNKNOWN);

  task->left = event->out ? event : NULL;
  task->came = event->out ? 0 : event->time;
}

static void
see_sample (Clock *self, guint32 index)
{
  const PsProfile *profile = self->load->profile;
  Row row = copy_row (&profile->samples, index);
  const PsEvent *event = &profile->events[row.event];
  PsThread thread = g_array_index (self->threads, PsThread, row.thread);
  Task *task;

  if (thread.tid <= 0)
    return;

  task = get_task (self, thread.pid, thread.tid);
  task->thread = row.thread;

  switch (self->roles[row.event])
    {
    case ROLE_RUNNING:
      if (event->unit != PS_UNIT_NANOSECONDS)
        row.period = (guint64) (SECOND / (event->frequency *
                                          (event->counted > 0 ? (double) event->counted : 1)));
      /* A sample can fall between the switch's record and the switch itself. */
      if (!self->load->has_switch_records)
        end_wait (self, task, row.time - MIN (row.time, row.period));
      add_row (self, row, PS_NONE);
      break;

    case ROLE_SWITCHING:
      end_wait (self, task, row.time);
      task->switch_row = index;
      break;

    case ROLE_WAITED:
      /* A long wait is sampled as it ends. The others are summed, and have no time. */
      row.time = index < self->load->n_timed ? row.time - MIN (row.period, row.time) : 0;
      add_row (self, row, PS_FUNCTION_BLOCKED);
      break;

    default:
      break;
    }
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (((const Row *) a)->time, ((const Row *) b)->time);
}

static void
fill_columns (PsSamples *samples, GArray *rows)
{
  ps_sort (rows->data, rows->len, sizeof (Row), compare_rows, NULL);
  ps_samples_allocate (samples, rows->len);

  for (guint32 i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);

      samples->time[i] = row->time;
      samples->period[i] = row->period;
      samples->position[i] = row->position;
      samples->thread[i] = row->thread;
      samples->stack[i] = row->stack;
      samples->cpu[i] = row->cpu;
      samples->event[i] = row->event;
      samples->stack_end[i] = row->stack_end;
    }
}

/* At one instant, one thread leaves before another comes. */
static int
compare_switches (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsSwitch *a = first, *b = second;

  return a->time != b->time ? PS_COMPARE (a->time, b->time)
                            : PS_COMPARE (ps_pair (!a->out, a->tid), ps_pair (!b->out, b->tid));
}

/* A wait would then last through all the switches that were skipped, and the running between. */
static gboolean
skips_switches (const PsLoad *load)
{
  for (guint32 i = 0; i < load->profile->n_events; i++)
    if (load->profile->events[i].skips_switches &&
        ps_sched_switch_matches (&load->sched_switch, ps_file_get_attr (load->file, i)))
      return TRUE;
  return FALSE;
}

static void
collect_switches (PsLoad *self)
{
  GArray *switches = self->shards[0].switches;
  gsize n;

  for (guint i = 1; i < self->n_shards; i++)
    g_array_append_vals (switches, self->shards[i].switches->data, self->shards[i].switches->len);

  ps_sort (switches->data, switches->len, sizeof (PsSwitch), compare_switches, NULL);
  g_free (self->profile->switches);
  self->profile->switches = g_array_steal (switches, &n);
  self->profile->n_switches = n;
}

static void
follow_threads (Clock *self)
{
  const PsProfile *profile = self->load->profile;
  const PsSwitch *next = profile->switches;
  guint32 n_left = profile->n_switches;
  guint64 end = MAX (profile->totals.last_time, n_left > 0 ? next[n_left - 1].time : 0);

  for (guint32 row = 0; row < profile->samples.n; row++)
    {
      for (; n_left > 0 && next->time < profile->samples.time[row]; n_left--)
        see_switch (self, next++);
      see_sample (self, row);
    }

  for (; n_left > 0; n_left--)
    see_switch (self, next++);

  for (guint i = 0; i < self->tasks->len; i++)
    {
      Task *task = &g_array_index (self->tasks, Task, i);

      end_wait (self, task, MIN (end, ps_machine_get_exit_time (self->load->machine, task->tid)));
    }
}

void
ps_load_build_wall_clock (PsLoad *load)
{
  PsProfile *profile = load->profile;
  g_autofree guint8 *roles = g_new0 (guint8, profile->n_events);
  Clock self = { load, .roles = roles };

  assign_roles (&self);
  if (!load->has_switch_records && !skips_switches (load))
    collect_switches (load);

  if (profile->n_switches == 0 && !self.samples_waits)
    return;

  self.rows = g_array_new (FALSE, FALSE, sizeof (Row));
  self.tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  self.threads = g_array_new (FALSE, FALSE, sizeof (PsThread));
  g_array_append_vals (self.threads, profile->threads, profile->n_threads);

  follow_threads (&self);
  fill_columns (&profile->wall_clock, self.rows);
  ps_stack_table_freeze (&profile->stacks);

  g_free (profile->threads);
  profile->n_threads = self.threads->len;
  profile->threads = (PsThread *) (gpointer) g_array_free (self.threads, FALSE);
  g_array_unref (self.rows);
  g_array_unref (self.tasks);
  ps_id_map_clear (&self.task_ids);
}
