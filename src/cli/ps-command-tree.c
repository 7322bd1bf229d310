#include "config.h"

#include <glib/gi18n.h>

#include "ps-breakdown.h"
#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-tree-output.h"

#define TEXT_PERCENT_LIMIT 0.5
#define GROUPINGS "process|thread|comm|file"

static gboolean bottom_up;
static char *group_by;
static double percent_limit = -1;
static int max_depth;

static const GOptionEntry entries[] = {
  { "bottom-up", 0, 0, G_OPTION_ARG_NONE, &bottom_up,
    N_ ("Start at the sampled functions, and go to their callers") },
  { "group-by", 0, 0, G_OPTION_ARG_STRING, &group_by, N_ ("Give each of these a tree of its own"),
    GROUPINGS },
  { "percent-limit", 0, 0, G_OPTION_ARG_DOUBLE, &percent_limit,
    N_ ("Leave out what has a smaller share of the kept cost (0.5 in text, 0 in JSON)"),
    N_ ("PERCENT") },
  { "max-depth", 0, 0, G_OPTION_ARG_INT, &max_depth, N_ ("Print N levels only"), "N" },
  { NULL },
};

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsTree) tree = NULL;
  PsTreeOutputOptions options = {
    .least_share = (percent_limit >= 0 ? percent_limit
                    : cli->json        ? 0
                                       : TEXT_PERCENT_LIMIT) /
                   100,
    .max_depth = MAX (max_depth, 0),
    .width = ps_cli_get_width (cli),
  };
  guint grouping = PS_TREE_UNGROUPED;

  if (!ps_parse_choice ("--group-by", group_by, GROUPINGS, PS_TREE_BY_PROCESS, &grouping, error) ||
      (selection = ps_cli_select (cli, PS_DETAIL_INLINES, error)) == NULL)
    return FALSE;

  if (grouping != PS_TREE_UNGROUPED &&
      !ps_breakdown_check_keys (selection->profile,
                                grouping == PS_TREE_BY_FILE ? PS_KEY_FILE : PS_KEY_COMM, error))
    return FALSE;

  tree = ps_tree_new (selection, bottom_up ? PS_TREE_BOTTOM_UP : PS_TREE_TOP_DOWN, grouping);
  if (cli->json)
    ps_tree_output_json (cli->out, tree, &options);
  else
    ps_tree_output_text (cli->out, tree, &options);
  return TRUE;
}

const PsCommand ps_command_tree = {
  .name = "tree",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("Print the call graph"),
  .flags =
      PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_CATALOG,
  .entries = entries,
  .run = run,
};
