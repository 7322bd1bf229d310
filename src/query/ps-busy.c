#include "ps-busy.h"

#include "ps-sort.h"

gboolean
ps_busy_is_known (const PsProfile *profile)
{
  return profile->n_switches > 0 && profile->n_tasks > 0;
}

/* An edge's id is twice its task, and one more where the task leaves. */
static void
add_run (GArray *edges, guint32 task, guint64 start, guint64 end)
{
  const PsKeyed run[] = { { start, 2 * task }, { end, 2 * task + 1 } };

  if (start < end)
    g_array_append_vals (edges, run, 2);
}

static GArray *
list_edges (const PsProfile *profile)
{
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  guint64 start, end;

  ps_profile_get_span (profile, &start, &end);
  for (guint32 k = 0; k < profile->n_tasks; k++)
    {
      const PsTask *task = &profile->tasks[k];
      guint64 since = task->known, until = MIN (end, task->end);

      for (guint32 i = task->first_wait; i < task->first_wait + task->n_waits; i++)
        {
          add_run (edges, k, since, MIN (until, profile->waits[i].start));
          since = profile->waits[i].end;
        }
      add_run (edges, k, since, until);
    }

  ps_sort_keyed ((PsKeyed *) (gpointer) edges->data, edges->len);
  return edges;
}

PsBusy *
ps_busy_new (const PsProfile *profile)
{
  PsBusy *self = g_new0 (PsBusy, 1);
  g_autoptr (GArray) edges = ps_busy_is_known (profile) ? list_edges (profile) : NULL;
  guint32 n = 0, tasks = 0; /* the exclusive or of those that run, which for one is that one */

  if (edges == NULL)
    return self;

  self->steps = g_new (PsBusyStep, edges->len);
  for (guint i = 0; i < edges->len; i++)
    {
      const PsKeyed *edge = &g_array_index (edges, PsKeyed, i);

      n += edge->id % 2 == 0 ? 1 : -1;
      tasks ^= edge->id / 2;
      if (i + 1 < edges->len && edge[1].key == edge->key)
        continue;

      self->steps[self->n_steps++] = (PsBusyStep){ edge->key, n, n == 1 ? tasks : PS_NONE };
      self->most = MAX (self->most, n);
    }

  return self;
}

void
ps_busy_free (PsBusy *self)
{
  g_free (self->steps);
  g_free (self);
}

/* The last step at or before @time, or else the first. */
static guint32
find_step (const PsBusy *self, guint64 time)
{
  guint32 low = 0;

  for (guint32 high = self->n_steps; high - low > 1;)
    {
      guint32 middle = low + (high - low) / 2;

      *(self->steps[middle].time <= time ? &low : &high) = middle;
    }

  return low;
}

static guint64
get_overlap (const PsBusyStep *step, guint64 start, guint64 end)
{
  start = MAX (start, step[0].time);
  end = MIN (end, step[1].time);
  return end > start ? end - start : 0;
}

guint64 *
ps_busy_histogram (const PsBusy *self, guint64 start, guint64 end)
{
  guint64 *times = g_new0 (guint64, self->most + 1);

  for (guint32 i = find_step (self, start); i + 1 < self->n_steps && self->steps[i].time < end; i++)
    times[self->steps[i].n_threads] += get_overlap (&self->steps[i], start, end);
  return times;
}
