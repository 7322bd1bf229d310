#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-output-file.h"
#include "ps-pack.h"

static char *output;
static gboolean with_registers, with_arguments;

static const GOptionEntry entries[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("The file to write"), N_ ("FILE") },
  { "with-registers", 0, 0, G_OPTION_ARG_NONE, &with_registers,
    N_ ("Keep the samples’ registers, which can hold secrets") },
  { "with-arguments", 0, 0, G_OPTION_ARG_NONE, &with_arguments,
    N_ ("Keep the program’s arguments, which can hold secrets") },
  { NULL },
};

static gboolean
write_pack (FILE *out, gpointer profile, GError **error)
{
  return ps_pack_write (out, profile,
                        (with_registers ? PS_PACK_REGISTERS : 0) |
                            (with_arguments ? PS_PACK_ARGUMENTS : 0),
                        NULL, error);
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

  if ((profile = ps_cli_load_inputs (cli, PS_DETAIL_LINES, error)) == NULL)
    return FALSE;

  /* A name that is missing now will be missing for good. */
  ps_cli_warn_of_doubts (profile);

  if (g_str_equal (output, "-") ? !write_pack (cli->out, profile, error)
                                : !ps_output_file_create (output, (const char *const *) cli->inputs,
                                                          write_pack, profile, error))
    return FALSE;

  if (profile->has & PS_HAS_PAYLOADS)
    ps_cli_warn ("%s",
                 _ ("The pack has the samples’ payloads, which can hold the program’s data."));
  return TRUE;
}

const PsCommand ps_command_pack = {
  .name = "pack",
  .parameters = N_ ("-o PACK [FILE…]"),
  .summary = N_ ("Save one compact file that opens anywhere, with no binaries"),
  .description = N_ ("A pack has the recording’s numbers, names, lines, payloads and branches.\n"
                     "It leaves out stack copies, registers and the program’s arguments."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_SYMBOLS,
  .entries = entries,
  .run = run,
};
