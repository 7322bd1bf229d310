/* Samples that read counters. A reading becomes the change since the last one, scaled up where the
 * event had to take turns with others on the hardware's counters.
 *
 * Time enabled above time running does not prove that. perf follows a thread with one counter for
 * each CPU, and all of them are enabled while the thread runs on any. So the time enabled is taken
 * once for a thread, and held against the time running of all its counters, on every kind of core.
 */

#include "ps-load-private.h"

#include <float.h>

/* Clocks that are read one after the other differ by less than this. */
#define TOLERANCE 0.01

typedef struct
{
  PsReading last;
  guint64 value;
  guint32 n_readings;
  guint32 owner;
  guint16 event;
  gboolean shared; /* it has seen several threads, so it follows a CPU */
} Counter;

typedef struct
{
  double enabled, running;
  double unseen; /* how long counters can have run after their last samples */
} Times;

typedef struct
{
  PsLoad *load;
  GArray *counters;
  PsIdMap ids;
  guint64 *clocks; /* for each owner, the time enabled so far */
  Times *times;    /* for each event that is a whole */
} Scale;

static Counter *
get_counter (Scale *self, guint32 row)
{
  const PsReading *reading = &self->load->counters[row];
  guint32 id = ps_id_map_intern (&self->ids, reading->counter, self->counters->len);

  if (id == self->counters->len)
    {
      Counter fresh = { .last = *reading, .event = self->load->profile->samples.event[row] };

      g_array_append_val (self->counters, fresh);
    }

  return &g_array_index (self->counters, Counter, id);
}

/* A counter that went back was reset. */
static inline guint64
advance (guint64 *last, guint64 now)
{
  guint64 change = now >= *last ? now - *last : now;

  *last = now;
  return change;
}

static void
read_to_the_end (Scale *self, const guint32 *order, guint32 n)
{
  for (guint32 i = 0; i < n; i++)
    if (self->load->counters[order[i]].counter != 0)
      {
        Counter *counter = get_counter (self, order[i]);

        counter->shared |= counter->last.tid != self->load->counters[order[i]].tid;
        counter->last = self->load->counters[order[i]];
        counter->n_readings++;
      }
}

static void
sum_times (Scale *self)
{
  const PsEvent *events = self->load->profile->events;
  g_auto (PsIdMap) owners = { 0 };

  for (guint32 i = 0; i < self->counters->len; i++)
    {
      Counter *counter = &g_array_index (self->counters, Counter, i);
      guint32 whole = events[counter->event].whole;
      Times *times = &self->times[whole];
      guint64 *clock;

      counter->owner =
          counter->shared ? i : ps_id_map_intern (&owners, ps_pair (whole, counter->last.tid), i);
      clock = &self->clocks[counter->owner];
      times->enabled += (double) (MAX (*clock, counter->last.enabled) - *clock);
      *clock = MAX (*clock, counter->last.enabled);
      times->running += (double) counter->last.running;
      if (!counter->shared)
        times->unseen += (double) counter->last.running / counter->n_readings;
    }
}

static void
judge_events (Scale *self)
{
  PsProfile *profile = self->load->profile;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];
      Times times = self->times[event->whole];
      gboolean took_turns = ps_event_needs_counter (event) &&
                            times.running + times.unseen < times.enabled * (1 - TOLERANCE);

      if (times.enabled > 0 && times.running > 0)
        event->counted = took_turns ? MAX ((float) (times.running / times.enabled), FLT_MIN) : 1;
    }
}

/* Each sample is scaled by itself, since an event's turns can be longer in one phase of a program
 * than in another. */
static guint64
weigh (Scale *self, guint32 row)
{
  const PsProfile *profile = self->load->profile;
  const PsReading *reading = &self->load->counters[row];
  Counter *counter = get_counter (self, row);
  guint64 change = advance (&counter->value, profile->samples.period[row]);
  float counted = profile->events[counter->event].counted;
  guint64 *clock = &self->clocks[counter->owner], enabled, running;

  if (change == 0 || counted == 0 || counted == 1)
    return change;

  running = advance (&counter->last.running, reading->running);
  enabled = reading->enabled - MIN (*clock, reading->enabled);
  *clock += enabled;
  if (running == 0 || enabled == 0)
    return change;
  return (guint64) CLAMP ((double) change * (double) enabled / (double) running + 0.5, 1, 0x1p63);
}

guint32
ps_load_weigh_counters (PsLoad *load, guint32 *order, guint32 n)
{
  g_autoptr (GArray) counters = g_array_new (FALSE, FALSE, sizeof (Counter));
  g_autofree Times *times = g_new0 (Times, load->profile->n_events);
  g_autofree guint64 *clocks = NULL;
  Scale self = { load, counters, .times = times };
  guint32 n_kept = 0;

  read_to_the_end (&self, order, n);
  self.clocks = clocks = g_new0 (guint64, counters->len);
  sum_times (&self);
  judge_events (&self);

  for (guint32 i = 0; i < counters->len; i++)
    clocks[i] = g_array_index (counters, Counter, i).last.running = 0;

  /* As in perf, no change is no sample. */
  for (guint32 i = 0; i < n; i++)
    if (load->counters[order[i]].counter == 0 ||
        (load->profile->samples.period[order[i]] = weigh (&self, order[i])) > 0)
      order[n_kept++] = order[i];

  ps_id_map_clear (&self.ids);
  return n_kept;
}
