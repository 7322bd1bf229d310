#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-annotation-writer.h"
#include "ps-cli.h"
#include "ps-sums.h"
#include "ps-text.h"

#define MAX_SUGGESTIONS 8

static char *objdump;
static char *binary;
static gboolean no_source;
static gboolean no_asm;
static int context = 3;

static const GOptionEntry entries[] = {
  { "binary", 0, 0, G_OPTION_ARG_STRING, &binary,
    N_ ("Take the function from the binary of this name"), N_ ("NAME") },
  { "context", 0, 0, G_OPTION_ARG_INT, &context,
    N_ ("Source lines to show around those with cost (3)"), N_ ("N") },
  { "no-source", 0, 0, G_OPTION_ARG_NONE, &no_source, N_ ("Leave out the source lines") },
  { "no-asm", 0, 0, G_OPTION_ARG_NONE, &no_asm, N_ ("Leave out the instructions") },
  { "objdump", 0, 0, G_OPTION_ARG_FILENAME, &objdump, N_ ("The disassembler to run"),
    N_ ("PROGRAM") },
  { NULL },
};

typedef enum
{
  MATCH_WHOLE,
  MATCH_UNQUALIFIED, /* "total" for "shop::Cart::total" */
  MATCH_PART,
} Match;

static gboolean
matches (const PsProfile *profile, guint32 id, const char *symbol, Match how)
{
  const PsFunction *function = &profile->functions[id];
  gsize name_length = strlen (function->name), length = strlen (symbol);

  if (binary != NULL && strcmp (profile->dsos[function->dso].name, binary) != 0)
    return FALSE;

  if (how == MATCH_WHOLE)
    return strcmp (function->name, symbol) == 0 || strcmp (function->signature, symbol) == 0;
  if (how == MATCH_UNQUALIFIED)
    return name_length > length && function->name[name_length - length - 1] == ':' &&
           g_str_has_suffix (function->name, symbol);
  return strstr (function->name, symbol) != NULL;
}

static int
compare_totals (gconstpointer a, gconstpointer b, gpointer selection)
{
  guint64 x = ps_selection_value (selection, ((const PsSum *) a)->total);
  guint64 y = ps_selection_value (selection, ((const PsSum *) b)->total);

  return (x < y) - (x > y);
}

/* The heaviest function that @symbol names, or PS_NONE. The others go to @rest. */
static guint32
find_function (
    const PsProfile *profile, const GArray *sums, const char *symbol, Match how, GString *rest)
{
  guint32 found = PS_NONE;
  guint listed = 0;

  for (guint i = 0; i < sums->len && listed < MAX_SUGGESTIONS; i++)
    {
      guint32 id = g_array_index (sums, PsSum, i).id;
      const PsFunction *function = &profile->functions[id];

      if (!matches (profile, id, symbol, how))
        continue;

      if (found == PS_NONE && how != MATCH_PART)
        found = id;
      else
        g_string_append_printf (rest, "%s%s [%s]", listed++ > 0 ? "; " : "", function->signature,
                                profile->dsos[function->dso].name);
    }

  return found;
}

static guint32
choose_function (PsSelection *selection, const char *symbol, GError **error)
{
  g_autoptr (GArray) sums = ps_sum_functions (selection);
  g_autoptr (GString) rest = g_string_new (NULL);
  g_autofree char *shown = ps_text_sanitize (symbol, -1);
  guint32 function = PS_NONE;

  g_array_sort_with_data (sums, compare_totals, selection);
  for (Match how = MATCH_WHOLE; how <= MATCH_PART && function == PS_NONE; how++)
    function = find_function (selection->profile, sums, shown, how, rest);

  if (function != PS_NONE && rest->len > 0)
    ps_cli_warn (_ ("This is the heaviest function named “%s”. Give a signature or --binary for "
                    "another: %s"),
                 shown, rest->str);
  else if (rest->len > 0)
    g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND,
                 _ ("No function named “%s” has samples. Similar names: %s"), shown, rest->str);
  else if (function == PS_NONE)
    g_set_error (error, PS_ERROR, PS_ERROR_NOT_FOUND, _ ("No function named “%s” has samples."),
                 shown);

  return function;
}

static gboolean
check_options (const PsCli *cli, GError **error)
{
  if (context < 0)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("--context cannot be negative."));
      return FALSE;
    }

  for (char **map = cli->symbols.source_maps; map != NULL && *map != NULL; map++)
    if (strchr (*map, '=') == NULL)
      {
        g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                             _ ("--source-map takes two folders, as FROM=TO."));
        return FALSE;
      }

  return TRUE;
}

static gboolean
run (PsCli *cli, GError **error)
{
  g_autoptr (PsSelection) selection = NULL;
  g_autoptr (PsAnnotation) annotation = NULL;
  g_autoptr (GPtrArray) sources = NULL;
  guint32 function;

  if (!check_options (cli, error) ||
      (selection = ps_cli_select (cli, PS_DETAIL_LINES, error)) == NULL)
    return FALSE;

  function = choose_function (selection, cli->arguments[0], error);
  if (function == PS_NONE)
    return FALSE;

  annotation = ps_annotation_new (selection, function, NULL);
  if (!no_asm)
    {
      g_autoptr (PsListing) listing = ps_listing_new (annotation, &cli->symbols, objdump, NULL);

      ps_annotation_unref (annotation);
      annotation = ps_annotation_new (selection, function, listing);
    }

  if (!no_source)
    {
      sources = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_source_file_unref);
      for (guint i = 0; i < annotation->files->len; i++)
        g_ptr_array_add (sources,
                         ps_annotation_load_source (
                             annotation, g_array_index (annotation->files, PsAnnotatedFile, i).name,
                             &cli->symbols, NULL));
    }

  if (cli->json)
    ps_annotation_write_json (annotation, sources, !no_asm, cli->out);
  else
    ps_annotation_write_text (annotation, sources, !no_asm, context, cli->out);
  return TRUE;
}

const PsCommand ps_command_annotate = {
  .name = "annotate",
  .parameters = "SYMBOL [FILE]",
  .summary = N_ ("Show a function’s cost by source line and by instruction"),
  .description = N_ ("SYMBOL is a function’s name, with or without its scope, or its signature."),
  .flags = PS_CLI_INPUT | PS_CLI_JSON | PS_CLI_SYMBOLS | PS_CLI_QUERY,
  .min_arguments = 1,
  .max_arguments = 1,
  .entries = entries,
  .run = run,
};
