#include "config.h"

#include "ps-sample-columns.h"

#include <glib/gi18n.h>

#include "ps-format.h"
#include "ps-sample-details.h"

static void
add (PsTableView *table,
     PsSampleKey key,
     const char *title,
     PsColumnKind kind,
     gsize width,
     PsColumnFlags flags)
{
  ps_table_view_add_column (table, key, title, kind, width, PS_COLUMN_SORTS | flags);
}

void
ps_sample_columns_set_up (PsTableView *table, const PsProfile *profile)
{
  g_autofree char *last_time = ps_format_timestamp (profile->totals.last_time);
  gsize event_width = 0, thread_width = 0;
  guint n_events = 0;
  gboolean has_cpus = FALSE, has_payloads = ps_profile_has_payloads (profile);

  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0)
      {
        n_events++;
        event_width = MAX (event_width, MIN (strlen (profile->events[i].name), 18));
        has_cpus |= (profile->events[i].attr->sample_type & PERF_SAMPLE_CPU) != 0;
      }
  for (guint32 i = 0; i < profile->n_threads; i++)
    thread_width = MAX (thread_width, MIN (strlen (profile->threads[i].comm), 9));

  for (PsSampleKey key = 0; key <= PS_SAMPLE_KEY_PAYLOAD; key++)
    if (ps_table_view_get_column (table, key) != NULL)
      ps_table_view_remove_column (table, key);

  /* A narrow window keeps what tells samples apart. The inspector has the rest. */
  add (table, PS_SAMPLE_KEY_TIME, _ ("Time"), PS_COLUMN_NUMBER, strlen (last_time), 0);
  add (table, PS_SAMPLE_KEY_THREAD, _ ("Thread"), PS_COLUMN_TEXT, thread_width + 7,
       PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST);
  add (table, PS_SAMPLE_KEY_EVENT, _ ("Event"), PS_COLUMN_TEXT, event_width,
       n_events > 1 ? 0 : PS_COLUMN_OPTIONAL);
  if (has_cpus)
    add (table, PS_SAMPLE_KEY_CPU, _ ("CPU"), PS_COLUMN_NUMBER, 3, PS_COLUMN_OPTIONAL);
  add (table, PS_SAMPLE_KEY_PERIOD, _ ("Period"), PS_COLUMN_NUMBER, 8, PS_COLUMN_OPTIONAL);
  if (profile->samples.weight != NULL)
    add (table, PS_SAMPLE_KEY_WEIGHT, _ ("Weight"), PS_COLUMN_NUMBER, 6, 0);
  add (table, PS_SAMPLE_KEY_DSO, _ ("Binary"), PS_COLUMN_TEXT, 13, PS_COLUMN_OPTIONAL);
  add (table, PS_SAMPLE_KEY_FUNCTION, _ ("Function"), PS_COLUMN_FUNCTION, has_payloads ? 18 : 15,
       has_payloads ? PS_COLUMN_OPTIONAL : PS_COLUMN_EXPANDS);
  if (has_payloads)
    add (table, PS_SAMPLE_KEY_PAYLOAD, _ ("Payload"), PS_COLUMN_TEXT, 38, PS_COLUMN_EXPANDS);
}

guint32
ps_sample_columns_get_function (PsSampleList *list, guint position)
{
  const PsSelection *selection = ps_sample_list_get_selection (list);
  guint32 site =
      ps_profile_sampled_site (selection->profile, ps_sample_list_get_row (list, position));

  return ps_profile_site_frame (selection->profile, site, selection->spec->inlines)->function;
}

void
ps_sample_columns_fill (
    PsSampleList *list, PsPayloadCache *payloads, guint position, PsSampleKey column, PsCell *cell)
{
  const PsSelection *selection = ps_sample_list_get_selection (list);
  const PsProfile *profile = selection->profile;
  const PsSamples *samples = &profile->samples;
  guint32 row = ps_sample_list_get_row (list, position);
  const PsThread *thread = &profile->threads[samples->thread[row]];
  const PsLocation *location =
      ps_profile_site_location (profile, ps_profile_sampled_site (profile, row));

  switch (column)
    {
    case PS_SAMPLE_KEY_TIME:
      cell->text = ps_format_timestamp (samples->time[row]);
      if (cell->wants_tooltip)
        {
          g_autofree char *since = ps_format_duration (samples->time[row] - samples->time[0]);

          cell->tooltip = g_strdup_printf (_ ("%s after the first sample"), since);
        }
      break;
    case PS_SAMPLE_KEY_THREAD:
      cell->text = g_strdup_printf ("%s (%d)", thread->comm, thread->tid);
      break;
    case PS_SAMPLE_KEY_CPU:
      cell->text =
          samples->cpu[row] >= 0 ? g_strdup_printf ("%d", samples->cpu[row]) : g_strdup ("—");
      break;
    case PS_SAMPLE_KEY_EVENT:
      cell->text = g_strdup (profile->events[samples->event[row]].name);
      break;
    case PS_SAMPLE_KEY_PERIOD:
      cell->text = ps_format_count (samples->period[row]);
      break;
    case PS_SAMPLE_KEY_WEIGHT:
      cell->text = ps_format_count (samples->weight[row]);
      break;
    case PS_SAMPLE_KEY_FUNCTION:
      cell->text =
          g_strdup (profile->functions[ps_sample_columns_get_function (list, position)].name);
      cell->inlined = selection->spec->inlines && location->n_frames > 1;
      break;
    case PS_SAMPLE_KEY_DSO:
      cell->text = g_strdup (profile->dsos[location->dso].name);
      cell->dim = TRUE;
      break;
    case PS_SAMPLE_KEY_PAYLOAD:
    default:
      cell->text = ps_payload_cache_dup (payloads, row, cell->for_export);
      break;
    }
}
