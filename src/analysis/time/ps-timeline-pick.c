/* Finding the sample or the wait at a place on a track. */

#include "ps-timeline-private.h"

#include "ps-sort.h"

PsTimeRange
ps_timeline_get_item_time (const PsTimeline *self, PsTimelineItem item)
{
  const PsProfile *profile = self->profile;
  guint64 time = item.samples->time[item.row], period = item.samples->period[item.row];

  if (item.samples == &profile->samples)
    period =
        profile->events[item.samples->event[item.row]].kind == PS_EVENT_KIND_CPU_TIME ? period : 0;
  else if (!self->has_clock || ps_timeline_is_wait (profile, item.samples, item.row))
    return (PsTimeRange){ time, ps_add_saturating (time, period) };

  /* A clock's sample stands for the time before it. */
  return (PsTimeRange){ time - MIN (time, period), time };
}

gboolean
ps_timeline_keeps (const PsSelection *selection, PsTimelineItem item)
{
  const PsSamples *samples = item.samples;

  if (samples == selection->samples &&
      (selection->event_kept == NULL || selection->event_kept[samples->event[item.row]]))
    return ps_selection_keeps (selection, item.row);

  return selection->path_map[samples->path[item.row]] != PS_NONE &&
         (selection->thread_kept == NULL || selection->thread_kept[samples->thread[item.row]]) &&
         (selection->cpu_kept == NULL || selection->cpu_kept[(guint16) samples->cpu[item.row]]);
}

/* The table that has the samples which @track draws. */
static const PsSamples *
get_table (const PsTimeline *self, const PsSelection *selection, guint32 track)
{
  return track > self->all ? &self->profile->samples : selection->samples;
}

static gboolean
draws_sample (const PsTimeline *self, const PsSelection *selection, guint32 id, guint32 row)
{
  const PsSamples *samples = get_table (self, selection, id);
  const PsTrack *track = &self->tracks[id];
  guint32 thread = self->thread_tracks[samples->thread[row]];

  if (id > self->all)
    return samples->event[row] == track->number;

  return (track->kind == PS_TRACK_CPU   ? samples->cpu[row] == track->number
          : track->kind == PS_TRACK_ALL ? ps_track_is_work (&self->tracks[thread])
                                        : thread == id || self->tracks[thread].process == id) &&
         (samples == &self->profile->samples
              ? ps_selection_has_event (selection, samples->event[row]) &&
                    self->profile->events[samples->event[row]].kind != PS_EVENT_KIND_OFF_CPU
              : !ps_timeline_is_wait (self->profile, samples, row));
}

/* The items within reach that have one stack. */
typedef struct
{
  PsTimelineItem nearest;
  guint64 distance;
  guint64 weight; /* nanoseconds */
  gboolean kept;
} Candidate;

typedef struct
{
  const PsTimeline *timeline;
  const PsSelection *selection;
  guint64 time;
  PsTimeRange reach;
  GArray *candidates;
  PsIdMap ids; /* by the path, and whether it is kept */
} Picker;

static void
offer (Picker *self, PsTimelineItem item)
{
  PsTimeRange time = ps_timeline_get_item_time (self->timeline, item);
  guint64 from = MAX (time.start, self->reach.start), to = MIN (time.end, self->reach.end);
  guint64 distance = MAX (from, self->time) - MIN (to, self->time);
  Candidate *candidate, fresh = { .distance = G_MAXUINT64 };
  guint32 id;

  if (from > to)
    return;

  fresh.kept = ps_timeline_keeps (self->selection, item);
  id = ps_id_map_intern (&self->ids, ps_pair (fresh.kept, item.samples->path[item.row]),
                         self->candidates->len);
  if (id == self->candidates->len)
    g_array_append_val (self->candidates, fresh);

  candidate = &g_array_index (self->candidates, Candidate, id);
  candidate->weight += MAX (to - from, 1);
  if (distance < candidate->distance)
    {
      candidate->distance = distance;
      candidate->nearest = item;
    }
}

static int
compare_candidates (const Candidate *a, const Candidate *b)
{
  if (a->kept != b->kept)
    return PS_COMPARE (a->kept, b->kept);
  return a->weight != b->weight ? PS_COMPARE (a->weight, b->weight)
                                : PS_COMPARE (b->distance, a->distance);
}

PsTimelineItem
ps_timeline_pick (const PsTimeline *self,
                  const PsSelection *selection,
                  guint32 track,
                  guint64 time,
                  guint64 reach)
{
  const PsSamples *samples = get_table (self, selection, track);
  const PsSamples *wall = &self->profile->wall_clock;
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  Picker picker = {
    self, selection, time, { time - MIN (time, reach), ps_add_saturating (time, reach) }, candidates
  };
  guint64 longest = 0;
  Candidate best = { 0 };
  guint32 end;

  for (guint32 i = 0; i < self->profile->n_events; i++)
    if (ps_event_measures_running (&self->profile->events[i]))
      longest = MAX (longest, self->profile->events[i].unit == PS_UNIT_NANOSECONDS
                                  ? self->profile->events[i].most_period
                                  : MAX_PERIOD / MAX (self->profile->events[i].frequency, 1));

  end = ps_samples_find_time (samples,
                              ps_add_saturating (picker.reach.end, MIN (longest, MAX_PERIOD) + 1));
  for (guint32 row = ps_samples_find_time (
           samples, samples == wall && !self->has_clock ? 1 : MAX (picker.reach.start, 1));
       row < end; row++)
    if (draws_sample (self, selection, track, row))
      offer (&picker, (PsTimelineItem){ samples, row });

  if (self->tracks[track].kind == PS_TRACK_THREAD)
    for (guint32 i = ps_timeline_find_wait (self, track, picker.reach.start);
         i < self->first_wait[track + 1] && wall->time[self->waits[i]] <= picker.reach.end; i++)
      {
        PsTimelineItem wait = { wall, self->waits[i] };
        PsTimeRange range = ps_timeline_get_item_time (self, wait);

        /* A sample's period is a guess at what ran, and a wait is a fact. */
        if (range.start <= picker.reach.start && range.end >= picker.reach.end)
          {
            ps_id_map_clear (&picker.ids);
            return wait;
          }
        offer (&picker, wait);
      }

  for (guint i = 0; i < candidates->len; i++)
    if (i == 0 || compare_candidates (&g_array_index (candidates, Candidate, i), &best) > 0)
      best = g_array_index (candidates, Candidate, i);

  ps_id_map_clear (&picker.ids);
  return best.nearest;
}

static PsTimelineItem
step_to_wait (const PsTimeline *self,
              const PsSelection *selection,
              guint32 track,
              guint64 time,
              gboolean forward)
{
  const PsSamples *wall = &self->profile->wall_clock;
  gint64 first = self->first_wait[track], end = self->first_wait[track + 1];

  for (gint64 i = MIN ((gint64) ps_timeline_find_wait (self, track, time), end - !forward);
       i >= first && i < end; i += forward ? 1 : -1)
    {
      PsTimelineItem wait = { wall, self->waits[i] };

      if ((forward ? wall->time[wait.row] > time : wall->time[wait.row] < time) &&
          ps_timeline_keeps (selection, wait))
        return wait;
    }

  return (PsTimelineItem){ NULL };
}

PsTimelineItem
ps_timeline_step (const PsTimeline *self,
                  const PsSelection *selection,
                  guint32 track,
                  guint64 time,
                  gboolean forward)
{
  const PsSamples *samples = get_table (self, selection, track);
  PsTimelineItem wait = self->tracks[track].kind == PS_TRACK_THREAD
                            ? step_to_wait (self, selection, track, time, forward)
                            : (PsTimelineItem){ NULL };
  guint64 limit = wait.samples != NULL ? wait.samples->time[wait.row] : forward ? G_MAXUINT64 : 0;

  for (gint64 row = forward ? (gint64) ps_samples_find_time (samples, ps_add_saturating (time, 1))
                            : (gint64) ps_samples_find_time (samples, time) - 1;
       row >= 0 && row < samples->n &&
       (forward ? samples->time[row] < limit : samples->time[row] > limit);
       row += forward ? 1 : -1)
    if (draws_sample (self, selection, track, row) &&
        ps_timeline_keeps (selection, (PsTimelineItem){ samples, row }))
      return (PsTimelineItem){ samples, row };

  return wait;
}
