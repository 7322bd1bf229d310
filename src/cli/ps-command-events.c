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
#include "ps-table-writer.h"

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
  { "perf-list", 0, 0, G_OPTION_ARG_NONE, &opt_perf_list,
    N_ ("Add all that “perf list” finds here, such as SDT probes") },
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

  if (g_str_equal (event->entry.pmu, "tracepoint"))
    {
      g_auto (GStrv) fields = g_strsplit (event->fields, "\n", -1);

      ps_json_begin_array (json, "fields");
      for (char **field = fields; *field != NULL; field++)
        ps_json_string (json, NULL, *field);
      ps_json_end_array (json);
    }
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
  static const char *const obstacles[] = {
    [PS_OBSTACLE_OTHER_CPU] = "other-cpu",
    [PS_OBSTACLE_NO_PMU] = "no-pmu",
    [PS_OBSTACLE_UNSUPPORTED] = "unsupported",
  };
  PsJson json = { .out = out };

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "cpu", catalog->cpu);
  ps_json_string (&json, "cpu_name", catalog->model != NULL ? catalog->model->title : NULL);
  ps_json_string (&json, "stand_in", catalog->stand_in != NULL ? catalog->stand_in->title : NULL);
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
          ps_json_string (&json, "unavailable", obstacles[entry->obstacle]);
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
get_fact (gpointer facts, guint row, guint column, PsValue *value)
{
  const PsFact *fact = &g_array_index ((GArray *) facts, PsFact, row);

  value->text = g_strdup (column == 0 ? fact->title : fact->text);
}

static void
print_details (FILE *out, const PsCatalog *catalog, const PsCatalogEntry *entry)
{
  g_autoptr (GArray) facts = ps_catalog_entry_list_facts (entry, catalog);
  g_autoptr (GPtrArray) related =
      entry->is_metric ? ps_metric_list_events ((const PsMetric *) entry, catalog)
                       : ps_catalog_list_metrics_using (catalog, (const PsPmuEvent *) entry);
  const char *title = entry->is_metric ? _ ("Events") : _ ("Metrics");
  g_autoptr (PsTable) table = ps_table_new (facts->len + related->len, get_fact, facts, NULL);

  for (guint i = 0; i < related->len; i++)
    {
      const char *name = entry->is_metric ? ((PsEventUse *) related->pdata[i])->name
                                          : ((PsCatalogEntry *) related->pdata[i])->name;

      g_array_append_vals (facts, &(PsFact){ i == 0 ? title : "", g_strdup (name) }, 1);
    }

  fprintf (out, "%s\n", entry->name);
  if (*entry->brief != '\0' && !ps_catalog_entry_has_fields (entry))
    fprintf (out, "  %s\n", *entry->details != '\0' ? entry->details : entry->brief);

  ps_table_add_column (table, &(PsColumn){ 0, "title", "" });
  ps_table_add_column (table, &(PsColumn){ 1, "text", "" });
  ps_table_write_text (table, out, 2);
  fputc ('\n', out);
}

enum
{
  COLUMN_NAME,
  COLUMN_PMU,
  COLUMN_TOPIC,
  COLUMN_DESCRIPTION,
};

static char *
dup_marked_description (const PsCatalogEntry *entry)
{
  g_autofree char *plain = entry->is_metric
                               ? g_strdup (entry->brief)
                               : ps_pmu_event_describe ((const PsPmuEvent *) entry, FALSE);
  g_autofree char *text =
      entry->deprecated ? g_strdup_printf (_ ("(deprecated) %s"), plain) : g_steal_pointer (&plain);

  return entry->obstacle != PS_OBSTACLE_NONE ? g_strdup_printf (_ ("(unavailable) %s"), text)
                                             : g_steal_pointer (&text);
}

static void
get_entry (gpointer found, guint row, guint column, PsValue *value)
{
  const PsCatalogEntry *entry = ((GPtrArray *) found)->pdata[row];
  const char *const texts[] = { entry->name, entry->pmu, entry->topic };

  value->text =
      column == COLUMN_DESCRIPTION ? dup_marked_description (entry) : g_strdup (texts[column]);
}

static void
print_table (FILE *out, GPtrArray *found)
{
  static const PsColumn columns[] = {
    { COLUMN_NAME, "name", N_ ("Name") },
    { COLUMN_PMU, "pmu", N_ ("PMU") },
    { COLUMN_TOPIC, "topic", N_ ("Topic") },
    { COLUMN_DESCRIPTION, "description", N_ ("Description") },
  };
  g_autoptr (PsTable) table = ps_table_new (found->len, get_entry, found, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_add_column (table, &columns[i]);
  ps_table_write_text (table, out, 0);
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
print_found (PsCli *cli, const PsCatalog *catalog, GPtrArray *found)
{
  if (cli->json)
    write_json (cli->out, catalog, found);
  else if (opt_list_cpus)
    for (guint i = 0; i < catalog->models->len; i++)
      fprintf (cli->out, "%s\n", ps_cpu_title (catalog->models->pdata[i]));
  else if (found->len == 0)
    ps_cli_warn ("%s", _ ("No event or metric matches"));
  else if (opt_details || found->len == 1)
    for (guint i = 0; i < found->len; i++)
      print_details (cli->out, catalog, found->pdata[i]);
  else
    print_table (cli->out, found);
}

/* What the user might have hoped to find, and how to get it. */
static void
explain_gaps (const PsCli *cli, const PsCatalog *catalog, const GPtrArray *found)
{
  g_autofree char *notice = ps_catalog_dup_notice (catalog);
  gboolean of_cpu = found->len == 0 || (*cli->arguments == NULL && catalog->stand_in == NULL);

  for (guint i = 0; catalog->stand_in != NULL && i < found->len; i++)
    of_cpu |= ((const PsCatalogEntry *) found->pdata[i])->is_metric ||
              ((const PsPmuEvent *) found->pdata[i])->kind == PS_PMU_EVENT_TERMS;

  if (notice != NULL && of_cpu)
    ps_cli_warn ("%s", notice);
  if (notice != NULL && of_cpu && catalog->model != NULL)
    ps_cli_warn (_ ("To download it: %s %s"), "perfscope-cli catalogs get", catalog->model->name);
  if (found->len == 0 && ps_catalog_explain_tracepoints (catalog) != NULL)
    ps_cli_warn ("%s", ps_catalog_explain_tracepoints (catalog));
}

static void
warn_of_delay (const char *message)
{
  ps_cli_warn ("%s", message);
}

static PsCatalog *
load_catalog (const PsCli *cli, const PsProfile *profile, GError **error)
{
  PsCatalogOptions options = { .paths = (const char *const *) cli->events_files,
                               .cpu = cli->cpuid,
                               .warn = warn_of_delay };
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
  options.flags |= opt_list_cpus ? PS_CATALOG_ALL_CPUS : PS_CATALOG_BROWSE;

  /* Another CPU's names are not to be put on a recording's events. */
  if (opt_recorded)
    options.flags |= PS_CATALOG_STRICT;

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
  if (opt_command != NULL && catalog->stand_in != NULL)
    explain_gaps (cli, catalog, catalog->events);
  if (opt_command != NULL)
    return print_command (cli, catalog, &filter, error);

  found = ps_catalog_search (catalog, &filter);
  print_found (cli, catalog, found);
  if (!opt_list_cpus && (cli->events_files == NULL || catalog->stand_in != NULL))
    explain_gaps (cli, catalog, found);
  return TRUE;
}

const PsCommand ps_command_events = {
  .name = "events",
  .parameters = N_ ("[PATTERN]..."),
  .summary = N_ ("List and search PMU events and metrics"),
  .description =
      N_ ("Each PATTERN must match: a word of the name or description, a name with * and ?,\n"
          "a config such as r01a2, or terms such as event=0xa2,umask=1.\n"
          "The CPU’s events come from a catalog that was downloaded with “catalogs get”, or\n"
          "else from a Linux source in /usr/src or the installed perf. What this computer\n"
          "cannot count comes last. With --events-file only those files are listed."),
  .flags = PS_CLI_JSON | PS_CLI_CATALOG,
  .max_arguments = G_MAXUINT,
  .entries = entries,
  .run = run,
};
