#include "ps-symbol-table-private.h"

#include "ps-id-map.h"
#include "ps-nameless.h"
#include "ps-plt.h"
#include "ps-sort.h"
#include "ps-veneer.h"

static void
end_elf (gpointer elf)
{
  elf_end (elf);
}

PsSymbolTable *
ps_symbol_table_new (void)
{
  PsSymbolTable *self = g_new0 (PsSymbolTable, 1);

  self->symbols = g_array_new (FALSE, FALSE, sizeof (PsSymbol));
  self->handles = g_ptr_array_new_with_free_func (end_elf);
  self->units = g_ptr_array_new ();
  self->aliases = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->strings = g_string_chunk_new (1024);
  return self;
}

void
ps_symbol_table_free (PsSymbolTable *self)
{
  g_array_unref (self->symbols);
  g_ptr_array_unref (self->handles);
  g_ptr_array_unref (self->units);
  g_ptr_array_unref (self->aliases);
  ps_language_evidence_clear (&self->languages);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static gboolean
names_code (const PsElfFile *file, const GElf_Sym *symbol, const char *name)
{
  guint type = GELF_ST_TYPE (symbol->st_info);

  if (!ps_elf_file_is_code (file, symbol->st_shndx) || name[0] == '\0')
    return FALSE;

  /* Labels in assembly have no type. Nor have Arm's "$x" and "$d", or annobin's notes. */
  if (type == STT_NOTYPE)
    return name[0] != '$' && name[0] != '.';

  /* GHC marks code as data where a table comes just before it. */
  if (type == STT_OBJECT)
    return g_str_has_suffix (name, "_info") || g_str_has_prefix (name, "stg_");
  return type == STT_FUNC || type == STT_GNU_IFUNC;
}

gboolean
ps_symbol_table_add (PsSymbolTable *self, const PsElfFile *file, guint type)
{
  const PsElfSection *section = ps_elf_file_find_type (file, type);
  Elf *elf = section != NULL ? ps_elf_file_begin (file) : NULL;
  Elf_Data *table, *names;
  guint32 scope = 0;
  GElf_Sym entry;

  if (elf == NULL)
    return FALSE;

  g_ptr_array_add (self->handles, elf);
  table = ps_elf_get_data (elf, section - file->sections);
  names = ps_elf_get_data (elf, section->header.sh_link);
  if (table == NULL || names == NULL || names->d_buf == NULL || names->d_size == 0 ||
      ((const char *) names->d_buf)[names->d_size - 1] != '\0')
    return FALSE;

  for (int i = 1; gelf_getsym (table, i, &entry) != NULL; i++)
    {
      const char *name = entry.st_name < names->d_size ? (char *) names->d_buf + entry.st_name : "";
      const GElf_Shdr *home;
      PsSymbol symbol;

      /* GNU ld puts the globals that it made local after a file with no name. */
      if (GELF_ST_TYPE (entry.st_info) == STT_FILE)
        {
          ps_language_evidence_add_file (&self->languages, name);
          g_ptr_array_add (self->units, (gpointer) name);
          scope = name[0] != '\0' ? self->units->len : 0;
        }

      ps_language_evidence_add_runtime (&self->languages, name);
      if (!names_code (file, &entry, name))
        continue;

      home = &file->sections[entry.st_shndx].header;
      symbol = (PsSymbol){
        .start = entry.st_value,
        .size = MIN (entry.st_size, G_MAXUINT64 - entry.st_value),
        .section_end = home->sh_addr + home->sh_size,
        .name = name,
        .binding = GELF_ST_BIND (entry.st_info),
        .type = GELF_ST_TYPE (entry.st_info),
      };
      if (file->header.e_machine == EM_ARM)
        symbol.start &= ~(guint64) 1; /* which marks Thumb code */
      if (symbol.binding == STB_LOCAL && GELF_ST_VISIBILITY (entry.st_other) == STV_DEFAULT)
        symbol.scope = scope;
      g_array_append_val (self->symbols, symbol);
    }

  for (int i = 1; self->languages.runtimes != 0 && gelf_getsym (table, i, &entry) != NULL; i++)
    if (entry.st_name < names->d_size)
      ps_language_evidence_add_module (&self->languages, (char *) names->d_buf + entry.st_name);

  self->machine = file->header.e_machine;
  return TRUE;
}

static int
compare_nesting (gconstpointer left, gconstpointer right, gpointer data)
{
  const PsSymbol *a = *(const PsSymbol *const *) left, *b = *(const PsSymbol *const *) right;

  if (a->start != b->start)
    return PS_COMPARE (a->start, b->start);
  return a->size != b->size ? PS_COMPARE (b->size, a->size) : ps_symbol_compare (a, b);
}

/* Gives each address the innermost of the symbols with a size that hold it. */
static void
assign_sized (GPtrArray *hit, const PsAddresses *addresses, const PsSymbol **found)
{
  g_autofree const PsSymbol **open = g_new (const PsSymbol *, hit->len + 1);
  guint next = 0, depth = 0;

  ps_sort (hit->pdata, hit->len, sizeof (gpointer), compare_nesting, NULL);
  for (guint i = 0; i < addresses->n; i++)
    {
      guint64 address = addresses->values[i];

      while (next < hit->len && ((const PsSymbol *) hit->pdata[next])->start <= address)
        open[depth++] = hit->pdata[next++];
      while (depth > 0 && address - open[depth - 1]->start >= open[depth - 1]->size)
        depth--;
      found[i] = depth > 0 ? open[depth - 1] : NULL;
    }
}

static gboolean
is_nearer (const PsSymbol *a, const PsSymbol *b)
{
  if (b == NULL || a->start != b->start)
    return b == NULL || a->start > b->start;
  return (a->size > 0) != (b->size > 0) ? a->size > 0 : ps_symbol_compare (a, b) > 0;
}

/* A symbol of size zero reaches to the next symbol or the end of its section, unless it is only a
 * label inside one that has a size. */
static void
find_symbols (PsSymbolTable *self,
              const PsAddresses *addresses,
              GPtrArray *hit,
              const PsSymbol **found,
              PsPiece *pieces)
{
  g_autofree const PsSymbol **before = g_new0 (const PsSymbol *, addresses->n + 1);
  g_autofree guint64 *next_start = g_new (guint64, addresses->n + 1);
  g_autofree guint64 *sized_end = g_new0 (guint64, addresses->n + 1);
  const PsSymbol *last = NULL;
  guint64 last_end = 0;

  memset (next_start, 0xff, sizeof (guint64) * (addresses->n + 1));
  for (guint i = 0; i < self->symbols->len; i++)
    {
      PsSymbol *symbol = &g_array_index (self->symbols, PsSymbol, i);
      guint at = ps_addresses_from (addresses, symbol->start);

      if (at < addresses->n && addresses->values[at] - symbol->start < symbol->size)
        g_ptr_array_add (hit, symbol);
      if (is_nearer (symbol, before[at]))
        before[at] = symbol;
      if (symbol->size > 0)
        sized_end[at] = MAX (sized_end[at], symbol->start + symbol->size);
      next_start[at] = MIN (next_start[at], symbol->start);
    }
  for (guint i = addresses->n; i > 0; i--)
    next_start[i - 1] = MIN (next_start[i - 1], next_start[i]);

  assign_sized (hit, addresses, found);
  for (guint i = 0; i < addresses->n; i++)
    {
      last = before[i] != NULL ? before[i] : last;
      last_end = MAX (last_end, sized_end[i]);
      if (found[i] != NULL)
        pieces[i].size = found[i]->size;
      else if (last != NULL && last->size == 0 && last->start >= last_end &&
               addresses->values[i] < last->section_end)
        {
          found[i] = last;
          pieces[i].size = MIN (next_start[i + 1], last->section_end) - last->start;
        }
    }
}

/* The best alias at each of the starts that are keys of @starts, whose ids index the result. */
static const PsSymbol **
find_starts (PsSymbolTable *self, const PsIdMap *starts)
{
  const PsSymbol **best = g_new0 (const PsSymbol *, starts->n + 1);

  for (guint i = 0; starts->n > 0 && i < self->symbols->len; i++)
    {
      const PsSymbol *symbol = &g_array_index (self->symbols, PsSymbol, i);
      guint32 id = ps_id_map_get (starts, symbol->start);

      if (id != PS_NONE && is_nearer (symbol, best[id]))
        best[id] = symbol;
    }
  return best;
}

void
ps_symbol_table_name_stubs (PsSymbolTable *self, PsPiece *pieces, const guint64 *resolvers, guint n)
{
  g_auto (PsIdMap) starts = { 0 };
  g_autofree const PsSymbol **best = NULL;

  for (guint i = 0; i < n; i++)
    if (resolvers[i] != 0)
      ps_id_map_intern (&starts, resolvers[i], starts.n);

  best = find_starts (self, &starts);
  for (guint i = 0; i < n; i++)
    {
      const PsSymbol *target =
          resolvers[i] != 0 ? best[ps_id_map_get (&starts, resolvers[i])] : NULL;

      if (target != NULL)
        pieces[i].name = target->name;
    }
}

void
ps_symbol_table_look_up (PsSymbolTable *self,
                         const PsElfFile *code,
                         const PsAddresses *addresses,
                         PsPiece *pieces)
{
  guint n = addresses->n;
  g_autofree const PsSymbol **found = g_new0 (const PsSymbol *, n);
  g_autofree PsPiece *others = g_new0 (PsPiece, n);
  g_autofree guint64 *resolvers = g_new0 (guint64, n);
  g_autoptr (GPtrArray) hit = g_ptr_array_new ();
  gboolean all_certain = TRUE;

  g_ptr_array_set_size (self->aliases, 0);
  g_string_chunk_clear (self->strings);
  find_symbols (self, addresses, hit, found, pieces);
  if (code != NULL)
    {
      ps_plt_look_up (code, addresses, others, resolvers, self->strings);
      ps_symbol_table_name_stubs (self, others, resolvers, n);
      for (guint i = 0; i < n; i++)
        all_certain &= others[i].kind != PS_PIECE_NONE || (found[i] != NULL && found[i]->size > 0);
      if (!all_certain)
        ps_nameless_look_up (code, addresses, others);
    }

  for (guint i = 0; i < n; i++)
    {
      /* Where unwind tables start a function after a label, the label is not its name. */
      if (found[i] != NULL &&
          (others[i].name != NULL || (found[i]->size == 0 && others[i].start > found[i]->start)))
        found[i] = NULL;

      if (found[i] == NULL)
        pieces[i] = others[i];
      else
        pieces[i].start = found[i]->start;
    }

  ps_symbol_table_identify (self, hit, found, pieces, n);
  for (guint i = 0; i < n; i++)
    if (found[i] != NULL && i > 0 && found[i] == found[i - 1])
      pieces[i] = pieces[i - 1];
    else if (found[i] != NULL)
      {
        ps_veneer_recognise (&pieces[i], self->machine, self->strings);
        if (pieces[i].kind == PS_PIECE_SYMBOL && others[i].kind == PS_PIECE_STUB)
          pieces[i] = others[i];
      }
}
