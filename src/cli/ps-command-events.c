#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-catalog-search.h"
#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-event-facts.h"
#include "ps-event-names.h"
#include "ps-json.h"
#include "ps-metric.h"
#include "ps-text-table.h"

static char *opt_input, *opt_pmu, *opt_topic, *opt_command;
static gboolean opt_precise, opt_recorded, opt_perf_list, opt_details, opt_list_cpus;

static const GOptionEntry entries[] = {
  { "input", 'i', 0, G_OPTION_ARG_FILENAME, &opt_input,
    N_ ("List the events of this recording’s CPU"), N_ ("FILE") },
  { "recorded", 0, 0, G_OPTION_ARG_NONE, &opt_recorded, N_ ("Only the events in the recording") },
  { "pmu", 0, 0, G_OPTION_ARG_STRING, &opt_pmu, N_ ("Only the events of this PMU"), N_ ("NAME") },
  { "topic", 0, 0, G_OPTION_ARG_STRING, &opt_topic, N_ ("Only this topic or group of metrics"),
    N_ ("NAME") },
  { "precise", 0, 0, G_OPTION_ARG_NONE, &opt_precise, N_ ("Only events with precise samples") },
  { "perf-list", 0, 0, G_OPTION_ARG_NONE, &opt_perf_list, N_ ("Add what “perf list” knows") },
  { "details", 'v', 0, G_OPTION_ARG_NONE, &opt_details, N_ ("Print all that is known of each") },
  { "command", 0, 0, G_OPTION_ARG_STRING, &opt_command,
    N_ ("Print a perf command for the events and metrics that the arguments name"), "record|stat" },
  { "list-cpus", 0, 0, G_OPTION_ARG_NONE, &opt_list_cpus,
    N_ ("List the CPUs that there are catalogs for") },
  { NULL },
};

static const char *
null_if_empty (const char *text)
{
  return *text != '\0' ? text : NULL;
}

static void
write_event (PsJson *json, const PsCatalog *catalog, const PsPmuEvent *event)
{
  static const char *const precise[] = { "no", "can", "must" };
  g_autofree char *brief = ps_pmu_event_describe (event, FALSE);
  g_autofree char *full = ps_pmu_event_describe (event, TRUE);
  g_autoptr (PsEventUse) use = ps_event_use_new (catalog, event);

  ps_json_string (json, "alias", null_if_empty (event->alias));
  ps_json_string (json, "terms", event->terms);
  ps_json_string (json, "description", brief);
  ps_json_string (json, "long_description", full);
  ps_json_string (json, "spec", use->spec);

  if (event->kind == PS_PMU_EVENT_GENERIC)
    ps_json_uint (json, "type", event->type);
  for (guint i = 0; event->has_config && i < PS_N_CONFIGS; i++)
    if (i < 2 || event->config[i] != 0)
      ps_json_address (json, ps_config_name (i), event->config[i]);

  ps_json_bool (json, "incomplete", event->incomplete);
  ps_json_string (json, "precise", precise[event->precise]);
  ps_json_bool (json, "data_address", event->data_address);
  ps_json_string (json, "counters", null_if_empty (event->counters));
  ps_json_string (json, "errata", null_if_empty (event->errata));
}

static void
write_metric (PsJson *json, const PsCatalog *catalog, const PsMetric *metric)
{
  g_autoptr (GPtrArray) uses = ps_metric_list_events (metric, catalog);

  ps_json_string (json, "description", metric->entry.brief);
  ps_json_string (json, "long_description", metric->entry.details);
  ps_json_string (json, "formula", metric->formula);
  ps_json_string (json, "group", metric->groups);
  ps_json_string (json, "unit", metric->unit);
  ps_json_double (json, "scale", metric->scale);
  ps_json_string (json, "threshold", null_if_empty (metric->threshold));

  ps_json_begin_array (json, "events");
  for (guint i = 0; i < uses->len; i++)
    ps_json_string (json, NULL, ((PsEventUse *) uses->pdata[i])->name);
  ps_json_end_array (json);
}

static void
write_strings (PsJson *json, const char *key, const GPtrArray *strings)
{
  ps_json_begin_array (json, key);
  for (guint i = 0; i < strings->len; i++)
    ps_json_string (json, NULL, strings->pdata[i]);
  ps_json_end_array (json);
}

static void
write_json (FILE *out, const PsCatalog *catalog, const GPtrArray *found)
{
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "cpu", catalog->cpu);
  write_strings (&json, "cpus", catalog->models);

  for (gboolean metrics = FALSE; metrics <= TRUE; metrics++)
    {
      ps_json_begin_array (&json, metrics ? "metrics" : "events");
      for (guint i = 0; i < found->len; i++)
        {
          const PsCatalogEntry *entry = found->pdata[i];

          if (entry->is_metric != metrics)
            continue;

          ps_json_begin_object (&json, NULL);
          ps_json_string (&json, "name", entry->name);
          ps_json_string (&json, "pmu", entry->pmu);
          ps_json_string (&json, "topic", entry->topic);
          if (metrics)
            write_metric (&json, catalog, found->pdata[i]);
          else
            write_event (&json, catalog, found->pdata[i]);
          ps_json_bool (&json, "deprecated", entry->deprecated);
          ps_json_string (&json, "source", entry->source);
          ps_json_end_object (&json);
        }
      ps_json_end_array (&json);
    }

  ps_json_uint (&json, "skipped", catalog->n_skipped);
  write_strings (&json, "warnings", catalog->warnings);
  ps_json_end_object (&json);
}

static void
print_details (FILE *out, const PsCatalog *catalog, const PsCatalogEntry *entry)
{
  g_autoptr (PsTextTable) table = ps_text_table_new ();
  g_autoptr (GArray) facts = ps_catalog_entry_list_facts (entry, catalog);
  g_autoptr (GPtrArray) related =
      entry->is_metric ? ps_metric_list_events ((const PsMetric *) entry, catalog)
                       : ps_catalog_list_metrics_using (catalog, (const PsPmuEvent *) entry);

  fprintf (out, "%s\n", entry->name);
  if (*entry->brief != '\0')
    fprintf (out, "  %s\n", *entry->details != '\0' ? entry->details : entry->brief);

  ps_text_table_add_column (table, NULL, FALSE);
  ps_text_table_add_column (table, NULL, FALSE);
  for (guint i = 0; i < facts->len; i++)
    {
      ps_text_table_add (table, g_array_index (facts, PsFact, i).title);
      ps_text_table_add (table, g_array_index (facts, PsFact, i).text);
    }
  for (guint i = 0; i < related->len; i++)
    {
      ps_text_table_add (table, i > 0 ? "" : entry->is_metric ? _ ("Events") : _ ("Metrics"));
      ps_text_table_add (table, entry->is_metric ? ((PsEventUse *) related->pdata[i])->name
                                                 : ((PsCatalogEntry *) related->pdata[i])->name);
    }

  ps_text_table_print (table, out, 2);
  fputc ('\n', out);
}

static void
print_table (FILE *out, const GPtrArray *found)
{
  g_autoptr (PsTextTable) table = ps_text_table_new ();

  ps_text_table_add_column (table, _ ("Name"), FALSE);
  ps_text_table_add_column (table, _ ("PMU"), FALSE);
  ps_text_table_add_column (table, _ ("Topic"), FALSE);
  ps_text_table_add_column (table, _ ("Description"), FALSE);

  for (guint i = 0; i < found->len; i++)
    {
      const PsCatalogEntry *entry = found->pdata[i];
      g_autofree char *text = entry->is_metric ? g_strdup (entry->brief)
                                               : ps_pmu_event_describe (found->pdata[i], FALSE);

      ps_text_table_add (table, entry->name);
      ps_text_table_add (table, entry->pmu);
      ps_text_table_add (table, entry->topic);
      ps_text_table_take (table, entry->deprecated ? g_strdup_printf (_ ("(deprecated) %s"), text)
                                                   : g_steal_pointer (&text));
    }

  ps_text_table_print (table, out, 0);
}

/* Adds the event or metric called @name, on each PMU that has one; or all that a pattern fits. */
static gboolean
add_uses (GPtrArray *uses, const PsCatalog *catalog, PsCatalogFilter filter, const char *name)
{
  g_autofree char *key = ps_catalog_fold (name);
  g_autoptr (GPtrArray) found = NULL;
  gboolean any = FALSE;

  filter.text = name;
  found = ps_catalog_search (catalog, &filter);

  for (guint i = 0; i < found->len; i++)
    {
      const PsCatalogEntry *entry = found->pdata[i];
      g_autofree char *own = ps_catalog_fold (entry->name);

      if (!g_pattern_match_simple (key, own) &&
          (entry->is_metric || !g_str_equal (((const PsPmuEvent *) entry)->alias, key)))
        continue;

      ps_catalog_entry_add_uses (entry, catalog, uses);
      any = TRUE;
    }

  return any;
}

static gboolean
print_command (PsCli *cli, const PsCatalog *catalog, const PsCatalogFilter *filter, GError **error)
{
  g_autoptr (GPtrArray) uses = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_event_use_free);
  g_autofree char *command = NULL;
  PsJson json = { .out = cli->out };
  guint n_left_out;

  for (char **name = cli->arguments; *name != NULL; name++)
    if (!add_uses (uses, catalog, *filter, *name))
      {
        g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("No event or metric is called “%s”"),
                     *name);
        return FALSE;
      }

  command = ps_event_uses_to_command (
      uses, g_str_equal (opt_command, "record") ? PS_PERF_RECORD : PS_PERF_STAT, &n_left_out);
  if (command == NULL)
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                           n_left_out > 0
                               ? _ ("These events can only be counted: use “--command stat”")
                               : _ ("These metrics need no events"));
      return FALSE;
    }

  if (n_left_out > 0)
    ps_cli_warn (ngettext ("Left out %u event that can only be counted, with perf stat",
                           "Left out %u events that can only be counted, with perf stat",
                           n_left_out),
                 n_left_out);

  if (!cli->json)
    {
      fprintf (cli->out, "%s\n", command);
      return TRUE;
    }

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "command", command);
  ps_json_end_object (&json);
  return TRUE;
}

static void
print_found (PsCli *cli, const PsCatalog *catalog, const GPtrArray *found)
{
  if (cli->json)
    write_json (cli->out, catalog, found);
  else if (opt_list_cpus)
    for (guint i = 0; i < catalog->models->len; i++)
      fprintf (cli->out, "%s\n", (char *) catalog->models->pdata[i]);
  else if (found->len == 0)
    ps_cli_warn ("%s", _ ("No event or metric matches"));
  else if (opt_details || found->len == 1)
    for (guint i = 0; i < found->len; i++)
      print_details (cli->out, catalog, found->pdata[i]);
  else
    print_table (cli->out, found);
}

static PsCatalog *
load_catalog (const PsCli *cli, const PsProfile *profile, GError **error)
{
  PsCatalogOptions options = { .paths = (const char *const *) cli->events_files,
                               .cpu = cli->cpuid };
  PsCatalog *catalog;

  if (options.cpu == NULL && profile != NULL)
    options.cpu = profile->info->cpuid != NULL ? profile->info->cpuid : "unknown";

  /* Whoever names files wants to see what is in them. */
  if (options.paths == NULL || options.paths[0] == NULL)
    options.flags = PS_CATALOG_GENERIC | PS_CATALOG_SYSFS | PS_CATALOG_INSTALLED;
  if (opt_recorded || opt_command != NULL)
    options.flags |= PS_CATALOG_GENERIC;
  if (opt_perf_list)
    options.flags |= PS_CATALOG_PERF_LIST;

  catalog = ps_catalog_load (&options, NULL, error);
  if (catalog == NULL)
    return NULL;

  if (cli->cpuid != NULL && catalog->kind == PS_CPU_UNKNOWN)
    ps_cli_warn (
        _ ("“%s” is neither a CPU id, such as GenuineIntel-6-5E-3, nor a name from --list-cpus"),
        cli->cpuid);
  for (guint i = 0; i < catalog->warnings->len && !opt_list_cpus; i++)
    ps_cli_warn ("%s", (char *) catalog->warnings->pdata[i]);
  return catalog;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autofree char *text = g_strjoinv (" ", cli->arguments);
  PsCatalogFilter filter = { text, opt_pmu, opt_topic, opt_precise };
  g_autoptr (PsProfile) profile = NULL;
  g_autoptr (PsCatalog) catalog = NULL;
  g_autoptr (GHashTable) recorded = NULL;
  g_autoptr (GPtrArray) found = NULL;
  guint verb;

  if (!ps_parse_choice ("--command", opt_command, "record|stat", 0, &verb, error))
    return FALSE;
  if (opt_command != NULL && *text == '\0')
    return ps_cli_refuse (error, _ ("--command needs the names of events or metrics"));

  if (opt_input != NULL || opt_recorded)
    {
      profile = ps_profile_load (opt_input != NULL ? opt_input : "perf.data", NULL, PS_DETAIL_NONE,
                                 NULL, error);
      if (profile == NULL)
        return FALSE;
    }

  catalog = load_catalog (cli, profile, error);
  if (catalog == NULL)
    return FALSE;

  if (opt_recorded)
    filter.among = recorded = ps_profile_find_in_catalog (profile, catalog);
  if (opt_command != NULL)
    return print_command (cli, catalog, &filter, error);

  found = ps_catalog_search (catalog, &filter);
  print_found (cli, catalog, found);
  return TRUE;
}

const PsCommand ps_command_events = {
  .name = "events",
  .parameters = N_ ("[PATTERN]..."),
  .summary = N_ ("List and search PMU events and metrics"),
  .description =
      N_ ("Each PATTERN must match: a word of the name or description, a name with * and ?,\n"
          "a config such as r01a2, or terms such as event=0xa2,umask=1.\n"
          "With --events-file only those files are listed. Vendors’ catalogs are at\n"
          "https://github.com/intel/perfmon and in the Linux source, under\n"
          "tools/perf/pmu-events/arch; put them in ~/.local/share/perfscope/catalogs."),
  .flags = PS_CLI_JSON | PS_CLI_CATALOG,
  .max_arguments = G_MAXUINT,
  .entries = entries,
  .run = run,
};
