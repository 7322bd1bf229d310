#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-summary.h"

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsProfile) profile = ps_cli_load_inputs (cli, PS_DETAIL_INLINES, error);

  if (profile == NULL)
    return FALSE;

  if (cli->json)
    ps_summary_write_json (cli->out, profile);
  else
    ps_summary_write_text (cli->out, profile);
  return TRUE;
}

const PsCommand ps_command_info = {
  .name = "info",
  .parameters = N_ ("[FILE…]"),
  .summary = N_ ("Show what was recorded, and whether it can be trusted"),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_CATALOG,
  .run = run,
};
