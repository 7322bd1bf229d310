/* The lives of threads, from the records of forks and exits and from whatever else names a thread.
 */

#include "ps-schedule-private.h"

#include "ps-key-table.h"
#include "ps-sort.h"

typedef struct
{
  GArray *tasks;
  PsIdMap latest; /* by tid */
} Lives;

static PsTask *
get_task (Lives *self, guint32 index)
{
  return &g_array_index (self->tasks, PsTask, index);
}

static guint32
add_task (Lives *self, gint32 pid, gint32 tid, guint64 start)
{
  PsTask task = { pid,
                  tid,
                  .start = start,
                  .end = G_MAXUINT64,
                  .known = G_MAXUINT64,
                  .parent = PS_NONE,
                  .creation = PS_NONE,
                  .thread = PS_NONE };

  ps_id_map_set (&self->latest, (guint32) tid, self->tasks->len);
  g_array_append_val (self->tasks, task);
  return self->tasks->len - 1;
}

static guint32
find_or_add (Lives *self, gint32 pid, gint32 tid)
{
  guint32 index = tid > 0 ? ps_id_map_get (&self->latest, (guint32) tid) : PS_NONE;

  if (index == PS_NONE)
    return tid > 0 ? add_task (self, pid, tid, 0) : PS_NONE;
  if (get_task (self, index)->pid < 0)
    get_task (self, index)->pid = pid;
  return index;
}

static void
see_life_event (Lives *self, const PsLifeEvent *event)
{
  guint32 task, parent;

  if (event->kind == PS_LIFE_EXIT)
    {
      PsTask *it = get_task (self, find_or_add (self, event->pid, event->tid));

      it->end = MAX (event->time, it->start);
      return;
    }

  parent = find_or_add (self, event->parent_pid, event->parent_tid);
  task = ps_id_map_get (&self->latest, (guint32) event->tid);

  /* The exit of the last thread of this number may have been lost. */
  if (task != PS_NONE && event->time > 0)
    get_task (self, task)->end = MIN (get_task (self, task)->end, event->time);
  if (task == PS_NONE || event->time > 0)
    task = add_task (self, event->pid, event->tid, event->time);
  get_task (self, task)->parent = parent;
}

/* Those of one tid are in time order already. */
static void
sort_tasks (Lives *self, PsProfile *profile)
{
  guint32 n = profile->n_tasks = self->tasks->len;
  g_autofree PsKeyed *order = g_new (PsKeyed, n);
  g_autofree guint32 *places = g_new (guint32, n);

  for (guint32 i = 0; i < n; i++)
    order[i] = (PsKeyed){ get_task (self, i)->tid, i };
  ps_sort_keyed (order, n);
  for (guint32 i = 0; i < n; i++)
    places[order[i].id] = i;

  profile->tasks = g_new (PsTask, n);
  for (guint32 i = 0; i < n; i++)
    {
      PsTask *task = &profile->tasks[places[i]];

      *task = *get_task (self, i);
      task->parent = task->parent != PS_NONE ? places[task->parent] : PS_NONE;
    }
  ps_profile_cut_task_cycles (profile);
}

static void
name_tasks (const PsSchedule *self, PsProfileBuilder *builder)
{
  PsProfile *profile = builder->profile;
  g_auto (PsKeyTable) names = { 0 };
  g_auto (PsIdMap) entries = { 0 }; /* by the number of a tid and name, or of a tid alone */

  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      PsKey key = { profile->threads[i].tid };

      ps_id_map_set (&entries, ps_key_table_intern (&names, key), i);
      key.b = (guintptr) profile->threads[i].comm;
      ps_id_map_set (&entries, ps_key_table_intern (&names, key), i);
    }

  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      PsTask *task = &profile->tasks[i];

      if (self->describe_thread != NULL)
        task->comm = self->describe_thread (task->pid, task->tid, MAX (task->end - 1, task->start),
                                            self->data)
                         .comm;

      task->thread = ps_id_map_get (
          &entries, ps_key_table_intern (&names, (PsKey){ task->tid, (guintptr) task->comm }));
      if (task->thread == PS_NONE)
        task->thread = ps_id_map_get (&entries, ps_key_table_intern (&names, (PsKey){ task->tid }));

      if (task->comm == NULL)
        {
          g_autofree char *unnamed = g_strdup_printf (":%d", task->tid);

          task->comm = task->thread != PS_NONE ? profile->threads[task->thread].comm
                                               : ps_profile_builder_keep_text (builder, unnamed);
        }
    }
}

/* When perf attached to a process, that is the only one that was there before and has samples. */
static guint32
find_only_old_process (const PsProfile *profile)
{
  gint32 pid = 0;

  for (guint32 i = 0; i < profile->n_tasks; i++)
    {
      const PsTask *task = &profile->tasks[i];

      if (task->start > 0 || task->thread == PS_NONE)
        continue;
      if (pid != 0 && task->pid != pid)
        return PS_NONE;
      pid = task->pid;
    }

  return ps_profile_find_task (profile, pid, 0);
}

void
ps_schedule_list_tasks (const PsSchedule *self, PsProfileBuilder *builder)
{
  PsProfile *profile = builder->profile;
  Lives lives = { g_array_new (FALSE, FALSE, sizeof (PsTask)) };

  for (guint32 i = 0; i < self->n_lives; i++)
    if (self->lives[i].tid > 0)
      see_life_event (&lives, &self->lives[i]);
  for (guint32 i = 0; i < profile->n_threads; i++)
    find_or_add (&lives, profile->threads[i].pid, profile->threads[i].tid);
  for (guint32 i = 0; i < profile->n_switches; i++)
    find_or_add (&lives, profile->switches[i].pid, profile->switches[i].tid);

  sort_tasks (&lives, profile);
  name_tasks (self, builder);

  profile->main_task = ps_profile_find_task (profile, self->main_tid, 0);
  if (profile->main_task == PS_NONE)
    profile->main_task = find_only_old_process (profile);
  else if (profile->tasks[profile->main_task].start == 0)
    profile->tasks[profile->main_task].start =
        MIN (self->main_start, profile->tasks[profile->main_task].end);

  g_array_unref (lives.tasks);
  ps_id_map_clear (&lives.latest);
}
