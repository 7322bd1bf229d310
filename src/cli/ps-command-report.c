#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-report.h"

static char *sort_keys, **metrics;
static int limit = -1;
static gboolean by_total, ignored;

static const GOptionEntry entries[] = {
  { "sort", 's', 0, G_OPTION_ARG_STRING, &sort_keys,
    N_ ("What a row is: one or more of these, separated by commas"),
    "symbol|comm|dso|pid|tid|cpu|srcline|mem" },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print the N heaviest rows only"), "N" },
  { "children", 0, 0, G_OPTION_ARG_NONE, &by_total,
    N_ ("Order by total cost, in place of self cost") },
  { "metric", 'M', 0, G_OPTION_ARG_STRING_ARRAY, &metrics,
    N_ ("Show these metrics as columns, or “all” or “none”"), N_ ("NAME,…") },
  { "no-children", 0, G_OPTION_FLAG_HIDDEN | G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &by_total },
  { "stdio", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
  { NULL },
};

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsReportRatios) ratios = NULL;
  PsReportOptions options = { .limit = limit >= 0 ? (guint) limit : G_MAXUINT,
                              .by_total = by_total };

  if (limit < -1)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("--limit cannot be negative"));
      return FALSE;
    }

  if (!ps_report_options_set_keys (&options, sort_keys != NULL ? sort_keys : "symbol", error))
    return FALSE;

  selection = ps_cli_select (cli,
                             options.keys & PS_KEY_SRCLINE  ? PS_DETAIL_LINES
                             : options.keys & PS_KEY_SYMBOL ? PS_DETAIL_INLINES
                                                            : PS_DETAIL_NONE,
                             error);
  if (selection == NULL)
    return FALSE;

  ratios = ps_report_ratios_new (selection, options.keys, (const char *const *) metrics, error);
  if (ratios == NULL)
    return FALSE;

  options.ratios = ratios;
  options.width = ps_cli_get_width (cli);
  if (cli->json)
    ps_report_write_json (cli->out, selection, &options);
  else
    ps_report_write_text (cli->out, selection, &options);
  return TRUE;
}

const PsCommand ps_command_report = {
  .name = "report",
  .parameters = N_ ("[FILE]"),
  .summary = N_ ("List the functions, binaries, threads or lines that cost most"),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_CATALOG,
  .entries = entries,
  .run = run,
};
