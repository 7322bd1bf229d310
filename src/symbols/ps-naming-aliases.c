/* Several symbols for the same code are either aliases of one function, or different functions that
 * a compiler or linker folded into one. */

#include "ps-naming-private.h"

#include <string.h>

#include "ps-choices.h"
#include "ps-demangle.h"
#include "ps-symbol-name.h"

#define ALIAS(piece, i) (&g_array_index ((piece)->aliases, PsAlias, i))

/* Libraries make their aliases weak, or reserved. */
static gboolean
may_be_c_function (const PsAlias *alias)
{
  return !alias->is_minor && !alias->is_weak && alias->name[0] != '_';
}

static guint
count_aliases (const PsPiece *piece, gboolean (*counts) (const PsAlias *))
{
  guint n = 0;

  for (guint i = 0; i < piece->aliases->len; i++)
    n += counts (ALIAS (piece, i));
  return n;
}

/* Whether the symbols differ only as the "C1" and "C2" of one constructor, or a destructor's. */
static gboolean
are_one_constructor (const char *a, const char *b)
{
  gsize at = 0;

  while (a[at] == b[at] && a[at] != '\0')
    at++;
  return ps_symbol_is_mangled (a) && at > 2 && (a[at - 1] == 'C' || a[at - 1] == 'D') &&
         g_ascii_isdigit (a[at]) && g_ascii_isdigit (b[at]) && g_str_equal (a + at + 1, b + at + 1);
}

static gboolean
may_have_choices (const PsPiece *piece)
{
  for (guint i = 1; i < piece->aliases->len; i++)
    if (!ALIAS (piece, i)->is_minor &&
        !are_one_constructor (ALIAS (piece, 0)->name, ALIAS (piece, i)->name))
      return TRUE;
  return FALSE;
}

static gboolean
may_be_static_function (const PsAlias *alias)
{
  return alias->is_local && may_be_c_function (alias);
}

PsInlinesQuery
ps_naming_plan_query (const PsAddresses *addresses, const PsPiece *pieces, gboolean with_lines)
{
  PsInlinesQuery query = { addresses, with_lines };

  for (const PsPiece *piece = pieces; piece < pieces + addresses->n; piece++)
    {
      if (piece->aliases == NULL || (piece > pieces && piece[-1].aliases == piece->aliases))
        continue;

      query.with_callees |= may_have_choices (piece);
      if (count_aliases (piece, may_be_c_function) > 1)
        for (guint i = 0; i < piece->aliases->len; i++)
          if (may_be_c_function (ALIAS (piece, i)))
            {
              const char *name = ALIAS (piece, i)->name;

              ps_inlines_query_add_definition (&query,
                                               g_strndup (name, ps_symbol_stem_length (name)),
                                               piece->start, piece->size);
            }
    }
  return query;
}

static const PsDefinition *
get_definition (const PsNaming *self, const char *symbol)
{
  const PsDefinition *definition = self->query->definitions != NULL
                                       ? g_hash_table_lookup (self->query->definitions, symbol)
                                       : NULL;

  return definition != NULL && definition->origin != NULL ? definition : NULL;
}

static PsSpelling
spell_alias (PsNaming *self, const PsPiece *piece, guint i)
{
  return ps_naming_spell (self, ALIAS (piece, i)->name, piece->language);
}

/* Adds the aliases that are functions of their own, or else those that are as good as the best. */
static GArray *
list_choices (PsNaming *self, const PsPiece *piece, gboolean functions_only)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *indexes = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean may_be_folded = (self->flags & PS_NAMING_LINKER_FOLDS) != 0 ||
                           count_aliases (piece, may_be_static_function) > 1;
  gboolean has_definitions = FALSE;

  for (guint i = 0; i < piece->aliases->len; i++)
    has_definitions |= get_definition (self, spell_alias (self, piece, i).symbol) != NULL;

  for (guint i = 0; i < piece->aliases->len; i++)
    {
      const PsAlias *alias = ALIAS (piece, i);
      PsSpelling spelling = spell_alias (self, piece, i);
      gboolean counts;

      if (!functions_only)
        counts = alias->is_local == ALIAS (piece, 0)->is_local;
      else if (ps_symbol_is_mangled (alias->name))
        counts = TRUE;
      else if (has_definitions)
        counts = get_definition (self, spelling.symbol) != NULL;
      else
        counts = may_be_folded && may_be_c_function (alias);

      if (counts && !alias->is_minor &&
          g_hash_table_add (
              seen, (gpointer) (spelling.signature != NULL ? spelling.signature : spelling.name)))
        g_array_append_val (indexes, i);
    }
  return indexes;
}

/* The names of all the aliases but @except, which may be NULL. */
static const char *
join_aliases (PsNaming *self, const PsPiece *piece, const char *except)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < piece->aliases->len; i++)
    {
      const char *name = ps_naming_show (self, spell_alias (self, piece, i)).name;

      if (g_strcmp0 (name, except) != 0 && g_hash_table_add (seen, (gpointer) name))
        g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", name);
    }
  return text->len > 0 ? ps_naming_keep (self, text->str) : NULL;
}

static guint32
name_candidates (PsNaming *self, const PsPiece *piece, const GArray *choices)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree const char **names = g_new (const char *, choices->len);
  g_autofree const char **signatures = g_new (const char *, choices->len);
  g_autofree char *name = NULL;
  g_autofree char *signature = NULL;
  PsNamedFunction *function;
  guint n_names = 0;
  guint32 id;

  for (guint i = 0; i < choices->len; i++)
    {
      const PsNamedFunction *named = &g_array_index (choices, PsChoice, i).named;

      signatures[i] = named->signature != NULL ? named->signature : named->name;
      if (g_hash_table_add (seen, (gpointer) named->name))
        names[n_names++] = named->name;
    }
  name = ps_symbol_name_join_candidates (names, n_names);
  signature = ps_symbol_name_join_candidates (signatures, choices->len);

  g_string_printf (self->key, "\n%p", (gpointer) piece->aliases);
  id = ps_naming_intern (
      self,
      (PsSpelling){ ps_naming_keep (self, name),
                    strcmp (name, signature) != 0 ? ps_naming_keep (self, signature) : NULL },
      NULL);
  function = &g_array_index (self->names->functions, PsNamedFunction, id);
  function->ambiguous = TRUE;
  function->aliases = join_aliases (self, piece, NULL);
  return id;
}

/* Where only one function's rows are left, they come closest to every declaration above it. */
static GArray *
copy_own_rows (PsNaming *self, const PsPiece *piece, const PsDefinition *definition)
{
  GArray *rows;

  for (guint i = 0; i < piece->aliases->len; i++)
    {
      const PsDefinition *other = get_definition (self, spell_alias (self, piece, i).symbol);

      if (other != NULL && g_strcmp0 (other->origin->file, definition->origin->file) == 0 &&
          other->origin->line > definition->origin->line &&
          other->origin->line <= definition->first_line)
        return NULL;
    }

  rows = g_array_copy (definition->rows);
  for (guint i = 0; i < rows->len; i++)
    {
      PsLineRow *row = &g_array_index (rows, PsLineRow, i);
      guint32 file = ps_naming_intern_file (self, row->file);

      row->file = file != PS_NONE ? self->names->files->pdata[file] : NULL;
    }
  return rows;
}

static gboolean
are_of_one_template (const char *a, const char *b)
{
  g_autofree char *x = ps_symbol_name_replace_arguments (a, "");
  g_autofree char *y = x != NULL ? ps_symbol_name_replace_arguments (b, "") : NULL;

  return y != NULL && g_str_equal (x, y);
}

/* DWARF describes the code as one of the functions, @origin, and says little of the others. */
static void
place_folded (
    PsNaming *self, const PsPiece *piece, const PsSubprogram *origin, guint index, PsChoice *choice)
{
  PsSpelling spelling = spell_alias (self, piece, index);
  const PsDefinition *definition = get_definition (self, spelling.symbol);
  PsPiece alone = { PS_PIECE_SYMBOL, ALIAS (piece, index)->name, piece->scope,
                    .language = piece->language };

  if (origin != NULL &&
      (ps_symbol_is_mangled (spelling.symbol) ? ps_naming_describes (self, origin, spelling)
                                              : g_str_equal (origin->own_name, spelling.name)))
    {
      choice->function = ps_naming_name_symbol (self, &alone, origin);
      choice->shares_lines = TRUE;
    }
  else if (definition != NULL)
    {
      choice->function = ps_naming_name_symbol (self, &alone, definition->origin);
      choice->rows = copy_own_rows (self, piece, definition);
    }
  else if (origin != NULL && origin->mangled != NULL &&
           are_of_one_template (spelling.name,
                                ps_naming_spell (self, origin->mangled, origin->language).name))
    {
      choice->named.file = ps_naming_intern_file (self, origin->file);
      choice->named.line = origin->line;
      choice->shares_lines = TRUE;
    }
}

guint32
ps_naming_name_aliases (PsNaming *self, const PsPiece *piece, const PsSubprogram *origin)
{
  g_autoptr (GArray) indexes = list_choices (self, piece, TRUE);
  g_autoptr (GArray) choices = g_array_new (FALSE, FALSE, sizeof (PsChoice));
  gboolean is_folded = indexes->len > 1;
  PsNamedFunction *function = NULL;
  guint32 id = PS_NONE;

  if (!is_folded)
    {
      g_array_unref (indexes);
      indexes = list_choices (self, piece, FALSE);
      id = ps_naming_name_symbol (self, piece, origin);
      function = &g_array_index (self->names->functions, PsNamedFunction, id);
      function->aliases = join_aliases (self, piece, function->name);
    }

  for (guint i = 0; i < indexes->len; i++)
    {
      guint index = g_array_index (indexes, guint, i);
      PsSpelling spelling = spell_alias (self, piece, index);
      PsChoice choice = { spelling.symbol, ps_naming_show (self, spelling), PS_NONE, !is_folded };

      if (is_folded)
        place_folded (self, piece, origin, index, &choice);
      else
        {
          choice.named.file = function->file;
          choice.named.line = function->line;
        }
      g_array_append_val (choices, choice);
    }

  if (is_folded)
    id = name_candidates (self, piece, choices);
  if (choices->len > 1)
    ps_choices_add (self->names, id, g_steal_pointer (&choices));
  return id;
}
