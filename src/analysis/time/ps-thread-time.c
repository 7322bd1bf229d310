#include "ps-thread-time.h"

#define SECOND 1000000000

guint64
ps_event_get_tick (const PsEvent *event)
{
  if (!ps_event_measures_running (event) || event->total.samples == 0)
    return 0;
  if (event->unit == PS_UNIT_NANOSECONDS)
    return event->total.period / event->total.samples;
  return event->frequency > 0 ? SECOND / event->frequency : 0;
}

gboolean
ps_row_get_span (const PsSelection *selection, guint32 row, PsRowSpan *span)
{
  const PsProfile *profile = selection->profile;
  const PsSamples *rows = selection->samples;
  guint64 length;
  guint32 leaf;

  if (!ps_selection_keeps (selection, row) || rows->time[row] == 0 ||
      profile->threads[rows->thread[row]].tid == 0)
    return FALSE;

  leaf = PS_PATH_FUNCTION (profile->paths.nodes[rows->path[row]].item);
  length = selection->unit == PS_UNIT_NANOSECONDS
               ? selection->periods[row]
               : ps_event_get_tick (&profile->events[rows->event[row]]);
  span->from = MAX (rows->time[row], selection->time_start);
  span->to = span->from + MIN (length, G_MAXUINT64 - span->from);
  span->state = leaf == PS_FUNCTION_BLOCKED     ? PS_ROW_BLOCKED
                : leaf == PS_FUNCTION_PREEMPTED ? PS_ROW_READY
                                                : PS_ROW_RUNNING;
  return TRUE;
}

/* The event that the user looks at, if it will do. Else a clock, and failing that cycles. */
static guint32
find_cpu_event (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  guint32 found = PS_NONE;

  for (guint32 i = profile->n_events; i-- > 0;)
    {
      const PsEvent *event = &profile->events[i];

      if (event->total.samples == 0 || event->whole != i ||
          (event->kind != PS_EVENT_KIND_CPU_TIME && event->kind != PS_EVENT_KIND_CYCLES))
        continue;
      if (i == selection->event)
        return i;
      if (found == PS_NONE || event->kind == PS_EVENT_KIND_CPU_TIME ||
          profile->events[found].kind == PS_EVENT_KIND_CYCLES)
        found = i;
    }
  return found;
}

static char *
dup_event_key (const PsProfile *profile, guint32 event)
{
  g_autoptr (GArray) choices = ps_event_choices_list (profile);

  for (guint i = 0; i < choices->len; i++)
    if (g_array_index (choices, PsEventChoice, i).event == event)
      return g_strdup (g_array_index (choices, PsEventChoice, i).key);
  return g_strdup_printf ("%u", event);
}

static PsSelection *
select_event (const PsSelection *before, const char *event, GCancellable *cancellable)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (before->spec);

  ps_query_spec_set_event (spec, event);
  spec->my_code = spec->by_weight = spec->elapsed = spec->idle = FALSE;
  spec->path_of = 0;
  return ps_selection_new_after (before, spec, cancellable, NULL);
}

PsSelection *
ps_select_cpu_time (const PsSelection *selection, GCancellable *cancellable)
{
  guint32 event = find_cpu_event (selection);
  g_autofree char *key = event != PS_NONE ? dup_event_key (selection->profile, event) : NULL;

  return key != NULL ? select_event (selection, key, cancellable) : NULL;
}

PsSelection *
ps_select_wall_clock (const PsSelection *selection, GCancellable *cancellable)
{
  return select_event (selection, PS_EVENT_WALL_CLOCK, cancellable);
}
