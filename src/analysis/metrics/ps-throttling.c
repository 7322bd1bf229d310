#include "ps-throttling.h"

/* The kernel resumes at its next tick. A thread that is away for longer was not running. */
#define LONGEST_TICK 10000000
#define N_PROBES 200
#define MOST_ROWS 100000 /* that one search looks at */

/* The nearest row from @row on, in the direction of @step, that is like @like; or PS_NONE. */
static guint32
find_neighbour (const PsProfile *profile, gint64 row, int step, const PsLoss *loss, guint32 like)
{
  const PsSamples *samples = &profile->samples;

  for (guint n = 0; n < MOST_ROWS && row >= 0 && row < samples->n; n++, row += step)
    {
      if (MAX (samples->time[row], loss->time) - MIN (samples->time[row], loss->time) >
          LONGEST_TICK)
        break;
      if (profile->threads[samples->thread[row]].tid == loss->tid &&
          (like == PS_NONE || (samples->event[row] == samples->event[like] &&
                               samples->cpu[row] == samples->cpu[like])))
        return row;
    }
  return PS_NONE;
}

/* What the pause would have cost at the pace of the sample before it, in samples of the usual
 * period. At a frequency, perf starts with periods so short that they are throttled. */
static double
measure_pause (const PsProfile *profile, const PsLoss *loss)
{
  const guint64 *time = profile->samples.time;
  gint64 later = ps_samples_find_time (&profile->samples, loss->time + 1);
  guint32 last = find_neighbour (profile, later - 1, -1, loss, PS_NONE), before, row = last;
  guint64 longest = 0;
  PsCost all;

  if (last == PS_NONE ||
      (before = find_neighbour (profile, (gint64) last - 1, -1, loss, last)) == PS_NONE ||
      time[before] == time[last])
    return 1;

  /* The sample that brings it about is written after the record of it. */
  for (guint32 i = 0, next;
       i < 2 && (next = find_neighbour (profile, (gint64) row + 1, 1, loss, last)) != PS_NONE;
       i++, row = next)
    longest = MAX (longest, time[next] - time[row]);

  all = profile->events[profile->samples.event[last]].total;
  return MAX (((double) longest / (double) (time[last] - time[before]) - 1) *
                  (double) profile->samples.period[last] * (double) all.samples /
                  (double) MAX (all.period, 1),
              1);
}

double
ps_profile_estimate_throttled (const PsProfile *self)
{
  guint64 stride = self->totals.throttles / N_PROBES + 1, n_seen = 0, n_probes = 0;
  double sum = 0;

  for (const PsLoss *loss = self->losses; loss < self->losses + self->n_losses; loss++)
    if (loss->count == 0 && n_seen++ % stride == 0)
      {
        sum += measure_pause (self, loss);
        n_probes++;
      }
  return (double) self->totals.throttles * (n_probes > 0 ? sum / (double) n_probes : 1);
}
