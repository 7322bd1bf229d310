#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-folded.h"

static char *format, *weight;

static const GOptionEntry entries[] = {
  { "format", 0, 0, G_OPTION_ARG_STRING, &format, N_ ("The format to write"), "folded" },
  { "weight", 0, 0, G_OPTION_ARG_STRING, &weight, N_ ("What folded stacks count"),
    "samples|period" },
  { NULL },
};

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;

  if (g_strcmp0 (format, "folded") != 0)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("Choose a format with --format folded"));
      return FALSE;
    }

  if ((selection = ps_cli_select (cli, PS_DETAIL_INLINES, error)) == NULL)
    return FALSE;

  ps_folded_write (cli->out, selection, g_strcmp0 (weight, "period") == 0);
  return TRUE;
}

const PsCommand ps_command_export = {
  .name = "export",
  .parameters = "[FILE]",
  .summary = N_ ("Write the profile in a format that other tools read"),
  .flags = PS_CLI_INPUT | PS_CLI_SYMBOLS | PS_CLI_QUERY | PS_CLI_CATALOG,
  .entries = entries,
  .run = run,
};
