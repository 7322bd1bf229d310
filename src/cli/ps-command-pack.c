#include "config.h"

#include <glib/gi18n.h>

#include "ps-cli.h"
#include "ps-hot-code.h"
#include "ps-output-file.h"
#include "ps-pack.h"
#include "ps-query-options.h"

#define SEPARATOR "vs"

static char *output;
static gboolean with_code, with_registers, with_arguments;

static const GOptionEntry entries[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("The file to write"), N_ ("FILE") },
  { "with-code", 0, 0, G_OPTION_ARG_NONE, &with_code,
    N_ ("Add the source lines and instructions of the hot functions") },
  { "with-registers", 0, 0, G_OPTION_ARG_NONE, &with_registers,
    N_ ("Keep the samples’ registers, which can hold secrets") },
  { "with-arguments", 0, 0, G_OPTION_ARG_NONE, &with_arguments,
    N_ ("Keep the program’s arguments, which can hold secrets") },
  { NULL },
};

typedef struct
{
  PsProfile *profile;
  PsEnclosures *enclosures;
} Contents;

static gboolean
write_pack (FILE *out, gpointer data, GError **error)
{
  const Contents *contents = data;

  return ps_pack_write (out, contents->profile, contents->enclosures,
                        (with_registers ? PS_PACK_REGISTERS : 0) |
                            (with_arguments ? PS_PACK_ARGUMENTS : 0),
                        NULL, error);
}

/* The last of the recordings after is the pack's own, and the others are enclosed. */
static PsProfile *
load_sides (PsCli *cli, PsEnclosures *enclosures, GError **error)
{
  guint last = g_strv_length (cli->inputs) - 1;
  gboolean after = FALSE;

  if (g_str_equal (cli->inputs[0], SEPARATOR) || g_str_equal (cli->inputs[last], SEPARATOR))
    {
      ps_cli_refuse (error, _ ("Give one recording or more on each side of the word “vs”"));
      return NULL;
    }

  for (guint i = 0; i < last; i++)
    {
      g_autoptr (PsProfile) profile = NULL;

      if (g_str_equal (cli->inputs[i], SEPARATOR))
        after = TRUE;
      else if ((profile = ps_cli_load (cli, cli->inputs[i], PS_DETAIL_LINES, error)) != NULL)
        ps_enclosures_add_run (enclosures, profile, after);
      else
        return NULL;
    }

  return ps_cli_load (cli, cli->inputs[last], PS_DETAIL_LINES, error);
}

/* A pack that is packed again keeps its comparison, and its view unless there is a new query. */
static void
inherit (PsEnclosures *self, const PsEnclosures *old)
{
  for (guint i = 0; i < old->runs->len; i++)
    ps_enclosures_add_run (self, g_array_index (old->runs, PsEnclosedRun, i).profile,
                           g_array_index (old->runs, PsEnclosedRun, i).same_side);
  self->is_before = old->is_before;
  g_strfreev (self->choices);
  self->choices = g_strdupv (old->choices);

  if (*self->query != NULL)
    return;

  self->page = g_strdup (old->page);
  self->function = old->function;
  g_strfreev (self->query);
  self->query = g_strdupv (old->query);
}

/* Also fails for a query that the receiver could not put. */
static gboolean
add_code (PsCli *cli, const Contents *contents, GError **error)
{
  PsEnclosures *enclosures = contents->enclosures;
  g_autoptr (PsSelection) selection = ps_selection_new (contents->profile, cli->spec, NULL, error);
  g_auto (GStrv) lines = NULL;

  if (selection == NULL || !with_code)
    return selection != NULL;

  enclosures->code = ps_hot_code_collect (selection, enclosures->function, &cli->symbols, NULL);
  lines = ps_hot_code_describe (enclosures->code, contents->profile);
  for (char **line = lines; !cli->quiet && *line != NULL; line++)
    ps_cli_warn ("%s", *line);
  return TRUE;
}

static GStrv
list_files (const PsCli *cli)
{
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();

  for (char **input = cli->inputs; *input != NULL; input++)
    if (!g_str_equal (*input, SEPARATOR))
      g_strv_builder_add (files, *input);
  return g_strv_builder_end (files);
}

static gboolean
run (PsCli *cli, GError **error)
{
  gboolean compares = g_strv_contains ((const char *const *) cli->inputs, SEPARATOR);
  g_autoptr (PsEnclosures) enclosures = ps_enclosures_new ();
  g_auto (GStrv) files = list_files (cli);
  g_autoptr (PsProfile) profile = NULL;
  Contents contents;
  PsContents has;

  if (output == NULL)
    return ps_cli_refuse (error, _ ("Name the file to write with -o, as in “-o run.perfscope”"));

  profile = compares ? load_sides (cli, enclosures, error)
                     : ps_cli_load_inputs (cli, PS_DETAIL_LINES, error);
  if (profile == NULL)
    return FALSE;

  g_strfreev (enclosures->query);
  enclosures->query = ps_query_options_from_spec (cli->spec);
  contents = (Contents){ profile, enclosures };
  if ((with_code || *enclosures->query != NULL) && !add_code (cli, &contents, error))
    return FALSE;
  if (!compares && profile->enclosures != NULL)
    inherit (enclosures, profile->enclosures);

  /* A name that is missing now will be missing for good. */
  ps_cli_warn_of_doubts (profile);

  if (g_str_equal (output, "-") ? !write_pack (cli->out, &contents, error)
                                : !ps_output_file_create (output, (const char *const *) files,
                                                          write_pack, &contents, error))
    return FALSE;

  has = profile->has;
  for (guint i = 0; i < enclosures->runs->len; i++)
    has |= g_array_index (enclosures->runs, PsEnclosedRun, i).profile->has;
  if (has & PS_HAS_PAYLOADS)
    ps_cli_warn ("%s",
                 _ ("The pack has the samples’ payloads, which can hold the program’s data."));
  if (has & PS_HAS_ACCESSES)
    ps_cli_warn ("%s", _ ("The pack names the variables and files that samples touched, and the "
                          "fields of those variables."));
  return TRUE;
}

const PsCommand ps_command_pack = {
  .name = "pack",
  .parameters = N_ ("-o PACK [FILE… | BEFORE… vs AFTER…]"),
  .summary = N_ ("Save one compact file that opens anywhere, with no binaries"),
  .description =
      N_ ("A pack has the recording’s numbers, names, lines, payloads and branches.\n"
          "It leaves out stack copies, registers and the program’s arguments.\n"
          "It has every sample: filters are saved beside them, and the window opens with them."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .entries = entries,
  .run = run,
};
