#include "config.h"

#include <glib/gi18n.h>
#include <math.h>
#include <unistd.h>

#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-export.h"
#include "ps-heat-map.h"
#include "ps-output-file.h"
#include "ps-report.h"
#include "ps-timeline.h"

#define FORMATS "svg|png|pprof|speedscope|folded|csv|trace-event"
#define WEIGHTS "samples|period"
#define TABLES "functions|tree|samples|branches|heat-map|unusual|loops|blocks"
#define VIEWS "flame-graph|stack-chart|heat-map"
#define MILLISECOND 1e6
#define MOST_PERIOD 86400000
#define GROUPS "process|thread|comm|file"
#define BRANCH_GROUPS "address|function"
#define ORDERS "cost|name"

static char *format, *output, *weight, *title, *group_by, *order, *table, *sort_keys, *width;
static char *view, *period, *function;
static gboolean bottom_up, dark, no_waits;

static const GOptionEntry entries[] = {
  { "format", 0, 0, G_OPTION_ARG_STRING, &format,
    N_ ("The format to write, if the name after -o does not tell"), FORMATS },
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
    N_ ("The file to write, in place of standard output"), N_ ("FILE") },
  { "view", 0, 0, G_OPTION_ARG_STRING, &view, N_ ("What a picture shows"), VIEWS },
  { "weight", 0, 0, G_OPTION_ARG_STRING, &weight,
    N_ ("What a stack counts for: its period, but in folded stacks its samples if all have one "
        "period"),
    WEIGHTS },
  { "title", 0, 0, G_OPTION_ARG_FILENAME, &title,
    N_ ("What to call the profile, in place of the recording’s name"), N_ ("TEXT") },
  { "bottom-up", 0, 0, G_OPTION_ARG_NONE, &bottom_up,
    N_ ("Start a flame graph or tree at the sampled functions") },
  { "group-by", 0, 0, G_OPTION_ARG_STRING, &group_by,
    N_ ("Split a flame graph or tree by the first four, or sum branches by the last two"),
    GROUPS "|" BRANCH_GROUPS },
  { "order", 0, 0, G_OPTION_ARG_STRING, &order, N_ ("The order of a flame graph’s frames"),
    ORDERS },
  { "width", 0, 0, G_OPTION_ARG_STRING, &width, N_ ("The width of a picture (1200)"),
    N_ ("PIXELS") },
  { "dark", 0, 0, G_OPTION_ARG_NONE, &dark, N_ ("Draw a picture on a dark background") },
  { "no-waits", 0, 0, G_OPTION_ARG_NONE, &no_waits,
    N_ ("Leave the waits out of a stack chart or trace of CPU time") },
  { "period", 0, 0, G_OPTION_ARG_STRING, &period, N_ ("The time in a column of a heat map"),
    N_ ("MILLISECONDS") },
  { "function", 0, 0, G_OPTION_ARG_STRING, &function,
    N_ ("Count only the stacks with this function in a heat map"), N_ ("SYMBOL") },
  { "table", 0, 0, G_OPTION_ARG_STRING, &table, N_ ("The table to write as CSV"), TABLES },
  { "sort", 's', 0, G_OPTION_ARG_STRING, &sort_keys,
    N_ ("What a row of the functions table is, as in the command “report”"), N_ ("KEYS") },
  { NULL },
};

static gboolean
parse_format (PsExportOptions *options, GError **error)
{
  if (format != NULL)
    return ps_parse_choice ("--format", format, FORMATS, 0, &options->format, error);
  if (output != NULL && ps_export_format_guess (output, &options->format))
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, _ ("Choose a format with --format %s"),
               FORMATS);
  return FALSE;
}

static gboolean
parse_table (PsExportOptions *options, GError **error)
{
  PsReportOptions report = { 0 };

  if (g_strcmp0 (table, "blocks") == 0)
    {
      options->table = PS_TABLE_BRANCHES;
      options->branch_grouping = PS_BRANCHES_BLOCKS;
    }
  else if (!ps_parse_choice ("--table", table, TABLES, 0, &options->table, error))
    return FALSE;

  if (sort_keys != NULL && !ps_report_options_set_keys (&report, sort_keys, error))
    return FALSE;

  options->keys = report.keys;
  return TRUE;
}

static gboolean
parse_width (PsExportOptions *options, GError **error)
{
  guint64 pixels = 0;

  if (width != NULL && !g_ascii_string_to_unsigned (width, 10, PS_EXPORT_MIN_WIDTH,
                                                    PS_EXPORT_MAX_WIDTH, &pixels, NULL))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("--width takes a number from %d to %d"), PS_EXPORT_MIN_WIDTH,
                   PS_EXPORT_MAX_WIDTH);
      return FALSE;
    }

  options->width = pixels;
  return TRUE;
}

static gboolean
parse_period (PsExportOptions *options, GError **error)
{
  char *end = NULL;
  double value = period != NULL ? g_ascii_strtod (period, &end) : 0;

  if (period != NULL &&
      (*end != '\0' || !(value * MILLISECOND >= PS_HEAT_LEAST_PERIOD && value <= MOST_PERIOD)))
    return ps_cli_refuse (error, _ ("--period takes milliseconds, from 0.1 to 86400000"));

  options->period = (guint64) round (value * MILLISECOND);
  return TRUE;
}

/* An option that did nothing would give another answer than the one asked for. */
static gboolean
check_options_apply (const PsExportOptions *options, GError **error)
{
  gboolean picture = options->format == PS_EXPORT_SVG || options->format == PS_EXPORT_PNG;
  gboolean csv = options->format == PS_EXPORT_CSV;
  gboolean flame = picture && options->view == PS_VIEW_FLAME_GRAPH;
  gboolean heat = options->view == PS_VIEW_HEAT_MAP || options->table == PS_TABLE_HEAT_MAP;
  gboolean chart = options->view == PS_VIEW_STACK_CHART || options->format == PS_EXPORT_TRACE_EVENT;
  gboolean tree = flame || (csv && options->table == PS_TABLE_TREE);
  const struct
  {
    const char *name;
    gboolean given, applies;
  } uses[] = {
    { "--table", table != NULL, csv },
    { "--view", view != NULL, picture },
    { "--no-waits", no_waits, chart },
    { "--period", period != NULL, heat },
    { "--function", function != NULL, heat },
    { "--sort", sort_keys != NULL, csv && options->table == PS_TABLE_FUNCTIONS },
    { "--weight", weight != NULL, !csv && !chart && !heat },
    { "--title", title != NULL, !csv && options->format != PS_EXPORT_FOLDED },
    { "--bottom-up", bottom_up, tree },
    { "--group-by", group_by != NULL, tree || g_strcmp0 (table, "branches") == 0 },
    { "--order", order != NULL, flame },
    { "--width", width != NULL, picture },
    { "--dark", dark, picture },
  };

  for (guint i = 0; i < G_N_ELEMENTS (uses); i++)
    if (uses[i].given && !uses[i].applies)
      {
        g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                     csv                       ? _ ("%s does not apply to the table “%s”")
                     : picture && view != NULL ? _ ("%s does not apply to the view “%s”")
                                               : _ ("%s does not apply to the format “%s”"),
                     uses[i].name,
                     picture && view != NULL ? view
                     : !csv                  ? ps_export_format_names[options->format]
                     : table != NULL         ? table
                                             : "functions");
        return FALSE;
      }

  return TRUE;
}

static gboolean
parse_options (PsExportOptions *options, GError **error)
{
  options->title = title;
  options->direction = bottom_up ? PS_TREE_BOTTOM_UP : PS_TREE_TOP_DOWN;
  options->dark = dark;
  options->no_waits = no_waits;

  return parse_format (options, error) && parse_table (options, error) &&
         ps_parse_choice ("--view", view, VIEWS, 0, &options->view, error) &&
         check_options_apply (options, error) && parse_period (options, error) &&
         parse_width (options, error) &&
         ps_parse_choice ("--weight", weight, WEIGHTS, PS_WEIGHT_SAMPLES, &options->weight,
                          error) &&
         ps_parse_choice ("--order", order, ORDERS, 0, &options->order, error) &&
         (options->table == PS_TABLE_BRANCHES
              ? ps_parse_choice ("--group-by", group_by, BRANCH_GROUPS, 0,
                                 &options->branch_grouping, error)
              : ps_parse_choice ("--group-by", group_by, GROUPS, PS_TREE_BY_PROCESS,
                                 &options->grouping, error));
}

typedef struct
{
  PsSelection *selection;
  PsExportOptions options;
} Request;

static gboolean
write_export (FILE *out, gpointer data, GError **error)
{
  Request *request = data;

  return ps_export_write (out, request->selection, &request->options, NULL, error);
}

static gboolean
check_period (const PsSelection *selection, const PsExportOptions *options, GError **error)
{
  guint64 start, end;

  ps_timeline_find_extent (selection->profile, &start, &end);
  if (options->period == 0 || options->period >= ps_heat_map_get_least_period (end - start))
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("--period would cut this recording into more than %d columns"),
               PS_HEAT_MAX_COLUMNS);
  return FALSE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  gboolean to_file = output != NULL && !g_str_equal (output, "-");
  g_autoptr (PsSelection) selection = NULL;
  Request request = { 0 };

  if (!parse_options (&request.options, error))
    return FALSE;

  if (!to_file && isatty (fileno (cli->out)) &&
      (request.options.format == PS_EXPORT_PNG || request.options.format == PS_EXPORT_PPROF))
    return ps_cli_refuse (error,
                          _ ("This format is not text. Name a file with -o, or use a pipe."));

  request.selection = selection =
      ps_cli_select (cli, ps_export_get_detail (&request.options), error);
  if (selection == NULL)
    return FALSE;

  if (!check_period (selection, &request.options, error))
    return FALSE;
  if ((request.options.has_function = function != NULL) &&
      (request.options.function = ps_cli_choose_function (selection, function, NULL, error)) ==
          PS_NONE)
    return FALSE;

  if (selection->matched.samples == 0 && selection->total.samples > 0)
    ps_cli_warn ("%s", _ ("The filters keep no samples, so the export is empty."));
  else if (request.options.table == PS_TABLE_BRANCHES || request.options.table == PS_TABLE_LOOPS)
    {
      const char *lack = ps_branches_explain_lack (
          selection->profile, request.options.table == PS_TABLE_LOOPS ||
                                  request.options.branch_grouping == PS_BRANCHES_BLOCKS);

      if (lack != NULL)
        ps_cli_warn ("%s", lack);
    }

  return to_file ? ps_output_file_create (output, (const char *const *) cli->inputs, write_export,
                                          &request, error)
                 : write_export (cli->out, &request, error);
}

const PsCommand ps_command_export = {
  .name = "export",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("Write a flame graph, a table, or a profile that other tools read"),
  .description =
      N_ ("svg is a flame graph that zooms and searches in a browser, and png a still one.\n"
          "With --view they show time. trace-event is the stack chart for Perfetto.\n"
          "A file is written whole or not at all."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
