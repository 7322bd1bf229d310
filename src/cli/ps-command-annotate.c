#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-annotation-writer.h"
#include "ps-choice.h"
#include "ps-cli.h"
#include "ps-rewrite.h"

static char *objdump;
static char *binary;
static char *syntax_name;
static gboolean no_source;
static gboolean no_asm, ignored;
static char *symbol;
static int context = 3;

static const GOptionEntry entries[] = {
  { "binary", 0, 0, G_OPTION_ARG_STRING, &binary,
    N_ ("Take the function from the binary of this name"), N_ ("NAME") },
  { "context", 0, 0, G_OPTION_ARG_INT, &context,
    N_ ("Source lines to show around those with cost (3)"), N_ ("N") },
  { "no-source", 0, 0, G_OPTION_ARG_NONE, &no_source, N_ ("Leave out the source lines") },
  { "no-asm", 0, 0, G_OPTION_ARG_NONE, &no_asm, N_ ("Leave out the instructions") },
  { "syntax", 0, 0, G_OPTION_ARG_STRING, &syntax_name,
    N_ ("How x86 instructions are written (att)"), "att|intel" },
  { "objdump", 0, 0, G_OPTION_ARG_FILENAME, &objdump, N_ ("The disassembler to run"),
    N_ ("PROGRAM") },
  /* perf's */
  { "symbol", 's', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &symbol },
  { "disassembler-style", 'M', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &syntax_name },
  { "stdio", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
  { "stdio2", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
  { "print-line", 'l', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &ignored },
  { NULL },
};

static gboolean
check_options (const PsCli *cli, GError **error)
{
  if (context < 0)
    return ps_cli_refuse (error, _ ("--context cannot be negative."));

  for (char **map = cli->symbols.source_maps; map != NULL && *map != NULL; map++)
    if (strchr (*map, '=') == NULL)
      return ps_cli_refuse (error, _ ("--source-map takes two folders, as FROM=TO."));

  return TRUE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsAnnotation) annotation = NULL;
  g_autoptr (GPtrArray) sources = NULL;
  g_autoptr (PsCodeReader) reader = NULL;
  guint32 function;
  guint syntax = PS_SYNTAX_ATT;

  if (!check_options (cli, error) ||
      !ps_parse_choice ("--syntax", syntax_name, "att|intel", 0, &syntax, error) ||
      (selection = ps_cli_select (cli, PS_DETAIL_LINES, error)) == NULL)
    return FALSE;

  function = ps_cli_choose_function (selection, cli->arguments[0], binary, error);
  if (function == PS_NONE)
    return FALSE;

  if (ps_function_is_binary (selection->profile, function))
    {
      g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                   _ ("“%s” stands for a whole binary. Name one of its functions."),
                   selection->profile->functions[function].name);
      return FALSE;
    }

  reader = ps_code_reader_new (selection->profile, &cli->symbols, objdump, NULL);
  annotation = ps_annotation_new (selection, function, NULL);
  if (!no_asm)
    {
      g_autoptr (PsListing) listing = ps_listing_new (annotation, reader, syntax, NULL);
      g_autoptr (PsAnnotation) sums = annotation;

      annotation = ps_annotation_new_listed (sums, listing);
    }

  if (!no_source)
    {
      sources = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_source_file_unref);
      for (guint i = 0; i < annotation->files->len; i++)
        g_ptr_array_add (sources,
                         ps_code_reader_load_source (
                             reader, function,
                             g_array_index (annotation->files, PsAnnotatedFile, i).name, NULL));
    }

  if (cli->json)
    ps_annotation_write_json (annotation, sources, !no_asm, cli->out);
  else
    ps_annotation_write_text (annotation, sources, !no_asm, context, cli->out);
  return TRUE;
}

const PsCommand ps_command_annotate = {
  .name = "annotate",
  .parameters = N_ ("SYMBOL [FILE…]"),
  .summary = N_ ("Show a function’s cost by source line and by instruction"),
  .description = N_ ("SYMBOL is a function’s name, with or without its scope, or its signature."),
  .flags = PS_CLI_INPUT | PS_CLI_SEVERAL | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .min_arguments = 1,
  .max_arguments = 1,
  .first_argument = &symbol,
  .entries = entries,
  .run = run,
};
