/* The waits of each thread. They are indexed, since one that began at any time may still last. */

#include "ps-timeline-private.h"

#include "ps-waiter.h"

static inline guint32
get_leaf (const PsProfile *profile, const PsSamples *samples, guint32 row)
{
  guint32 path = samples->path[row];

  return path != PS_STACK_ROOT ? PS_PATH_FUNCTION (profile->paths.nodes[path].item) : PS_NONE;
}

gboolean
ps_timeline_is_gap (const PsProfile *profile, const PsSamples *samples, guint32 row)
{
  return profile->n_waits > 0 && samples != &profile->samples &&
         samples->stack[row] == profile->lost_stack;
}

gboolean
ps_timeline_is_wait (const PsProfile *profile, const PsSamples *samples, guint32 row)
{
  return samples != &profile->samples && (ps_function_is_wait (get_leaf (profile, samples, row)) ||
                                          ps_timeline_is_gap (profile, samples, row));
}

void
ps_timeline_index_waits (PsTimeline *self)
{
  const PsSamples *wall = &self->profile->wall_clock;
  guint32 first = ps_samples_find_time (wall, 1);
  g_autofree guint32 *next = NULL;

  self->first_wait = g_new0 (guint32, self->first_cpu + 1);
  for (guint32 row = first; row < wall->n; row++)
    if (ps_timeline_is_wait (self->profile, wall, row))
      self->first_wait[self->thread_tracks[wall->thread[row]] + 1]++;
  for (guint32 i = 0; i < self->first_cpu; i++)
    self->first_wait[i + 1] += self->first_wait[i];

  next = g_memdup2 (self->first_wait, (self->first_cpu + 1) * sizeof *next);
  self->waits = g_new (guint32, self->first_wait[self->first_cpu]);
  for (guint32 row = first; row < wall->n; row++)
    if (ps_timeline_is_wait (self->profile, wall, row))
      self->waits[next[self->thread_tracks[wall->thread[row]]]++] = row;
}

guint32
ps_timeline_find_wait (const PsTimeline *self, guint32 track, guint64 time)
{
  const PsSamples *wall = &self->profile->wall_clock;
  guint32 low = self->first_wait[track], high = self->first_wait[track + 1];

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2, row = self->waits[middle];

      if (ps_add_saturating (wall->time[row], wall->period[row]) <= time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

static void
bin_wait (const Binner *self, PsBin *bins, guint32 row, PsSeries series)
{
  const PsSamples *wall = &self->timeline->profile->wall_clock;
  guint64 from = wall->time[row], to = ps_add_saturating (from, wall->period[row]);
  Targets own = { { bins }, 1 };

  add_span (self, &own, from, to, series, series);
  if (!ps_timeline_keeps (self->selection, (PsTimelineItem){ wall, row }))
    add_span (self, &own, from, to, PS_SERIES_DROPPED_WAITING, PS_SERIES_DROPPED_WAITING);
  else if (self->has_function != NULL &&
           self->has_function[self->selection->path_map[wall->path[row]]])
    add_span (self, &own, from, to, PS_SERIES_FUNCTION_WAITING, PS_SERIES_FUNCTION_WAITING);
}

/* Only a thread blocks, while its CPU and its process go on with other work. But those that wait
 * for a CPU are summed, since they show that there are too many. */
void
ps_bin_waits (const Binner *self)
{
  const PsTimeline *timeline = self->timeline;
  const PsSamples *wall = &timeline->profile->wall_clock;
  PsBin *const *bins = self->result->tracks;

  for (guint32 track = 0; track < timeline->first_cpu; track++)
    {
      guint32 process = timeline->tracks[track].process;
      PsBin *sums[] = { bins[timeline->all], process != PS_NONE ? bins[process] : NULL };

      if (bins[track] == NULL && sums[0] == NULL && sums[1] == NULL)
        continue;

      for (guint32 i = ps_timeline_find_wait (timeline, track, self->start);
           i < timeline->first_wait[track + 1] && wall->time[timeline->waits[i]] < self->end; i++)
        {
          guint32 row = timeline->waits[i];
          gboolean ready = get_leaf (timeline->profile, wall, row) == PS_FUNCTION_PREEMPTED;

          if (should_stop (self, i))
            return;
          if (bins[track] != NULL && !ps_timeline_is_gap (timeline->profile, wall, row))
            bin_wait (self, bins[track], row, ready ? PS_SERIES_PREEMPTED : PS_SERIES_BLOCKED);
          for (guint k = 0; ready && k < G_N_ELEMENTS (sums); k++)
            if (sums[k] != NULL)
              bin_wait (self, sums[k], row, PS_SERIES_PREEMPTED);
        }
    }
}
