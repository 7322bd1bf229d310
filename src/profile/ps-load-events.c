/* What each event counts, and how much of it there is. */

#include "ps-load-private.h"

/* The upper half of a hardware event's config names the PMU of a hybrid processor. */
#define HARDWARE_EVENT(config) ((config) & 0xffffffff)

/* perf sums off-CPU time in the kernel and writes it at the end, with times from here up. */
#define OFF_CPU_TIME_BASE (G_MAXUINT64 << 32)

static PsUnit
unit_of (const PsEvent *event)
{
  const PsAttr *attr = event->attr;

  if (event->total.samples > 0 && event->total.period == 0)
    return PS_UNIT_SAMPLES;

  if (g_str_has_prefix (event->name, "offcpu-time"))
    return PS_UNIT_NANOSECONDS;

  if (attr->type == PERF_TYPE_SOFTWARE)
    {
      if (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK)
        return PS_UNIT_NANOSECONDS;
      if (attr->config == PERF_COUNT_SW_BPF_OUTPUT)
        return PS_UNIT_SAMPLES;
    }
  else if (attr->type == PERF_TYPE_HARDWARE)
    {
      if (HARDWARE_EVENT (attr->config) == PERF_COUNT_HW_CPU_CYCLES ||
          HARDWARE_EVENT (attr->config) == PERF_COUNT_HW_REF_CPU_CYCLES)
        return PS_UNIT_CYCLES;
      if (HARDWARE_EVENT (attr->config) == PERF_COUNT_HW_INSTRUCTIONS)
        return PS_UNIT_INSTRUCTIONS;
    }

  return PS_UNIT_EVENTS;
}

void
ps_load_describe_events (PsLoad *self)
{
  PsProfile *profile = self->profile;
  PsSamples *samples = &profile->samples;
  guint32 n_timed = ps_samples_find_time (samples, OFF_CPU_TIME_BASE);

  profile->n_events = ps_file_get_n_attrs (profile->file);
  profile->events = g_new0 (PsEvent, profile->n_events);

  for (guint32 row = 0; row < samples->n; row++)
    {
      PsEvent *event = &profile->events[samples->event[row]];

      event->total.samples++;
      event->total.period += samples->period[row];
      event->has_chains |= samples->stack_end[row] != PS_STACK_END_NO_CHAIN;
    }

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];

      event->attr = ps_file_get_attr (profile->file, i);
      event->name = event->attr->name;
      event->unit = unit_of (event);
    }

  if (n_timed > 0)
    {
      profile->totals.first_time = samples->time[0];
      profile->totals.last_time = samples->time[n_timed - 1];
    }

  for (guint32 row = n_timed; row < samples->n; row++)
    samples->time[row] = profile->totals.last_time;
}
