#include "config.h"

#include <glib/gi18n.h>

#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-process-table.h"
#include "ps-table-writer.h"

static char *sort, *name;
static int limit;

static const GOptionEntry entries[] = {
  { "sort", 's', 0, G_OPTION_ARG_STRING, &sort,
    N_ ("A tree, or a list in this order; “path” is time on the critical path"), PS_PROCESS_KEYS },
  { "name", 0, 0, G_OPTION_ARG_FILENAME, &name,
    N_ ("Only processes whose name or command line contains TEXT"), N_ ("TEXT") },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print N processes only"), "N" },
  { NULL },
};

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsProcesses) processes = NULL;
  g_autoptr (GArray) rows = NULL;
  g_autoptr (PsTable) table = NULL;
  PsJson json = { .out = cli->out };
  guint key = PS_PROCESS_KEY_TREE;

  if (limit < 0)
    return ps_cli_refuse (error, _ ("--limit cannot be negative"));
  if (!ps_parse_choice ("--sort", sort, PS_PROCESS_KEYS, 0, &key, error) ||
      (selection = ps_cli_select (cli, PS_DETAIL_NONE, error)) == NULL ||
      (processes = ps_processes_new (selection, NULL, error)) == NULL)
    return FALSE;
  if (processes->n == 0 && selection->profile->info->format != PS_FILE_PERF_DATA)
    return ps_cli_refuse (error,
                          _ ("The profile has no process ids. “perf script -F +pid” prints them."));
  if (key == PS_PROCESS_KEY_PATH && !processes->knows_path)
    return ps_cli_refuse (error, _ ("The recording has no critical path. “--sort duration” finds "
                                    "the longest process."));

  rows = ps_processes_list (processes, &(PsProcessOrder){ key, key != PS_PROCESS_KEY_START, name });
  if (limit > 0)
    g_array_set_size (rows, MIN (rows->len, (guint) limit));
  table = ps_process_table_new (processes, rows, cli->json);

  if (cli->json)
    {
      ps_json_begin_object (&json, NULL);
      ps_table_write_json (table, "rows", &json);
      ps_json_end_object (&json);
    }
  else if (rows->len > 0)
    ps_table_write_text (table, cli->out, 0);
  else
    ps_cli_warn ("%s", _ ("No process matches."));
  return TRUE;
}

const PsCommand ps_command_processes = {
  .name = "processes",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("Print the processes, with their start, duration and CPU time"),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
