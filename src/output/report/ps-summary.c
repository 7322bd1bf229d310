#include "config.h"

#include "ps-summary.h"

#include <glib/gi18n.h>

#include "ps-cost-output.h"
#include "ps-event-names.h"
#include "ps-format.h"
#include "ps-health.h"
#include "ps-text-table.h"

static const char *const formats[] = {
  [PS_FILE_PERF_DATA] = "perf.data", [PS_FILE_PERF_SCRIPT] = "perf script",
  [PS_FILE_FOLDED] = "folded",       [PS_FILE_PPROF] = "pprof",
  [PS_FILE_MIXED] = "mixed",
};

/* Takes @value, and leaves the row out when there is none. */
static void
add_fact (PsTextTable *table, const char *label, char *value)
{
  if (value == NULL)
    return;

  ps_text_table_add (table, label);
  ps_text_table_take (table, value);
}

static char *
count_unless_zero (guint64 count)
{
  return count > 0 ? ps_format_count (count) : NULL;
}

static gboolean
has_count (const PsProfile *profile)
{
  return !(profile->has & PS_HAS_SUMS);
}

/* pprof's events are all of the same samples. */
static guint64
count_samples (const PsProfile *profile)
{
  guint64 most = 0;

  for (guint32 i = 0; i < profile->n_events; i++)
    most = MAX (most, profile->events[i].total.samples);
  return profile->info->format == PS_FILE_PPROF ? most : profile->samples.n;
}

static void
write_json_if (PsJson *json, const char *key, gboolean is_known, guint64 number)
{
  if (is_known)
    ps_json_uint (json, key, number);
  else
    ps_json_string (json, key, NULL);
}

static void
write_facts (FILE *out, const PsProfile *profile)
{
  const PsFileInfo *info = profile->info;
  const PsTotals *totals = &profile->totals;
  gboolean is_recording = info->format == PS_FILE_PERF_DATA;
  g_autoptr (PsTextTable) table = ps_text_table_new ();

  ps_text_table_add_column (table, NULL, FALSE);
  ps_text_table_add_column (table, NULL, FALSE);

  add_fact (table, _ ("Format"), g_strdup (is_recording ? NULL : formats[info->format]));
  add_fact (table, _ ("Command"),
            info->command_line != NULL ? g_strjoinv (" ", info->command_line) : NULL);
  add_fact (table, _ ("Host"), g_strdup (info->hostname));
  add_fact (table, _ ("Kernel"), g_strdup (info->os_release));
  add_fact (table, _ ("Architecture"), g_strdup (info->machine));
  add_fact (table, _ ("Processor"), g_strdup (info->cpu_description));
  add_fact (table, _ ("CPU ID"), g_strdup (info->cpuid));
  add_fact (table, _ ("CPUs"), count_unless_zero (info->n_cpus));
  add_fact (table, _ ("Recorded by perf"),
            info->perf_version != NULL && *info->perf_version != '\0'
                ? g_strdup (info->perf_version)
                : NULL);
  add_fact (table, _ ("Duration"),
            totals->last_time > 0 ? ps_format_duration (totals->last_time - totals->first_time)
                                  : NULL);
  add_fact (table, _ ("Samples"),
            has_count (profile) ? ps_format_count (count_samples (profile)) : NULL);
  add_fact (table, _ ("Threads"),
            is_recording || totals->n_tids > 0 ? ps_format_count (totals->n_tids) : NULL);
  add_fact (table, _ ("Branch entries"), count_unless_zero (totals->branch_entries));
  add_fact (table, _ ("Lost samples"),
            is_recording ? ps_format_count (totals->lost_samples) : NULL);
  add_fact (table, _ ("Lost records"), count_unless_zero (totals->lost_events));
  ps_text_table_print (table, out, 0);
}

static void
write_events (FILE *out, const PsProfile *profile)
{
  g_autoptr (PsTextTable) table = ps_text_table_new ();

  ps_text_table_add_column (table, "#", TRUE);
  ps_text_table_add_column (table, _ ("Event"), FALSE);
  ps_text_table_add_column (table, has_count (profile) ? _ ("Samples") : NULL, TRUE);
  ps_text_table_add_column (table, _ ("Cost"), TRUE);

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *event = &profile->events[i];

      ps_text_table_take (table, g_strdup_printf ("%u", i));
      ps_text_table_add (table, event->name);
      ps_text_table_take (table,
                          event->has & PS_HAS_SUMS ? NULL : ps_format_count (event->total.samples));
      ps_text_table_take (table, event->unit != PS_UNIT_SAMPLES && event->total.samples > 0
                                     ? ps_format_value (event->total.period, event->unit)
                                     : NULL);
    }

  putc ('\n', out);
  ps_text_table_print (table, out, 0);

  for (guint32 i = 0; profile->catalog != NULL && i < profile->n_events; i++)
    {
      const PsPmuEvent *entry = ps_profile_get_catalog_event (profile, i);
      g_autofree char *note = ps_profile_explain_event_name (profile, i);

      if (entry != NULL)
        fprintf (out, "\n%s\n  %s\n", profile->events[i].name, entry->entry.brief);
      if (entry != NULL && note != NULL)
        fprintf (out, "  %s\n", note);
    }
}

static void
add_remark (PsTextTable *table, const char *label, const char *text)
{
  if (text != NULL)
    add_fact (table, NULL, g_strconcat (label, text, NULL));
}

static void
write_health (FILE *out, const PsProfile *profile)
{
  g_autoptr (GArray) items = ps_health_check (profile);

  fprintf (out, "\n%s\n",
           items->len > 0 ? _ ("Health, by the share of the cost that is touched:")
                          : _ ("Health: no problems found."));

  for (guint i = 0; i < items->len; i++)
    {
      const PsHealthItem *item = &g_array_index (items, PsHealthItem, i);
      const GPtrArray *tried = item->dso != PS_NONE ? profile->dsos[item->dso].status.tried : NULL;
      g_autofree char *share = ps_format_share (item->share);
      g_autofree char *label = g_strdup_printf ("%7s", item->share > 0 ? share : "");
      g_autoptr (PsTextTable) table = ps_text_table_new ();

      ps_text_table_add_column (table, NULL, TRUE);
      ps_text_table_add_column (table, NULL, FALSE);
      add_fact (table, label, g_strdup (item->title));
      add_remark (table, "", item->detail);
      if (item->event != NULL)
        add_fact (table, NULL, g_strdup_printf (_ ("The share is of the event %s."), item->event));
      add_remark (table, "", item->remedy);
      add_remark (table, "  $ ", item->command);

      if (tried != NULL && tried->len > 0 && item->kind != PS_HEALTH_BINARY_UNVERIFIED)
        {
          add_remark (table, "", _ ("Places tried:"));
          for (guint j = 0; j < tried->len; j++)
            add_remark (table, "  ", tried->pdata[j]);
        }

      putc ('\n', out);
      ps_text_table_print (table, out, 0);
    }
}

void
ps_summary_write_text (FILE *out, const PsProfile *profile)
{
  write_facts (out, profile);
  write_events (out, profile);
  write_health (out, profile);
}

static void
write_strings (PsJson *json, const char *key, const GPtrArray *strings)
{
  ps_json_begin_array (json, key);
  for (guint i = 0; strings != NULL && i < strings->len; i++)
    ps_json_string (json, NULL, strings->pdata[i]);
  ps_json_end_array (json);
}

static void
write_json_header (PsJson *json, const PsFileInfo *info)
{
  ps_json_begin_array (json, "command_line");
  for (char **argument = info->command_line; argument != NULL && *argument != NULL; argument++)
    ps_json_string (json, NULL, *argument);
  ps_json_end_array (json);

  ps_json_string (json, "format", formats[info->format]);
  ps_json_string (json, "hostname", info->hostname);
  ps_json_string (json, "os_release", info->os_release);
  ps_json_string (json, "arch", info->machine);
  ps_json_string (json, "cpu_description", info->cpu_description);
  ps_json_string (json, "cpuid", info->cpuid);
  ps_json_uint (json, "cpus", info->n_cpus);
  ps_json_string (json, "perf_version", info->perf_version);
}

static void
write_json_totals (PsJson *json, const PsProfile *profile)
{
  const PsTotals *totals = &profile->totals;
  gboolean is_recording = profile->info->format == PS_FILE_PERF_DATA;
  gboolean has_times =
      (is_recording && !(profile->has & PS_HAS_FILES)) || (profile->has & PS_HAS_TIMES);

  write_json_if (json, "samples", has_count (profile), count_samples (profile));
  write_json_if (json, "threads", is_recording || totals->n_tids > 0, totals->n_tids);
  ps_json_uint (json, "branch_entries", totals->branch_entries);
  ps_json_uint (json, "branch_mispredicted", totals->branch_mispredicted);
  write_json_if (json, "callchain_entries", is_recording || totals->callchain_entries > 0,
                 totals->callchain_entries);
  write_json_if (json, "lost_samples", is_recording, totals->lost_samples);
  write_json_if (json, "lost_events", is_recording || totals->lost_events > 0, totals->lost_events);
  write_json_if (json, "throttles", is_recording, totals->throttles);
  write_json_if (json, "first_time_ns", has_times, totals->first_time);
  write_json_if (json, "last_time_ns", has_times, totals->last_time);

  ps_json_begin_array (json, "events");
  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    {
      ps_json_begin_object (json, NULL);
      ps_json_string (json, "name", event->name);
      ps_json_string (json, "recorded_name", event->recorded_name);
      write_json_if (json, "samples", !(event->has & PS_HAS_SUMS), event->total.samples);
      ps_json_uint (json, "period", event->total.period);
      ps_json_string (json, "unit", ps_unit_to_string (event->unit));
      write_json_if (json, "type", is_recording, event->encoding.type);
      ps_json_address (json, "config", event->encoding.config);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
write_json_stack_ends (PsJson *json, const PsSamples *samples)
{
  guint64 counts[PS_N_STACK_ENDS] = { 0 };

  for (guint32 row = 0; row < samples->n; row++)
    counts[samples->stack_end[row]]++;

  ps_json_begin_object (json, "stack_ends");
  for (PsStackEnd end = 0; end < PS_N_STACK_ENDS; end++)
    if (counts[end] > 0)
      ps_json_uint (json, ps_stack_end_to_string (end), counts[end]);
  ps_json_end_object (json);
}

static void
write_json_binaries (PsJson *json, const PsProfile *profile)
{
  static const char *const states[] = {
    [PS_BINARY_MISSING] = "missing",
    [PS_BINARY_MISMATCHED] = "mismatched",
    [PS_BINARY_UNVERIFIED] = "unverified",
    [PS_BINARY_VERIFIED] = "verified",
  };

  ps_json_begin_array (json, "binaries");
  for (const PsDso *dso = profile->dsos + 1; dso < profile->dsos + profile->n_dsos; dso++)
    {
      g_autofree char *build_id = ps_build_id_to_string (&dso->build_id);

      ps_json_begin_object (json, NULL);
      ps_json_string (json, "name", dso->name);
      ps_json_string (json, "path", dso->path);
      ps_json_string (json, "build_id", *build_id != '\0' ? build_id : NULL);
      ps_json_string (json, "state",
                      dso->kind == PS_DSO_NAMED ? "not-needed" : states[dso->status.state]);
      ps_json_string (json, "file", dso->status.path);
      ps_json_string (json, "debug_file", dso->status.debug_path);
      ps_json_bool (json, "has_symbols", dso->status.has_symbols);
      ps_json_bool (json, "has_debug_info", dso->status.has_debug_info);
      write_strings (json, "tried", dso->status.tried);
      write_strings (json, "problems", dso->status.problems);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

/* `warnings` has all that could make an answer wrong, as plain sentences. */
static void
write_json_health (PsJson *json, const PsProfile *profile)
{
  g_autoptr (GArray) items = ps_health_check (profile);

  ps_json_begin_array (json, "warnings");
  for (guint i = 0; i < items->len; i++)
    {
      const PsHealthItem *item = &g_array_index (items, PsHealthItem, i);
      g_autofree char *text = g_strdup_printf ("%s. %s", item->title, item->detail);

      if (item->kind == PS_HEALTH_DAMAGED || item->kind == PS_HEALTH_NOTICE)
        ps_json_string (json, NULL, item->detail);
      else if (item->serious)
        ps_json_string (json, NULL, text);
    }
  ps_json_end_array (json);

  ps_json_begin_array (json, "health");
  for (guint i = 0; i < items->len; i++)
    {
      const PsHealthItem *item = &g_array_index (items, PsHealthItem, i);

      ps_json_begin_object (json, NULL);
      ps_json_string (json, "kind", ps_health_kind_to_string (item->kind));
      ps_json_bool (json, "serious", item->serious);
      ps_json_double (json, "share", item->share);
      ps_json_string (json, "event", item->event);
      ps_json_string (json, "title", item->title);
      ps_json_string (json, "detail", item->detail);
      ps_json_string (json, "remedy", item->remedy);
      ps_json_string (json, "command", item->command);
      ps_json_string (json, "binary", item->dso != PS_NONE ? profile->dsos[item->dso].name : NULL);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

void
ps_summary_write_json (FILE *out, const PsProfile *profile)
{
  PsJson json = { out };

  ps_json_begin_object (&json, NULL);
  write_json_header (&json, profile->info);
  write_json_totals (&json, profile);
  if (has_count (profile) && profile->info->format != PS_FILE_PPROF)
    write_json_stack_ends (&json, &profile->samples);
  write_json_health (&json, profile);
  write_json_binaries (&json, profile);
  ps_json_end_object (&json);
}
