/* Finds the function that the user means by a name. */

#include "config.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-cli.h"
#include "ps-sums.h"
#include "ps-text.h"

#define MAX_SUGGESTIONS 8

typedef enum
{
  MATCH_WHOLE,
  MATCH_ALIAS,
  MATCH_UNQUALIFIED, /* "total" for "shop::Cart::total" */
  MATCH_PART,
} Match;

static gboolean
matches (const PsProfile *profile, guint32 id, const char *symbol, const char *binary, Match how)
{
  const PsFunction *function = &profile->functions[id];
  gsize name_length = strlen (function->name), length = strlen (symbol);

  if (binary != NULL && strcmp (profile->dsos[function->dso].name, binary) != 0)
    return FALSE;

  if (how == MATCH_WHOLE)
    return strcmp (function->name, symbol) == 0 || strcmp (function->signature, symbol) == 0;
  if (how == MATCH_ALIAS)
    return ps_function_has_name (function, symbol);
  if (how == MATCH_UNQUALIFIED)
    return name_length > length &&
           strchr (":.", function->name[name_length - length - 1]) != NULL &&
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
find_function (const PsProfile *profile,
               const GArray *sums,
               const char *symbol,
               const char *binary,
               Match how,
               GString *rest)
{
  guint32 found = PS_NONE;
  guint listed = 0;

  for (guint i = 0; i < sums->len && listed < MAX_SUGGESTIONS; i++)
    {
      guint32 id = g_array_index (sums, PsSum, i).id;
      const PsFunction *function = &profile->functions[id];

      if (!matches (profile, id, symbol, binary, how))
        continue;

      if (found == PS_NONE && how != MATCH_PART)
        found = id;
      else
        g_string_append_printf (rest, "%s%s [%s]", listed++ > 0 ? "; " : "", function->signature,
                                profile->dsos[function->dso].name);
    }

  return found;
}

guint32
ps_cli_choose_function (PsSelection *selection,
                        const char *symbol,
                        const char *binary,
                        GError **error)
{
  g_autoptr (GArray) sums = ps_sum_functions (selection);
  g_autoptr (GString) rest = g_string_new (NULL);
  g_autofree char *shown = ps_text_sanitize (symbol, -1);
  guint32 function = PS_NONE;

  g_array_sort_with_data (sums, compare_totals, selection);
  for (Match how = MATCH_WHOLE; how <= MATCH_PART && function == PS_NONE; how++)
    function = find_function (selection->profile, sums, shown, binary, how, rest);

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
