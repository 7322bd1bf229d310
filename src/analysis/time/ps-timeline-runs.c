/* When threads were on a CPU. A clock sample is only a glimpse: a thread that runs for a tenth of
 * each period would seem to run through its waits. So running is what lies between the waits. */

#include "ps-timeline-private.h"

typedef struct
{
  guint64 from, to; /* of the run so far; `from` is zero before the first */
  guint32 thread;
  gint16 cpu;
} Open;

static void
add_run (GArray *runs, guint64 from, guint64 to, guint32 thread, gint16 cpu)
{
  PsRunSpan run = { from, to, thread, cpu };

  if (from != 0 && from < to)
    g_array_append_val (runs, run);
}

/* Off-CPU samples leave the short waits out, so the gaps between those say nothing. */
static gboolean
has_every_wait (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].kind == PS_EVENT_KIND_OFF_CPU && profile->events[i].total.samples > 0)
      return FALSE;
  return profile->n_switches > 0;
}

GArray *
ps_timeline_find_runs (const PsTimeline *self)
{
  const PsProfile *profile = self->profile;
  const PsSamples *wall = &profile->wall_clock;
  g_autofree Open *tracks = NULL;
  GArray *runs;

  if (!has_every_wait (profile))
    return NULL;

  runs = g_array_new (FALSE, FALSE, sizeof (PsRunSpan));
  tracks = g_new0 (Open, self->first_cpu);

  for (guint32 row = ps_samples_find_time (wall, 1); row < wall->n; row++)
    {
      Open *open = &tracks[self->thread_tracks[wall->thread[row]]];
      guint64 time = wall->time[row], end = ps_add_saturating (time, wall->period[row]);

      if (ps_timeline_is_wait (profile, wall, row))
        {
          add_run (runs, open->from, time, wall->thread[row], wall->cpu[row]);
          *open = (Open){ MAX (end, open->from) };
          continue;
        }

      /* A sample stands for the time before it, and a row with no clock for the time after. */
      if (open->from == 0)
        open->from = self->has_clock ? time - MIN (wall->period[row], time - 1) : time;
      *open = (Open){ open->from, self->has_clock ? time : end, wall->thread[row], wall->cpu[row] };
    }

  for (const Open *open = tracks; open < tracks + self->first_cpu; open++)
    add_run (runs, open->from, open->to, open->thread, open->cpu);

  /* The idle task has no waits, and runs on every CPU at once. */
  for (guint32 row = 0; row < profile->samples.n; row++)
    {
      const PsSamples *samples = &profile->samples;

      if (samples->event[row] == self->main_event &&
          profile->threads[samples->thread[row]].tid <= 0 &&
          profile->events[self->main_event].kind == PS_EVENT_KIND_CPU_TIME)
        add_run (runs, samples->time[row] - MIN (samples->period[row], samples->time[row]),
                 samples->time[row], samples->thread[row], samples->cpu[row]);
    }

  return runs;
}
