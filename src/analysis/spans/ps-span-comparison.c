#include "config.h"

#include "ps-span-comparison.h"

#include <glib/gi18n.h>

#include "ps-span-stats.h"

static gboolean
is_mark (const PsEvent *event)
{
  return event->kind == PS_EVENT_KIND_TRACEPOINT || event->kind == PS_EVENT_KIND_BPF_OUTPUT;
}

char *
ps_selection_dup_work_event (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autoptr (GArray) choices = ps_event_choices_list (profile);

  if (g_strcmp0 (selection->event_key, PS_EVENT_CRITICAL_PATH) == 0 ||
      (selection->event != PS_NONE && !is_mark (&profile->events[selection->event])))
    return g_strdup (selection->event_key);

  for (guint i = 0; i < choices->len; i++)
    {
      const PsEventChoice *choice = &g_array_index (choices, PsEventChoice, i);
      const PsEvent *event = &profile->events[choice->event];

      if (event->kind == PS_EVENT_KIND_CPU_TIME || ps_event_needs_counter (event))
        return g_strdup (choice->key);
    }
  return NULL;
}

PsDiff *
ps_spans_compare (const PsSelection *selection,
                  const char *events,
                  const char *event,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);
  g_autoptr (PsSelection) slow = NULL;
  g_autoptr (PsSelection) typical = NULL;

  if (event == NULL)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                           _ ("The recording does not show what happened within the spans. Record "
                              "with “-e cpu-clock/freq=999/ -g” too."));
      return NULL;
    }

  g_free (spec->spans.events);
  spec->spans.events = g_strdup (events);
  if (!ps_span_query_has_limits (&spec->spans))
    spec->spans.slowest = PS_DEFAULT_SLOWEST;
  if (g_strcmp0 (event, selection->event_key) != 0)
    spec->by_weight = spec->elapsed = FALSE;
  ps_query_spec_set_event (spec, event);

  spec->spans.typical = FALSE;
  if ((slow = ps_selection_new_after (selection, spec, cancellable, error)) == NULL)
    return NULL;
  spec->spans.typical = TRUE;
  if ((typical = ps_selection_new_after (slow, spec, cancellable, error)) == NULL)
    return NULL;

  if (slow->spans->n_kept == 0 || typical->spans->n_kept == 0)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                           slow->spans->n_kept == 0
                               ? _ ("The filters keep no spans, so there is nothing to compare.")
                               : _ ("No spans are shorter than the chosen ones, so there is "
                                    "nothing to compare them with."));
      return NULL;
    }

  return ps_diff_new_of_spans ((PsSelection *[]){ typical, slow },
                               (guint32[]){ ps_spans_get_stats (typical->spans).outermost,
                                            ps_spans_get_stats (slow->spans).outermost },
                               cancellable, error);
}
