#include "config.h"

#include <glib/gi18n.h>

#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-data-output.h"
#include "ps-memory-output.h"

#define TEXT_ROWS 20
#define TEXT_DETAILS 3
#define NOT_GIVEN G_MININT

static char *symbol, *binary, *by;
static gboolean only_self, only_shared;
static int limit = NOT_GIVEN, details = NOT_GIVEN;

static const GOptionEntry entries[] = {
  { "by", 0, 0, G_OPTION_ARG_STRING, &by, N_ ("What to sum by"), "level|" PS_DATA_KEYS },
  { "shared", 0, 0, G_OPTION_ARG_NONE, &only_shared, N_ ("Only data that threads compete for") },
  { "limit", 0, 0, G_OPTION_ARG_INT, &limit, N_ ("Print the N heaviest rows only"), "N" },
  { "details", 0, 0, G_OPTION_ARG_INT, &details,
    N_ ("Print the layout and the code of the N first rows"), "N" },
  { "function", 0, 0, G_OPTION_ARG_STRING, &symbol, N_ ("Only this function and what it calls"),
    N_ ("SYMBOL") },
  { "binary", 0, 0, G_OPTION_ARG_STRING, &binary,
    N_ ("Take the function from the binary of this name"), N_ ("NAME") },
  { "self", 0, 0, G_OPTION_ARG_NONE, &only_self, N_ ("Leave out what the function calls") },
  { NULL },
};

static gboolean
write_levels (PsCli *cli, PsSelection *selection, PsScope scope, GError **error)
{
  if (!ps_profile_has_memory_samples (selection->profile))
    {
      g_set_error_literal (
          error, PS_ERROR, PS_ERROR_NOT_FOUND,
          selection->profile->has & PS_HAS_DATA_ADDRESSES
              ? _ ("The recording has no memory levels. Record with “perf mem record”, or see its "
                   "data addresses with “--by line”.")
              : _ ("The recording has no memory samples. Record with “perf mem record”."));
      return FALSE;
    }

  (cli->json ? ps_memory_write_json : ps_memory_write_text) (cli->out, selection, scope);
  return TRUE;
}

static gboolean
write_data (PsCli *cli, PsSelection *selection, PsScope scope, PsDataKey key, GError **error)
{
  g_autoptr (PsDataCosts) costs = NULL;
  g_autoptr (GArray) groups = NULL;
  guint n_rows = limit != NOT_GIVEN ? (guint) limit : cli->json ? G_MAXUINT : TEXT_ROWS;
  guint n_details = details != NOT_GIVEN ? (guint) details : cli->json ? TEXT_ROWS : TEXT_DETAILS;

  if (!(selection->profile->has & PS_HAS_ACCESSES))
    {
      g_set_error_literal (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                           _ ("The recording has no data addresses. Record with “perf mem record”, "
                              "or with “perf record -d” and page faults or watchpoints."));
      return FALSE;
    }

  if ((costs = ps_data_costs_new (selection, key, scope, NULL, error)) == NULL)
    return FALSE;

  groups = ps_data_list_groups (costs, (PsDataOrder){ .only_shared = only_shared });
  (cli->json ? ps_data_write_json : ps_data_write_text) (cli->out, costs, groups, n_rows,
                                                         n_details);
  return TRUE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  PsScope scope = { PS_NONE, only_self };
  guint choice = 0; /* the levels, and then each PsDataKey */

  if (!ps_parse_choice ("--by", by, "level|" PS_DATA_KEYS, 0, &choice, error))
    return FALSE;
  if (symbol == NULL && (only_self || binary != NULL))
    return ps_cli_refuse (error, _ ("--self and --binary need --function."));
  if (choice == 0 && (only_shared || limit != NOT_GIVEN || details != NOT_GIVEN))
    return ps_cli_refuse (
        error, _ ("--shared, --limit and --details need --by line, variable, field or mapping."));
  if ((limit < 0 && limit != NOT_GIVEN) || (details < 0 && details != NOT_GIVEN))
    return ps_cli_refuse (error, _ ("--limit and --details cannot be negative."));

  /* Loads and stores are events of their own, and so is each watchpoint. */
  if (choice > 0 && cli->spec->event == NULL && !cli->spec->by_weight)
    {
      ps_query_spec_set_event (cli->spec, PS_EVENT_ALL);
      cli->all_by_default = TRUE;
    }

  selection = ps_cli_select (cli,
                             choice > 0       ? PS_DETAIL_LINES
                             : symbol != NULL ? PS_DETAIL_INLINES
                                              : PS_DETAIL_NONE,
                             error);
  if (selection == NULL || (symbol != NULL && (scope.function = ps_cli_choose_function (
                                                   selection, symbol, binary, error)) == PS_NONE))
    return FALSE;

  return choice > 0 ? write_data (cli, selection, scope, choice - 1, error)
                    : write_levels (cli, selection, scope, error);
}

const PsCommand ps_command_memory = {
  .name = "memory",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("Split memory accesses by cache level, cache line, variable, field or mapping"),
  .description = N_ ("Levels need a recording from “perf mem record”. The others also work on page "
                     "faults and watchpoints from “perf record -d”, and say where threads share a "
                     "cache line. To rank functions by latency, use “report --cost weight”."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
