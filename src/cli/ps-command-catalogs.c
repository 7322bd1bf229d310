#include "config.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "ps-catalog-download.h"
#include "ps-catalog.h"
#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-table-writer.h"

static char *opt_input;
static int opt_timeout = PS_CATALOG_DOWNLOAD_TIMEOUT;

static const GOptionEntry entries[] = {
  { "input", 'i', 0, G_OPTION_ARG_FILENAME, &opt_input, N_ ("Take the CPU of this recording"),
    N_ ("FILE") },
  { "timeout", 0, 0, G_OPTION_ARG_INT, &opt_timeout,
    N_ ("Give up on a server that is silent for this long (default: 30)"), N_ ("SECONDS") },
  { NULL },
};

enum
{
  VERB_LIST,
  VERB_GET,
  VERB_REMOVE,
};

enum
{
  COLUMN_TITLE,
  COLUMN_NAME,
  COLUMN_SOURCE,
};

typedef struct
{
  const PsCatalog *catalog;
  GPtrArray *names;
} Listing;

static void
get_value (gpointer data, guint row, guint column, PsValue *value)
{
  const Listing *listing = data;
  const char *name = listing->names->pdata[row];

  value->text =
      g_strdup (column == COLUMN_NAME    ? name
                : column == COLUMN_TITLE ? ps_cpu_title (name)
                                         : g_hash_table_lookup (listing->catalog->origins, name));
}

/* The chosen CPU, the others that can be downloaded, and any more that a source has. */
static GPtrArray *
list_names (const PsCatalog *catalog)
{
  guint n;
  const PsCpuModel *models = ps_cpu_model_list (&n);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < n; i++)
    g_ptr_array_insert (names, &models[i] == catalog->model ? 0 : -1, (gpointer) models[i].name);
  for (guint i = 0; i < catalog->models->len; i++)
    if (ps_cpu_model_find (catalog->models->pdata[i]) == NULL)
      g_ptr_array_add (names, catalog->models->pdata[i]);
  return names;
}

static void
warn_of_delay (const char *message)
{
  ps_cli_warn ("%s", message);
}

static gboolean
list (PsCli *cli, const char *cpu, GError **error)
{
  static const PsColumn columns[] = {
    { COLUMN_TITLE, "title", N_ ("CPU") },
    { COLUMN_NAME, "name", N_ ("Short Name") },
    { COLUMN_SOURCE, "source", N_ ("Catalog") },
  };
  PsCatalogOptions options = { .paths = (const char *const *) cli->events_files,
                               .cpu = cpu,
                               .flags = PS_CATALOG_INSTALLED | PS_CATALOG_ALL_CPUS,
                               .warn = warn_of_delay };
  g_autoptr (PsCatalog) catalog = ps_catalog_load (&options, NULL, error);
  g_autoptr (GPtrArray) names = catalog != NULL ? list_names (catalog) : NULL;
  g_autoptr (PsTable) table = NULL;
  Listing listing = { catalog, names };
  PsJson json = { .out = cli->out };

  if (catalog == NULL)
    return FALSE;

  for (guint i = 0; i < catalog->warnings->len; i++)
    ps_cli_warn ("%s", (char *) catalog->warnings->pdata[i]);

  table = ps_table_new (names->len, get_value, &listing, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    ps_table_add_column (table, &columns[i]);

  if (!cli->json)
    {
      ps_table_write_text (table, cli->out, 0);
      return TRUE;
    }

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "cpu", catalog->cpu);
  ps_json_string (&json, "cpu_name", catalog->model != NULL ? catalog->model->title : NULL);
  ps_table_write_json (table, "rows", &json);
  ps_json_end_object (&json);
  return TRUE;
}

/* One line that is written over, for a terminal. */
static void
show_progress (const char *message, double fraction, gpointer data)
{
  GString *line = data;

  if (message != NULL)
    g_string_assign (line, message);
  if (fraction >= 0)
    fprintf (stderr, "\r%s (%.0f %%)\033[K", line->str, 100 * fraction);
  else
    fprintf (stderr, "\r%s\033[K", line->str);
}

static gboolean
get (PsCli *cli, const char *cpu, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);
  PsProgress progress = { .func = isatty (STDERR_FILENO) ? show_progress : NULL, .data = line };
  g_autofree char *name = ps_catalog_download (cpu, opt_timeout, &progress, error);
  g_autofree char *path = name != NULL ? ps_catalog_download_dup_path (name) : NULL;
  g_autofree char *shown = path != NULL ? g_filename_display_name (path) : NULL;
  PsJson json = { .out = cli->out };

  if (line->len > 0)
    fputs ("\r\033[K", stderr);
  if (name == NULL)
    return FALSE;

  if (!cli->json)
    {
      fprintf (cli->out, _ ("Saved the catalog for %s in “%s”"), ps_cpu_title (name), shown);
      fputc ('\n', cli->out);
      return TRUE;
    }

  ps_json_begin_object (&json, NULL);
  ps_json_string (&json, "title", ps_cpu_title (name));
  ps_json_string (&json, "name", name);
  ps_json_string (&json, "source", shown);
  ps_json_string (&json, "revision", PS_CATALOG_REVISION);
  ps_json_end_object (&json);
  return TRUE;
}

static gboolean
remove_download (PsCli *cli, const char *cpu, GError **error)
{
  g_autofree char *id = ps_cpu_resolve (cpu);
  const PsCpuModel *model = ps_cpu_model_of_id (id);
  const char *name = model != NULL ? model->name : id != NULL ? id : "";
  PsJson json = { .out = cli->out };

  if (!ps_catalog_download_remove (name, error))
    return FALSE;

  if (cli->json)
    {
      ps_json_begin_object (&json, NULL);
      ps_json_string (&json, "name", name);
      ps_json_end_object (&json);
    }
  return TRUE;
}

static char *
dup_recorded_cpu (const char *path, GError **error)
{
  g_autoptr (PsProfile) profile = ps_profile_load (path, NULL, PS_DETAIL_NONE, NULL, error);

  if (profile != NULL && profile->info->cpuid == NULL)
    g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                         _ ("The recording does not name its CPU"));
  return profile != NULL ? g_strdup (profile->info->cpuid) : NULL;
}

static gboolean
run (PsCli *cli, GError **error)
{
  const char *word = cli->arguments[0];
  g_autofree char *cpu = NULL;
  guint verb;

  if (!ps_parse_choice ("catalogs", word, "list|get|remove", VERB_LIST, &verb, error))
    return FALSE;
  if (opt_timeout < 1)
    return ps_cli_refuse (error, _ ("--timeout needs a number of seconds above zero"));

  /* A name such as Zen 4 needs no quotes. */
  if (word != NULL && cli->arguments[1] != NULL)
    cpu = g_strjoinv (" ", cli->arguments + 1);
  else if (cli->cpuid != NULL)
    cpu = g_strdup (cli->cpuid);
  else if (opt_input != NULL && (cpu = dup_recorded_cpu (opt_input, error)) == NULL)
    return FALSE;

  if (verb == VERB_GET)
    return get (cli, cpu, error);
  return verb == VERB_REMOVE ? remove_download (cli, cpu, error) : list (cli, cpu, error);
}

const PsCommand ps_command_catalogs = {
  .name = "catalogs",
  .parameters = N_ ("[list|get|remove] [CPU]"),
  .summary = N_ ("List, download and remove the event catalogs of CPUs"),
  .description =
      N_ ("“list” says where each CPU’s catalog is found. “get” downloads one from the Linux\n"
          "source on github.com, and “remove” deletes it again. CPU is a name, such as Zen 4,\n"
          "or an id; the default is this computer’s."),
  .flags = PS_CLI_JSON | PS_CLI_CATALOG,
  .max_arguments = G_MAXUINT,
  .entries = entries,
  .run = run,
};
