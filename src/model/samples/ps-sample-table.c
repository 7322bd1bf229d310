#include "config.h"

#include "ps-sample-table-private.h"

#include "ps-event-choice.h"
#include "ps-format.h"
#include "ps-timeline.h"
#include "ps-worker.h"

#include <glib/gi18n.h>

typedef struct
{
  PsSampleList *list;
  PsPayloadCache *payloads;
  guint64 origin;
} Rows;

static void
rows_free (gpointer data)
{
  Rows *rows = data;

  ps_clear_later (&rows->list, g_object_unref);
  ps_payload_cache_unref (rows->payloads);
  g_free (rows);
}

gboolean
ps_selection_has_payloads (const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;

  return selection->samples == &profile->samples &&
         ((selection->event != PS_NONE ? profile->events[selection->event].has : profile->has) &
          PS_HAS_PAYLOADS);
}

guint32
ps_sample_list_get_function (PsSampleList *list, guint position)
{
  const PsSelection *selection = ps_sample_list_get_selection (list);
  guint32 site = ps_selection_get_site (selection, ps_sample_list_get_row (list, position));

  return ps_profile_site_frame (selection->profile, site, selection->spec->inlines)->function;
}

static void
get_value (gpointer data, guint position, guint column, PsValue *value)
{
  const Rows *rows = data;
  const PsSelection *selection = ps_sample_list_get_selection (rows->list);
  const PsProfile *profile = selection->profile;
  const PsSamples *samples = selection->samples;
  guint32 row = ps_sample_list_get_row (rows->list, position);
  const PsThread *thread = &profile->threads[samples->thread[row]];
  const PsLocation *location =
      ps_profile_site_location (profile, ps_selection_get_site (selection, row));

  switch (column)
    {
    case PS_SAMPLE_KEY_TIME:
      if (samples->time[row] >= rows->origin)
        ps_value_set_count (value, samples->time[row] - rows->origin);
      else if (samples->time[row] != 0)
        value->text = ps_sample_format_time (samples->time[row], rows->origin);
      if (value->purpose == PS_PURPOSE_TOOLTIP && samples->time[row] != 0)
        {
          g_autofree char *stamp = ps_format_timestamp (samples->time[row]);

          value->tooltip = g_strdup_printf (_ ("%s s on the recording’s own clock"), stamp);
        }
      break;
    case PS_SAMPLE_KEY_THREAD:
      value->text = g_strdup_printf ("%s (%d)", thread->comm, thread->tid);
      break;
    case PS_SAMPLE_KEY_CPU:
      if (samples->cpu[row] >= 0)
        ps_value_set_id (value, samples->cpu[row]);
      break;
    case PS_SAMPLE_KEY_EVENT:
      value->text = value->purpose == PS_PURPOSE_SCREEN
                        ? ps_event_name_shorten (ps_sample_get_title (profile, samples, row))
                        : g_strdup (ps_sample_get_title (profile, samples, row));
      break;
    case PS_SAMPLE_KEY_PERIOD:
      ps_value_set_count (value, samples->period[row]);
      break;
    case PS_SAMPLE_KEY_WEIGHT:
      ps_value_set_count (value, samples->weight[row]);
      break;
    case PS_SAMPLE_KEY_FUNCTION:
      ps_value_set_function (value, profile, ps_sample_list_get_function (rows->list, position),
                             selection->spec->inlines && location->n_frames > 1);
      break;
    case PS_SAMPLE_KEY_DSO:
      value->text = g_strdup (profile->dsos[location->dso].name);
      value->dim = TRUE;
      break;
    case PS_SAMPLE_KEY_PAYLOAD:
    default:
      value->text = value->purpose >= PS_PURPOSE_TEXT ? ps_payload_cache_read (rows->payloads, row)
                                                      : ps_payload_cache_dup (rows->payloads, row);
      break;
    }
}

static void
add (PsTable *table,
     PsSampleKey key,
     const char *title,
     PsValueType type,
     gsize width,
     PsColumnFlags flags)
{
  ps_table_add_column (table,
                       &(PsColumn){ key, NULL, title, type, width, PS_COLUMN_SORTS | flags });
}

PsTable *
ps_sample_table_new (PsSampleList *list, PsPayloadCache *payloads)
{
  const PsSelection *selection = ps_sample_list_get_selection (list);
  const PsProfile *profile = selection->profile;
  gboolean has_waits = selection->samples != &profile->samples;
  gboolean is_one_event = !has_waits && selection->event != PS_NONE;

  Rows rows = { g_object_ref (list), ps_payload_cache_ref (payloads),
                ps_timeline_find_origin (profile) };
  PsTable *table = ps_table_new (g_list_model_get_n_items (G_LIST_MODEL (list)), get_value,
                                 g_memdup2 (&rows, sizeof rows), rows_free);
  g_autofree char *last_time = ps_format_timestamp (profile->totals.last_time -
                                                    MIN (rows.origin, profile->totals.last_time));
  gboolean has_payloads = ps_selection_has_payloads (selection);
  gsize event_width = 0, thread_width = 0;
  guint n_events = 0;

  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].total.samples > 0)
      {
        n_events++;
        event_width = MAX (event_width, strnlen (profile->events[i].name, 18));
      }
  for (guint32 i = 0; i < profile->n_threads && thread_width < 9; i++)
    thread_width = MAX (thread_width, strnlen (profile->threads[i].comm, 9));

  /* A narrow window keeps what tells samples apart. The inspector has the rest. */
  if (profile->has & PS_HAS_TIMES)
    add (table, PS_SAMPLE_KEY_TIME, N_ ("Time"), PS_VALUE_TIME, strlen (last_time), 0);
  if (profile->has & PS_HAS_THREADS)
    add (table, PS_SAMPLE_KEY_THREAD, N_ ("Thread"), PS_VALUE_TEXT, thread_width + 7,
         PS_COLUMN_OPTIONAL | PS_COLUMN_GOES_LAST);
  if (has_waits)
    add (table, PS_SAMPLE_KEY_EVENT, N_ ("State"), PS_VALUE_TEXT, 14, 0);
  else
    add (table, PS_SAMPLE_KEY_EVENT, N_ ("Event"), PS_VALUE_TEXT, event_width,
         n_events > 1 && !is_one_event ? PS_COLUMN_EXPANDS : PS_COLUMN_OPTIONAL);
  if (profile->has & PS_HAS_CPUS)
    add (table, PS_SAMPLE_KEY_CPU, N_ ("CPU"), PS_VALUE_ID, 5, PS_COLUMN_OPTIONAL);
  if (has_waits)
    ps_table_add_column (table,
                         &(PsColumn){ PS_SAMPLE_KEY_PERIOD, NULL, N_ ("Length"), PS_VALUE_AMOUNT, 8,
                                      PS_COLUMN_SORTS, PS_UNIT_NANOSECONDS });
  else
    add (table, PS_SAMPLE_KEY_PERIOD, N_ ("Period"), PS_VALUE_COUNT, 8, PS_COLUMN_OPTIONAL);
  if (!has_waits && profile->samples.weight != NULL)
    add (table, PS_SAMPLE_KEY_WEIGHT, N_ ("Weight"), PS_VALUE_COUNT, 6, 0);
  add (table, PS_SAMPLE_KEY_DSO, N_ ("Binary"), PS_VALUE_TEXT, 13, PS_COLUMN_OPTIONAL);
  add (table, PS_SAMPLE_KEY_FUNCTION, N_ ("Function"), PS_VALUE_FUNCTION, has_payloads ? 18 : 12,
       has_payloads ? PS_COLUMN_OPTIONAL : PS_COLUMN_EXPANDS);
  if (has_payloads)
    add (table, PS_SAMPLE_KEY_PAYLOAD, N_ ("Payload"), PS_VALUE_TEXT, 38, PS_COLUMN_EXPANDS);
  return table;
}
