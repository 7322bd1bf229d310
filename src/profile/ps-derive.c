#include "config.h"

#include "ps-derive.h"

#include <glib/gi18n.h>

/* Inlining makes paths longer than stacks, but no real code comes near this many times. */
#define MAX_PATHS_PER_STACK 64
#define PATH_ALLOWANCE (1 << 22)
#define MAX_PATHS (1 << 30)

#define AHEAD 8

/* The upper half of a hardware event's config names the PMU of a hybrid processor. */
#define HARDWARE_EVENT(config) ((config) &0xffffffff)

static PsUnit
unit_of (const PsEvent *event)
{
  const PsAttr *attr = event->attr;

  if (event->total.samples > 0 && event->total.period == 0)
    return PS_UNIT_SAMPLES;

  if (ps_attr_is_off_cpu (attr))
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
ps_derive_events (PsProfile *profile)
{
  PsSamples *samples = &profile->samples;

  profile->n_events = ps_file_get_n_attrs (profile->file);
  profile->events = g_new0 (PsEvent, profile->n_events);

  for (guint32 i = 0; i < profile->n_events; i++)
    profile->events[i].least_period = G_MAXUINT64;

  /* While the event stays the same, its sums can stay in registers. */
  for (guint32 row = 0; row < samples->n;)
    {
      guint16 index = samples->event[row];
      PsEvent event = profile->events[index];

      for (; row < samples->n && samples->event[row] == index; row++)
        {
          event.total.samples++;
          event.total.period += samples->period[row];
          event.least_period = MIN (event.least_period, samples->period[row]);
          event.most_period = MAX (event.most_period, samples->period[row]);
          event.has_chains |= samples->stack_end[row] != PS_STACK_END_NO_CHAIN;
        }
      profile->events[index] = event;
    }

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];

      event->attr = ps_file_get_attr (profile->file, i);
      event->name = event->attr->name;
      event->unit = unit_of (event);
    }
}

gboolean
ps_derive_paths (PsProfile *profile, const PsProgress *progress, GError **error)
{
  g_autofree guint32 *paths = g_new (guint32, profile->stacks.n);
  guint32 limit =
      MIN ((guint64) profile->stacks.n * MAX_PATHS_PER_STACK + PATH_ALLOWANCE, MAX_PATHS);

  paths[PS_STACK_ROOT] = PS_STACK_ROOT;
  ps_stack_table_reserve (&profile->paths, profile->stacks.n / 2);

  for (guint32 i = 1; i < profile->stacks.n; i++)
    {
      const PsStackNode *node = &profile->stacks.nodes[i];
      const PsLocation *location = ps_profile_site_location (profile, node->item);
      const PsFrame *frames = &profile->frames[location->first_frame];
      guint32 path = paths[node->parent];

      if (i + 2 * AHEAD < profile->stacks.n)
        {
          __builtin_prefetch (&profile->sites[node[2 * AHEAD].item]);
          __builtin_prefetch (ps_profile_site_location (profile, node[AHEAD].item));
        }

      if (i % 65536 == 1 && ps_progress_cancelled (progress, error))
        return FALSE;

      if (profile->paths.n > limit)
        {
          g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("With inlined frames, the call graph is over the limit of %u nodes"),
                       limit);
          return FALSE;
        }

      for (guint32 n = location->n_frames; n > 0; n--)
        path = ps_stack_table_push (&profile->paths, path,
                                    PS_PATH_ITEM (frames[n - 1].function, n < location->n_frames));
      paths[i] = path;
    }

  ps_stack_table_freeze (&profile->paths);
  for (guint32 row = 0; row < profile->samples.n; row++)
    profile->samples.path[row] = paths[profile->samples.stack[row]];
  for (guint32 row = 0; row < profile->wall_clock.n; row++)
    profile->wall_clock.path[row] = paths[profile->wall_clock.stack[row]];
  return TRUE;
}
