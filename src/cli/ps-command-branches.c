#include "config.h"

#include "ps-cli.h"

#include <glib/gi18n.h>

#include "ps-branch-table.h"
#include "ps-choice.h"
#include "ps-loop-table.h"

static char *group;
static char *sort;
static gboolean blocks, loops;
static int limit;

static const GOptionEntry entries[] = {
  { "group-by", 0, 0, G_OPTION_ARG_STRING, &group,
    N_ ("Give a row to each pair of addresses (the default), or of functions"),
    "address|function" },
  { "blocks", 0, 0, G_OPTION_ARG_NONE, &blocks,
    N_ ("List the straight-line blocks between consecutive branches") },
  { "loops", 0, 0, G_OPTION_ARG_NONE, &loops,
    N_ ("List the hot loops, with their cycles per iteration and trip counts") },
  { "sort", 's', 0, G_OPTION_ARG_STRING, &sort, N_ ("Order the rows by this column"),
    PS_BRANCH_KEYS "|self|total|trips" },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print only the first N rows"), "N" },
  { NULL },
};

static gboolean
list_loops (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsHotLoops) found = NULL;
  PsLoopKey key = PS_LOOP_KEY_SELF;

  if (blocks || group != NULL)
    return ps_cli_refuse (error, _ ("--loops goes with neither --blocks nor --group-by"));
  if (!ps_parse_choice ("--sort", sort, PS_LOOP_KEYS, 0, &key, error) ||
      (selection = ps_cli_select (cli, PS_DETAIL_LINES, error)) == NULL ||
      (found = ps_hot_loops_new (selection, NULL, error)) == NULL)
    return FALSE;

  if (found->rows->len == 0)
    ps_cli_warn ("%s", ps_hot_loops_explain_empty (found));

  ps_hot_loops_sort (found, key, key != PS_LOOP_KEY_FUNCTION);
  if (cli->json || found->rows->len > 0)
    (cli->json ? ps_loop_write_json
               : ps_loop_write_text) (found, limit > 0 ? (guint) limit : G_MAXUINT, cli->out);
  return TRUE;
}

static gboolean
list_branches (PsCli *cli, GError **error)
{
  PsBranchGrouping grouping = PS_BRANCHES_BY_ADDRESS;
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsBranchSums) sums = NULL;
  PsBranchKey key = 0;

  if (!ps_parse_choice ("--sort", sort, PS_BRANCH_KEYS, 0, &key, error) ||
      !ps_parse_choice ("--group-by", group, "address|function", 0, &grouping, error))
    return FALSE;
  if (blocks && grouping == PS_BRANCHES_BY_FUNCTION)
    return ps_cli_refuse (error, _ ("Blocks cannot be grouped by function"));
  if (!blocks && key == PS_BRANCH_KEY_SIZE)
    return ps_cli_refuse (error, _ ("Only blocks have a size: add --blocks"));

  if ((selection = ps_cli_select (cli, PS_DETAIL_LINES, error)) == NULL)
    return FALSE;

  sums = ps_branch_sums_new (selection, blocks ? PS_BRANCHES_BLOCKS : grouping, NULL, error);
  if (sums == NULL)
    return FALSE;

  if (sums->rows->len == 0)
    ps_cli_warn ("%s", ps_branch_sums_explain_empty (sums));

  if (sort != NULL)
    ps_branch_sums_sort (sums, key,
                         key != PS_BRANCH_KEY_FROM && key != PS_BRANCH_KEY_TO &&
                             key != PS_BRANCH_KEY_TYPE);

  if (cli->json || sums->rows->len > 0)
    (cli->json ? ps_branch_write_json
               : ps_branch_write_text) (sums, limit > 0 ? (guint) limit : G_MAXUINT, cli->out);
  return TRUE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  if (limit < 0)
    return ps_cli_refuse (error, _ ("--limit takes a number of rows"));
  return loops ? list_loops (cli, error) : list_branches (cli, error);
}

const PsCommand ps_command_branches = {
  .name = "branches",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("List the branches and loops of a perf record -b recording"),
  .description =
      N_ ("Cycles are those since the branch before. What the hardware did not report is\n"
          "a dash, or null in JSON."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY |
           PS_CLI_ALL_EVENTS,
  .entries = entries,
  .run = run,
};
