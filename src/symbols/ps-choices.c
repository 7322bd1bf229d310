#include "ps-choices.h"

#include <string.h>

#include "ps-demangle.h"

#define FUNCTION(names, id) (&g_array_index ((names)->functions, PsNamedFunction, id))
#define EACH(choice, choices)                                                                      \
  for (PsChoice *choice = (PsChoice *) (gpointer) (choices)->data;                                 \
       choice < (PsChoice *) (gpointer) (choices)->data + (choices)->len; choice++)

static void
choice_clear (gpointer data)
{
  g_clear_pointer (&((PsChoice *) data)->rows, g_array_unref);
}

void
ps_choices_add (PsNames *names, guint32 function, GArray *choices)
{
  if (names->choices == NULL)
    names->choices = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  g_array_set_clear_func (choices, choice_clear);
  g_hash_table_insert (names->choices, GUINT_TO_POINTER (function), choices);
}

static GArray *
get_choices (const PsNames *names, guint32 function)
{
  return names->choices != NULL ? g_hash_table_lookup (names->choices, GUINT_TO_POINTER (function))
                                : NULL;
}

gboolean
ps_choices_exist (const PsNames *names, guint32 function)
{
  return get_choices (names, function) != NULL;
}

/* Whether @word is in @name between two of @bounds, or its ends. */
static gboolean
has_word (const char *name, const char *word, const char *before, const char *after)
{
  for (const char *at = strstr (name, word); at != NULL; at = strstr (at + 1, word))
    if ((at == name || strchr (before, at[-1]) != NULL) &&
        strchr (after, at[strlen (word)]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
may_mean (const PsChoice *choice, const char *callee, gboolean is_folded)
{
  /* GCC's DWARF has only the last part of the name for a function that is local to its unit. */
  if (ps_symbol_is_mangled (choice->symbol))
    return has_word (choice->named.name, callee, ":", "");

  /* An indirect function such as memmove leads to one such as __memmove_avx_unaligned. */
  return !is_folded && has_word (choice->symbol, callee, "_", "_");
}

static const char *
get_signature (const PsNamedFunction *function)
{
  return function->signature != NULL ? function->signature : function->name;
}

PsChoice *
ps_choices_find (PsNames *names, guint32 function, const char *callee)
{
  GArray *choices = get_choices (names, function);
  g_autofree char *signature = NULL;
  g_autofree char *name = NULL;
  PsChoice *found = NULL;
  guint n_found = 0;

  if (choices == NULL || callee == NULL || callee[0] == '\0')
    return NULL;

  /* A constructor has several symbols, and one signature. */
  name = ps_demangle (callee, &signature);
  EACH (choice, choices)
  {
    if (g_str_equal (choice->symbol, callee) ||
        g_str_equal (get_signature (&choice->named), signature != NULL ? signature : name))
      {
        choice->is_called = TRUE;
        return choice;
      }
    if (may_mean (choice, callee, FUNCTION (names, function)->ambiguous))
      {
        found = choice;
        n_found++;
      }
  }

  if (n_found != 1)
    return NULL;
  found->is_called = TRUE;
  return found;
}

/* A name that was called has a function of its own, so the others no longer answer to it. */
static const char *
drop_called (PsNames *names, const char *aliases, GArray *choices)
{
  g_autoptr (GHashTable) called = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (GStrv) lines = g_strsplit (aliases != NULL ? aliases : "", "\n", -1);
  g_autoptr (GString) rest = g_string_new (NULL);

  EACH (choice, choices)
  if (choice->is_called)
    g_hash_table_add (called, (gpointer) choice->named.name);

  for (guint i = 0; lines[i] != NULL; i++)
    if (!g_hash_table_contains (called, lines[i]))
      g_string_append_printf (rest, "%s%s", rest->len > 0 ? "\n" : "", lines[i]);
  return rest->len > 0 ? g_string_chunk_insert (names->strings, rest->str) : NULL;
}

static void
settle (PsNames *names, guint32 id, GArray *choices, GHashTable *by_signature)
{
  PsNamedFunction whole = *FUNCTION (names, id);
  g_autofree char *all = NULL;
  const char *aliases;
  guint n_called = 0;

  EACH (choice, choices)
  n_called += choice->is_called;
  if (n_called == 0)
    return;

  all = whole.ambiguous ? g_strdup (whole.aliases)
                        : g_strjoin ("\n", whole.name, whole.aliases, NULL);
  aliases = drop_called (names, all, choices);

  EACH (choice, choices)
  {
    if (!choice->is_called)
      continue;

    /* Any alias is a right name for the calls that are not known, so one is enough for all. */
    if (!whole.ambiguous && (n_called == 1 || g_str_equal (choice->named.name, whole.name)))
      {
        choice->function = id;
        FUNCTION (names, id)->name = choice->named.name;
        FUNCTION (names, id)->signature = choice->named.signature;
      }

    /* Its inlined copies may have made the function already. */
    if (choice->function == PS_NONE)
      choice->function =
          GPOINTER_TO_UINT (g_hash_table_lookup (by_signature, get_signature (&choice->named))) - 1;
    if (choice->function == PS_NONE)
      {
        choice->function = names->functions->len;
        g_array_append_val (names->functions, choice->named);
      }
    FUNCTION (names, choice->function)->aliases = aliases;
  }
}

void
ps_choices_settle (PsNames *names)
{
  g_autoptr (GHashTable) by_signature = g_hash_table_new (g_str_hash, g_str_equal);
  guint n = names->choices != NULL ? names->functions->len : 0;

  for (guint i = 0; i < n; i++)
    g_hash_table_insert (by_signature, (gpointer) get_signature (FUNCTION (names, i)),
                         GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < n; i++)
    if (ps_choices_exist (names, i))
      settle (names, i, get_choices (names, i), by_signature);
}

static PsNamedFrame
find_own_line (PsNames *names, const PsChoice *choice, guint64 address)
{
  PsNamedFrame frame = { choice->function, PS_NONE, 0 };
  const PsLineRow *row = NULL;

  for (guint i = 0; choice->rows != NULL && i < choice->rows->len; i++)
    if (g_array_index (choice->rows, PsLineRow, i).start <= address)
      row = &g_array_index (choice->rows, PsLineRow, i);

  if (row != NULL && g_ptr_array_find (names->files, row->file, &frame.file))
    frame.line = row->line;
  return frame;
}

PsNamedAddress
ps_choices_apply (PsNames *names, const PsChoice *choice, PsNamedAddress entry)
{
  guint32 first = names->frames->len, last = entry.first_frame + entry.n_frames - 1;
  PsNamedFrame frame = g_array_index (names->frames, PsNamedFrame, last);

  if (frame.function == choice->function)
    return entry;

  frame.function = choice->function;
  if (!choice->shares_lines)
    frame = find_own_line (names, choice, entry.address);
  for (guint32 i = entry.first_frame; choice->shares_lines && i < last; i++)
    {
      PsNamedFrame inlined = g_array_index (names->frames, PsNamedFrame, i);

      g_array_append_val (names->frames, inlined);
    }
  g_array_append_val (names->frames, frame);

  entry.first_frame = first;
  entry.n_frames = names->frames->len - first;
  return entry;
}
