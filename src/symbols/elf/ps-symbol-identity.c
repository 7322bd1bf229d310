/* From the symbol that holds an address to the function that it is, or is a piece of, and to that
 * function's other names. The table is not sorted, so each step is one pass over it. */

#include "ps-symbol-table-private.h"

#include <string.h>

#include "ps-demangle.h"
#include "ps-id-map.h"
#include "ps-sort.h"

static gboolean
is_outdated (const PsSymbol *symbol)
{
  const char *version = strchr (symbol->name, '@');

  return version != NULL && version[1] != '@';
}

static int
rank (const PsSymbol *symbol)
{
  int binding = symbol->binding == STB_LOCAL ? 0 : symbol->binding == STB_WEAK ? 1 : 2;

  return (symbol->type != STT_NOTYPE) * 16 + (binding > 0) * 8 + !is_outdated (symbol) * 4 +
         binding;
}

int
ps_symbol_compare (const PsSymbol *a, const PsSymbol *b)
{
  int order = rank (a) - rank (b);

  if (order == 0)
    order = PS_COMPARE (strspn (b->name, "_"), strspn (a->name, "_"));
  if (order == 0)
    order = PS_COMPARE (strcspn (b->name, "@"), strcspn (a->name, "@"));
  return order != 0 ? order : strcmp (b->name, a->name);
}

static int
compare_best_first (gconstpointer a, gconstpointer b)
{
  return ps_symbol_compare (*(const PsSymbol *const *) b, *(const PsSymbol *const *) a);
}

static char *
dup_stem (const PsSymbol *symbol)
{
  return g_strndup (symbol->name, ps_symbol_stem_length (symbol->name));
}

/* Link-time optimisers move static functions out of their files, and number them instead. So does
 * GCC for nested functions. Zero for any other symbol. */
static guint32
get_number (const PsSymbol *symbol)
{
  static const char *const marks[] = { ".lto_priv.", ".llvm.", ".__uniq." };
  const char *suffix = symbol->name + ps_symbol_stem_length (symbol->name);
  const char *digits = suffix[0] == '.' && g_ascii_isdigit (suffix[1]) ? suffix + 1 : NULL;
  guint32 number = 0;

  for (guint i = 0; i < G_N_ELEMENTS (marks) && digits == NULL && suffix[0] == '.'; i++)
    if ((digits = strstr (suffix, marks[i])) != NULL)
      digits += strlen (marks[i]);
  if (digits == NULL)
    return 0;

  for (; g_ascii_isdigit (*digits); digits++)
    number = number * 10 + (*digits - '0');
  return ~number | 1u << 31;
}

static guint64
get_scope (const PsSymbol *symbol)
{
  guint32 number = get_number (symbol);
  gboolean is_nested =
      number != 0 && g_ascii_isdigit (symbol->name[ps_symbol_stem_length (symbol->name) + 1]);

  return ps_pair (number, number == 0 || is_nested ? symbol->scope : 0);
}

static GArray *
list_aliases (GPtrArray *symbols)
{
  g_autoptr (GHashTable) stems = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) aliases = g_array_new (FALSE, FALSE, sizeof (PsAlias));
  const PsSymbol *best = symbols->pdata[0];

  for (guint i = 0; i < symbols->len; i++)
    {
      const PsSymbol *symbol = symbols->pdata[i];
      g_autofree char *stem = dup_stem (symbol);
      gpointer index;
      PsAlias alias = {
        .name = symbol->name,
        .is_local = symbol->binding == STB_LOCAL,
        .is_weak = symbol->binding == STB_WEAK,
        .is_minor = i > 0 && (is_outdated (symbol) || g_str_has_prefix (symbol->name, "__GI_") ||
                              (!ps_symbol_is_mangled (symbol->name) &&
                               strspn (symbol->name, "_") > strspn (best->name, "_"))),
      };

      /* .dynsym has a name again, with nothing to show that it is outdated. */
      if (!g_hash_table_lookup_extended (stems, stem, NULL, &index))
        {
          g_hash_table_insert (stems, g_steal_pointer (&stem), GUINT_TO_POINTER (aliases->len));
          g_array_append_val (aliases, alias);
        }
      else if (GPOINTER_TO_UINT (index) > 0)
        g_array_index (aliases, PsAlias, GPOINTER_TO_UINT (index)).is_minor |= alias.is_minor;
    }
  return aliases->len > 1 ? g_steal_pointer (&aliases) : NULL;
}

static void
add_to_group (GPtrArray *groups, const PsIdMap *ids, const PsSymbol *symbol)
{
  guint32 id = ps_id_map_get (ids, symbol->start ^ ps_hash64 (symbol->size));

  if (id != PS_NONE)
    g_ptr_array_add (groups->pdata[id], (gpointer) symbol);
}

/* Replaces each of @symbols, which may have gaps, by the best one for the same code. That is looked
 * for in @among, or in the whole table if that is NULL. */
static void
find_aliases (PsSymbolTable *self,
              const GPtrArray *among,
              const PsSymbol **symbols,
              const GArray **aliases,
              guint n)
{
  g_autoptr (GPtrArray) groups =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autofree GArray **lists = g_new0 (GArray *, n);
  g_auto (PsIdMap) ids = { 0 };

  for (guint i = 0; i < n; i++)
    if (symbols[i] != NULL &&
        ps_id_map_intern (&ids, symbols[i]->start ^ ps_hash64 (symbols[i]->size), groups->len) ==
            groups->len)
      {
        g_ptr_array_add (groups, g_ptr_array_new ());
        add_to_group (groups, &ids, symbols[i]);
      }

  for (guint i = 0; among != NULL && i < among->len; i++)
    add_to_group (groups, &ids, among->pdata[i]);
  for (guint i = 0; among == NULL && groups->len > 0 && i < self->symbols->len; i++)
    add_to_group (groups, &ids, &g_array_index (self->symbols, PsSymbol, i));

  for (guint id = 0; id < groups->len; id++)
    {
      GPtrArray *group = groups->pdata[id];

      g_ptr_array_sort (group, compare_best_first);
      if (group->pdata[0] != group->pdata[group->len - 1] &&
          (lists[id] = list_aliases (group)) != NULL)
        g_ptr_array_add (self->aliases, lists[id]);
    }

  for (guint i = 0; i < n; i++)
    if (symbols[i] != NULL)
      {
        guint32 id = ps_id_map_get (&ids, symbols[i]->start ^ ps_hash64 (symbols[i]->size));

        symbols[i] = ((GPtrArray *) groups->pdata[id])->pdata[0];
        aliases[i] = lists[id];
      }
}

/* Only as far as the first dot, so that pieces hash as their function does. It runs on
 * every symbol, so it takes just the length and both ends. */
static guint64
hash_name (const char *name)
{
  gsize length = strchrnul (name, '.') - name, n = MIN (length, sizeof (guint64));
  guint64 head = 0, tail = 0;

  memcpy (&head, name, n);
  memcpy (&tail, name + length - n, n);
  return ps_hash64 (head + length) ^ tail;
}

static gboolean
is_piece (const PsSymbol *symbol)
{
  return symbol->name[ps_symbol_stem_length (symbol->name)] == '.' && get_number (symbol) == 0;
}

/* A piece is local even when its function is not, and may be named after a private alias of it.
 * Its function is the one of that name in the same source file, or else the global one. */
static const PsSymbol *
find_owner (const PsSymbol *piece, const GPtrArray *namesakes)
{
  const PsSymbol *owner = NULL;

  for (guint i = 0; i < namesakes->len; i++)
    {
      const PsSymbol *namesake = namesakes->pdata[i];

      if (namesake->name[ps_symbol_stem_length (namesake->name)] == '\0' &&
          (namesake->scope == piece->scope || (namesake->scope == 0 && owner == NULL)))
        owner = namesake;
    }
  return owner;
}

static gboolean
has_other_scope (const PsSymbol *symbol, const GPtrArray *namesakes)
{
  guint64 scope = get_scope (symbol);

  for (guint i = 0; i < namesakes->len; i++)
    {
      const PsSymbol *other = namesakes->pdata[i];

      if (other->start != symbol->start && !is_piece (other) && get_scope (other) != scope)
        return TRUE;
    }
  return FALSE;
}

/* The stem of each of @symbols that is not global, to all the symbols that have it. */
static GHashTable *
list_namesakes (PsSymbolTable *self, const PsSymbol *const *symbols, guint n)
{
  GHashTable *by_stem =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  g_auto (PsIdMap) hashes = { 0 };
  gboolean has_pieces = FALSE;

  for (guint i = 0; i < n; i++)
    if (is_piece (symbols[i]) || get_scope (symbols[i]) != 0)
      {
        g_hash_table_insert (by_stem, dup_stem (symbols[i]), g_ptr_array_new ());
        has_pieces |= is_piece (symbols[i]);
        ps_id_map_set (&hashes, hash_name (symbols[i]->name), 0);
      }

  for (guint i = 0; hashes.n > 0 && i < self->symbols->len; i++)
    {
      PsSymbol *symbol = &g_array_index (self->symbols, PsSymbol, i);
      g_autofree char *stem = NULL;
      GPtrArray *namesakes;

      if ((symbol->binding != STB_LOCAL && !has_pieces) ||
          ps_id_map_get (&hashes, hash_name (symbol->name)) == PS_NONE)
        continue;

      stem = dup_stem (symbol);
      if ((namesakes = g_hash_table_lookup (by_stem, stem)) != NULL)
        g_ptr_array_add (namesakes, symbol);
    }
  return by_stem;
}

static void
describe (PsSymbolTable *self, const PsSymbol *symbol, PsPiece *piece)
{
  piece->kind = PS_PIECE_SYMBOL;
  piece->name = symbol->name;
  piece->scope = get_scope (symbol);
  piece->unit = symbol->scope != 0 ? self->units->pdata[symbol->scope - 1] : NULL;
  piece->language = ps_language_evidence_judge (&self->languages, symbol->name);
}

void
ps_symbol_table_identify (
    PsSymbolTable *self, const GPtrArray *hit, const PsSymbol **found, PsPiece *pieces, guint n)
{
  g_autofree const PsSymbol **symbols = g_new (const PsSymbol *, n);
  g_autofree const PsSymbol **owners = g_new0 (const PsSymbol *, n);
  g_autofree const GArray **aliases = g_new0 (const GArray *, n);
  g_autofree gboolean *has_namesake = g_new0 (gboolean, n);
  g_autoptr (GHashTable) by_stem = NULL;
  guint n_runs = 0;

  /* Addresses rise, so those of one symbol come in a run. */
  for (guint i = 0; i < n; i++)
    if (found[i] != NULL && (i == 0 || found[i] != found[i - 1]))
      symbols[n_runs++] = found[i];

  find_aliases (self, hit, symbols, aliases, n_runs);
  by_stem = list_namesakes (self, symbols, n_runs);
  for (guint run = 0; run < n_runs; run++)
    {
      g_autofree char *stem = dup_stem (symbols[run]);
      const GPtrArray *namesakes = g_hash_table_lookup (by_stem, stem);

      /* Pieces of different functions can be folded where the functions are not. */
      if (is_piece (symbols[run]) && aliases[run] == NULL)
        owners[run] = find_owner (symbols[run], namesakes);
      has_namesake[run] =
          namesakes != NULL &&
          has_other_scope (owners[run] != NULL ? owners[run] : symbols[run], namesakes);
    }
  find_aliases (self, NULL, owners, aliases, n_runs);

  for (guint i = 0, run = -1; i < n; i++)
    if (found[i] != NULL && i > 0 && found[i] == found[i - 1])
      pieces[i] = pieces[i - 1];
    else if (found[i] != NULL)
      {
        run++;
        describe (self, owners[run] != NULL ? owners[run] : symbols[run], &pieces[i]);
        pieces[i].aliases = aliases[run];
        pieces[i].has_namesake = has_namesake[run] && pieces[i].scope != 0;
      }
}
