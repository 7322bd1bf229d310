#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-memory-output.h"

static char *symbol, *binary;
static gboolean only_self;

static const GOptionEntry entries[] = {
  { "function", 0, 0, G_OPTION_ARG_STRING, &symbol, N_ ("Only this function and what it calls"),
    N_ ("SYMBOL") },
  { "binary", 0, 0, G_OPTION_ARG_STRING, &binary,
    N_ ("Take the function from the binary of this name"), N_ ("NAME") },
  { "self", 0, 0, G_OPTION_ARG_NONE, &only_self, N_ ("Leave out what the function calls") },
  { NULL },
};

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  PsScope scope = { PS_NONE, only_self };

  if (symbol == NULL && (only_self || binary != NULL))
    return ps_cli_refuse (error, _ ("--self and --binary need --function."));

  selection = ps_cli_select (cli, symbol != NULL ? PS_DETAIL_INLINES : PS_DETAIL_NONE, error);
  if (selection == NULL)
    return FALSE;

  if (!ps_profile_has_memory_samples (selection->profile))
    {
      g_set_error_literal (
          error, PS_ERROR, PS_ERROR_NOT_FOUND,
          _ ("The recording has no memory samples. Record with “perf mem record”."));
      return FALSE;
    }

  if (symbol != NULL &&
      (scope.function = ps_cli_choose_function (selection, symbol, binary, error)) == PS_NONE)
    return FALSE;

  if (cli->json)
    ps_memory_write_json (cli->out, selection, scope);
  else
    ps_memory_write_text (cli->out, selection, scope);
  return TRUE;
}

const PsCommand ps_command_memory = {
  .name = "memory",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("Split memory accesses and their latency by the level that served them"),
  .description = N_ ("It needs a recording from “perf mem record”. To rank functions by latency, "
                     "use “report --cost weight”."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
