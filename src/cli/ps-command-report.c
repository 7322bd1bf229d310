#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-report.h"

static PsReportOptions options;
static char *sort_keys, **metrics;
static int limit = -1;
static gboolean group, ignored;

static gboolean
parse_chains (const char *option, const char *value, gpointer data, GError **error)
{
  return ps_chain_options_parse (&options.chains, value, error);
}

static gboolean
invert_chains (const char *option, const char *value, gpointer data, GError **error)
{
  options.chains.order = PS_CHAINS_CALLER_FIRST;
  return options.chains.style != PS_CHAINS_NONE ||
         ps_chain_options_parse (&options.chains, NULL, error);
}

static gboolean
parse_percent_limit (const char *option, const char *value, gpointer data, GError **error)
{
  return ps_cli_parse_percent (option, value, &options.least_share, error);
}

static const GOptionEntry entries[] = {
  { "sort", 's', 0, G_OPTION_ARG_STRING, &sort_keys,
    N_ ("What a row is: one or more of these, separated by commas"), PS_REPORT_KEYS },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print the N heaviest rows only"), "N" },
  { "percent-limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_percent_limit,
    N_ ("Leave out the rows with a smaller share"), N_ ("PERCENT") },
  { "children", 0, 0, G_OPTION_ARG_NONE, &options.by_total,
    N_ ("Order by total cost, in place of self cost") },
  { "call-graph", 'g', G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, parse_chains,
    N_ ("Print each row’s stacks under it, as in graph,0.5,callee"), N_ ("LIST") },
  { "inverted", 'G', G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, invert_chains,
    N_ ("The same, with callers first") },
  { "group", 0, 0, G_OPTION_ARG_NONE, &group,
    N_ ("Show the shares of the event’s group, or else of all events") },
  { "metric", 'M', 0, G_OPTION_ARG_STRING_ARRAY, &metrics,
    N_ ("Show these metrics as columns, or “all” or “none”"), N_ ("NAME,…") },
  { "show-total-period", 0, 0, G_OPTION_ARG_NONE, &options.periods,
    N_ ("Show each row’s exact period") },
  { "no-children", 0, G_OPTION_FLAG_HIDDEN | G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE,
    &options.by_total },
  { "no-group", 0, G_OPTION_FLAG_HIDDEN | G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &group },
  { "fields", 'F', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &sort_keys },
  /* What these ask of perf is always so. */
  { "stdio", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
  { "show-nr-samples", 'n', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
  { NULL },
};

static gboolean
parse_options (const PsCli *cli, GError **error)
{
  gboolean chains = options.chains.style != PS_CHAINS_NONE;

  if (!ps_report_options_set_keys (&options, sort_keys != NULL ? sort_keys : "symbol", error))
    return FALSE;
  if (limit < -1)
    return ps_cli_refuse (error, _ ("--limit cannot be negative"));
  if (chains && (cli->json || (options.keys & PS_KEYS_OF_LINES)))
    return ps_cli_refuse (error, _ ("--call-graph goes with neither JSON nor source lines. See the "
                                    "commands “tree” and “annotate”."));

  options.limit = limit >= 0 ? (guint) limit : G_MAXUINT;
  options.width = ps_cli_get_width (cli);
  options.bare = cli->quiet;
  return TRUE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsReportRatios) ratios = NULL;
  PsDetail detail = PS_DETAIL_NONE;

  if (!parse_options (cli, error))
    return FALSE;

  if (options.keys & PS_KEYS_OF_LINES)
    detail = PS_DETAIL_LINES;
  else if ((options.keys & PS_KEY_SYMBOL) || options.chains.style != PS_CHAINS_NONE)
    detail = PS_DETAIL_INLINES;

  selection = ps_cli_select (cli, detail, error);
  if (selection == NULL || cli->header_only)
    return selection != NULL;
  if (!ps_breakdown_check_keys (selection->profile, options.keys, error))
    return FALSE;

  options.ratios = ratios =
      ps_report_ratios_new (selection, options.keys, (const char *const *) metrics, error);
  if (ratios == NULL || (group && !ps_report_ratios_add_group (ratios, selection, error)))
    return FALSE;

  (cli->json ? ps_report_write_json : ps_report_write_text) (cli->out, selection, &options);
  return TRUE;
}

const PsCommand ps_command_report = {
  .name = "report",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("List the functions, binaries, threads or lines that cost most"),
  .flags =
      PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_HEADER,
  .entries = entries,
  .run = run,
};
