#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-output-file.h"
#include "ps-pack.h"

static char *output;

static const GOptionEntry entries[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("The file to write"), N_ ("FILE") },
  { NULL },
};

static gboolean
write_pack (FILE *out, gpointer profile, GError **error)
{
  return ps_pack_write (out, profile, NULL, error);
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsProfile) profile = NULL;

  if (output == NULL)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
                           _ ("Name the file to write with -o, as in “-o run.perfscope”"));
      return FALSE;
    }

  if ((profile = ps_cli_load (cli, cli->input, PS_DETAIL_LINES, error)) == NULL)
    return FALSE;

  /* A name that is missing now will be missing for good. */
  ps_cli_warn_of_doubts (profile);

  if (g_str_equal (output, "-")
          ? !write_pack (cli->out, profile, error)
          : !ps_output_file_write (output, cli->input, write_pack, profile, error))
    return FALSE;

  if (ps_pack_drops_stack_copies (profile))
    ps_cli_warn (
        "%s", _ ("Copies of the stack, which can hold secrets, were left out. The pack still has "
                 "the command line, paths, registers and payloads."));
  return TRUE;
}

const PsCommand ps_command_pack = {
  .name = "pack",
  .parameters = N_ ("-o PACK [FILE]"),
  .summary = N_ ("Save one compact file that opens anywhere, with no binaries"),
  .description = N_ ("A pack has the recording’s numbers, names, lines, payloads and branches.\n"
                     "It leaves out copies of the stack, which can hold secrets."),
  .flags = PS_CLI_INPUT | PS_CLI_SYMBOLS,
  .entries = entries,
  .run = run,
};
