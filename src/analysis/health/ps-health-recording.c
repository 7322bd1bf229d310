#include "config.h"

#include "ps-health-private.h"

#include <glib/gi18n.h>

#include "ps-multiplexing.h"
#include "ps-record-events.h"
#include "ps-record-host.h"
#include "ps-text.h"
#include "ps-throttling.h"

#define HIGH_FREQUENCY 10000
#define USUAL_FREQUENCY 999
#define PERF_BUFFER_SIZE (512 << 10)
#define LARGE_BUFFER_SIZE (16 << 20)

static void
check_file (PsHealthCheck *self)
{
  const PsProfile *profile = self->profile;

  for (guint i = 0; i < profile->warnings->len; i++)
    if (profile->info->damaged || i >= profile->info->warnings->len)
      ps_health_add (self, PS_HEALTH_DAMAGED, 1,
                     _ ("Part of the recording is missing or unreadable"),
                     profile->warnings->pdata[i], NULL);
    else
      ps_health_add (self, PS_HEALTH_NOTICE, 0, _ ("Part of the recording is not shown"),
                     profile->warnings->pdata[i], NULL)
          ->serious = FALSE;
}

/* @option is "freq" or "count". */
static void
set_rate (PsRecordLine *line, const char *option, guint64 number)
{
  g_autofree char *value = g_strdup_printf ("%" G_GUINT64_FORMAT, MAX (number, 1));

  ps_record_events_clear_rates (line);
  ps_record_line_add (line, option, value);
}

/* FALSE where every occurrence is recorded, which a remedy must leave so. */
static gboolean
lower_rate (PsRecordLine *line, const PsEvent *event)
{
  if (event->frequency > 1)
    set_rate (line, "freq", MIN (event->frequency / 2, USUAL_FREQUENCY));
  else if (event->period > 1)
    set_rate (line, "count", MIN (event->period, G_MAXUINT32) * 4);
  return event->frequency > 1 || event->period > 1;
}

static void
report_no_samples (PsHealthCheck *self)
{
  PsRecordLine *line;

  if (self->profile->info->format != PS_FILE_PERF_DATA)
    {
      ps_health_add (self, PS_HEALTH_NO_SAMPLES, 1, _ ("The recording has no samples"),
                     _ ("The file holds no stack with a cost."), NULL);
      return;
    }

  line = ps_health_start_line (self);
  ps_record_events_clear_rates (line);
  ps_record_line_remove (line, "filter");
  ps_record_line_remove (line, "no-samples");
  ps_record_line_remove (line, "delay");
  ps_record_line_set (line, "event", "cpu-clock");
  ps_health_add (
      self, PS_HEALTH_NO_SAMPLES, 1, _ ("The recording has no samples"),
      _ ("The program may have ended at once or stayed idle, or the event may never have "
         "occurred."),
      _ ("Record a longer run, or an event that this machine counts."))
      ->command = ps_health_spell_line (line);
}

static void
check_samples (PsHealthCheck *self)
{
  const PsEvent *event = self->event;
  guint n = (guint) self->shares.n_samples;
  PsHealthItem *item;

  /* Where every occurrence is recorded, few samples are still an exact count. */
  if (n < FEW_SAMPLES && !(event->has & PS_HAS_SUMS) &&
      (event->total.period > event->total.samples || event->kind == PS_EVENT_KIND_CPU_TIME ||
       event->kind == PS_EVENT_KIND_CYCLES) &&
      !(event->kind == PS_EVENT_KIND_TRACEPOINT && event->period == 1))
    {
      g_autoptr (PsRecordLine) line = ps_health_start_line (self);
      g_autofree char *detail = g_strdup_printf (
          ngettext ("With %u sample, shares can be off by ten points or more.",
                    "With %u samples, shares can be off by ten points or more.", n),
          n);

      item = ps_health_add (self, PS_HEALTH_FEW_SAMPLES, 1, _ ("Too few samples to judge"), detail,
                            _ ("Record for longer, or at a higher frequency."));
      set_rate (line, "freq", HIGH_FREQUENCY);
      if (event->frequency < HIGH_FREQUENCY)
        item->command = ps_health_spell_line (g_steal_pointer (&line));
    }

  if (self->shares.ends[PS_STACK_END_NO_CHAIN] > 0.999 && self->profile->n_branches == 0)
    {
      item = ps_health_add (self, PS_HEALTH_NO_CHAINS, 1, _ ("The recording has no call chains"),
                            _ ("It shows where the cost was, but not who called that code."),
                            _ ("Record with call chains to get a call graph."));
      item->command = ps_health_spell_stacks (self, "dwarf");
      item->serious = FALSE;
    }
}

static void
report_lost (PsHealthCheck *self, guint64 lost, double share)
{
  g_autoptr (PsRecordLine) line = ps_health_start_line (self);
  g_autofree char *number = ps_text_from_count (lost);
  g_autofree char *title = g_strdup_printf (
      ngettext ("%s record was lost", "%s records were lost", MIN (lost, 1000000)), number);
  guint64 size = ps_record_line_get_buffer_size (line);
  guint64 limit = ps_record_host_probe ().largest_buffer;
  guint64 wanted = limit > 0 ? MIN (limit, LARGE_BUFFER_SIZE) : LARGE_BUFFER_SIZE;
  gboolean can_grow = wanted > (size > 0 ? size : PERF_BUFFER_SIZE);
  gboolean is_slower = lower_rate (line, self->event);
  PsHealthItem *item = ps_health_add (
      self, PS_HEALTH_LOST, share, title,
      _ ("The kernel made records faster than perf could save them, so busy periods count "
         "for too little."),
      can_grow || is_slower
          ? _ ("Record with a larger buffer or a lower frequency.")
          : _ ("Record fewer events, or raise kernel.perf_event_mlock_kb for a larger buffer."));

  if (can_grow)
    ps_record_line_set_buffer_size (line, wanted);
  if (can_grow || is_slower)
    item->command = ps_health_spell_line (g_steal_pointer (&line));
  item->serious = share >= WRONG_SHARE;
}

static void
check_losses (PsHealthCheck *self)
{
  const PsTotals *totals = &self->profile->totals;
  /* Newer kernels report one loss in both ways. */
  guint64 lost = MAX (totals->lost_samples, totals->lost_events);
  double share = (double) lost / ((double) lost + self->profile->samples.n + (lost == 0));
  double throttled = ps_profile_estimate_throttled (self->profile);

  if (share >= WRONG_SHARE / 10)
    report_lost (self, lost, share);

  share = throttled / MAX (throttled + self->profile->samples.n, 1);
  if (share >= WRONG_SHARE / 10)
    {
      g_autoptr (PsRecordLine) line = ps_health_start_line (self);
      PsHealthItem *item = ps_health_add (
          self, PS_HEALTH_THROTTLED, share, _ ("Sampling was throttled"),
          _ ("The kernel paused sampling because it took too much time, so totals are too low."),
          _ ("Record at a lower frequency, or raise kernel.perf_event_max_sample_rate."));

      item->serious = share >= WRONG_SHARE;
      if (lower_rate (line, self->event))
        item->command = ps_health_spell_line (g_steal_pointer (&line));
    }
}

static void
check_multiplexing (PsHealthCheck *self)
{
  const PsProfile *profile = self->profile;
  const PsEvent *least = NULL;
  gboolean unscaled = FALSE;

  for (guint32 i = 0; i < profile->n_events && !unscaled; i++)
    {
      const PsEvent *event = &profile->events[i];

      unscaled = event->total.samples > 0 && ps_profile_may_be_multiplexed (profile, i);
      if (event->counted > 0 && event->counted < (least != NULL ? least->counted : 1 - WRONG_SHARE))
        least = event;
    }

  if (unscaled)
    ps_health_add (self, PS_HEALTH_MULTIPLEXED, 1, _ ("The events may have shared counters"),
                   _ ("There are more events than the processor is sure to count at once, and the "
                      "samples do not say how long each was counted. Totals may be too low, and "
                      "ratios between events wrong."),
                   _ ("Record fewer events at a time, or put those of a ratio in one group, as in "
                      "-e '{cycles,instructions}'."));
  else if (least != NULL)
    {
      /* Translators: %s is an event, and %u a number from 0 to 100 */
      g_autofree char *detail = g_strdup_printf (
          _ ("%s was counted for only %u percent of the time. Costs are scaled up, so they are "
             "estimates."),
          least->name, (guint) (least->counted * 100 + 0.5));

      ps_health_add (self, PS_HEALTH_MULTIPLEXED, 1 - least->counted,
                     _ ("The events shared counters"), detail, _ ("Record fewer events at a time."))
          ->serious = FALSE;
    }
}

static void
check_switches (PsHealthCheck *self)
{
  const PsProfile *profile = self->profile;
  const PsEvent *event = profile->events;
  g_autofree char *detail = NULL;
  PsRecordLine *line;
  PsHealthItem *item;

  while (event < profile->events + profile->n_events && !event->skips_switches)
    event++;
  if (event == profile->events + profile->n_events)
    return;

  /* The plan moves the frequency to the events that it is meant for. */
  line = ps_health_start_line (self);
  set_rate (line, "freq", self->event->frequency > 0 ? self->event->frequency : USUAL_FREQUENCY);
  ps_record_line_set (line, "switch-events", NULL);
  detail = g_strdup_printf (_ ("%s was sampled like any other event, so most waits have no call "
                               "stack, or are missing altogether."),
                            event->name);
  item =
      ps_health_add (self, PS_HEALTH_SWITCHES_SAMPLED, 1, _ ("Only some switches were recorded"),
                     detail, _ ("Give the frequency to the other events, and not with -F or -c."));
  item->command = ps_health_spell_line (line);
  item->serious = FALSE;
}

void
ps_health_check_recording (PsHealthCheck *self)
{
  check_file (self);
  if (self->event == NULL)
    {
      report_no_samples (self);
      return;
    }

  check_samples (self);
  if (self->profile->info->format == PS_FILE_PERF_DATA)
    check_multiplexing (self);
  check_switches (self);
  check_losses (self);
}
