#include "config.h"

#include "ps-resolve.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-go-names.h"
#include "ps-naming.h"
#include "ps-plt.h"
#include "ps-sort.h"

struct _PsResolver
{
  PsFinder *finder;
  PsElfFile *code, *debug;

  /* Each is read when it is first needed. */
  PsSymbolTable *symbols;
  PsGoTable *go_table;
  PsDebugInfo *debug_info;
};

static void
add_symbols (PsSymbolTable *table, const PsElfFile *file, guint type, PsBinaryStatus *notes)
{
  if (file != NULL && ps_elf_file_find_type (file, type) != NULL &&
      !ps_symbol_table_add (table, file, type))
    ps_binary_status_add_problem (notes, _ ("The symbol table of “%s” is damaged."), file->path);
}

static PsSymbolTable *
read_symbols (const PsElfFile *code, const PsElfFile *debug, PsBinaryStatus *notes)
{
  PsSymbolTable *table = ps_symbol_table_new ();
  const PsElfFile *full = debug != NULL && ps_elf_file_find_type (debug, SHT_SYMTAB) ? debug : code;

  add_symbols (table, full, SHT_SYMTAB, notes);
  add_symbols (table, code, SHT_DYNSYM, notes);

  /* MiniDebugInfo has only the symbols that .dynsym lacks. */
  if (code != NULL && ps_elf_file_find_type (full, SHT_SYMTAB) == NULL)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (PsElfFile) mini = ps_elf_file_open_mini_debug (code, &error);

      add_symbols (table, mini, SHT_SYMTAB, notes);
      if (error != NULL)
        ps_binary_status_add_problem (notes, "%s", error->message);
    }
  return table;
}

/* GNU ld cannot fold code, and is the one linker that does not sign its work. */
static gboolean
linker_can_fold (const PsElfFile *file)
{
  g_autoptr (GBytes) comment = ps_elf_file_read_named (file, ".comment");
  PsCursor text = ps_elf_file_cursor (file, comment);

  return ps_elf_file_find (file, ".note.gnu.gold-version") != NULL ||
         (text.size > 0 && (memmem (text.data, text.size, "LLD ", 4) != NULL ||
                            memmem (text.data, text.size, "mold ", 5) != NULL));
}

static PsGoTable *
read_go_table (const PsElfFile *code, const PsElfFile *debug, PsBinaryStatus *notes)
{
  PsGoTable *table = ps_go_table_new (code);

  if (table == NULL && ps_go_table_is_expected (code) && debug == NULL &&
      ps_elf_file_find_type (code, SHT_SYMTAB) == NULL)
    ps_binary_status_add_problem (
        notes, _ ("Go’s table of functions in “%s” is damaged, or older than Go 1.18."),
        code->path);
  notes->has_symbols = notes->has_debug_info = table != NULL;
  return table;
}

PsResolver *
ps_resolver_new (PsFinder *finder, PsElfFile *code, PsElfFile *debug)
{
  PsResolver *self = g_new0 (PsResolver, 1);

  self->finder = finder;
  self->code = code != NULL ? ps_elf_file_ref (code) : NULL;
  self->debug = debug != NULL ? ps_elf_file_ref (debug) : NULL;
  return self;
}

void
ps_resolver_free (PsResolver *self)
{
  g_clear_pointer (&self->debug_info, ps_debug_info_free);
  g_clear_pointer (&self->go_table, ps_go_table_free);
  g_clear_pointer (&self->symbols, ps_symbol_table_free);
  g_clear_pointer (&self->code, ps_elf_file_unref);
  g_clear_pointer (&self->debug, ps_elf_file_unref);
  g_free (self);
}

PsDebugInfo *
ps_resolver_get_debug_info (PsResolver *self)
{
  PsElfFile *file =
      self->code != NULL && ps_elf_file_has_dwarf (self->code) ? self->code : self->debug;

  if (self->debug_info == NULL && file != NULL && ps_elf_file_has_dwarf (file))
    self->debug_info = ps_debug_info_new (self->finder, file);
  return self->debug_info;
}

PsNames *
ps_resolver_resolve (PsResolver *self,
                     const PsAddresses *addresses,
                     PsDetail detail,
                     PsBinaryStatus *notes)
{
  const PsElfFile *layout = self->code != NULL ? self->code : self->debug;
  PsDebugInfo *debug_info = detail >= PS_DETAIL_INLINES ? ps_resolver_get_debug_info (self) : NULL;
  g_autofree PsPiece *pieces = g_new0 (PsPiece, addresses->n);
  g_autoptr (PsInlines) inlines = NULL;
  g_auto (PsInlinesQuery) query = { 0 };

  if (self->symbols == NULL)
    {
      self->symbols = read_symbols (self->code, self->debug, notes);
      self->go_table = self->code != NULL ? read_go_table (self->code, self->debug, notes) : NULL;
    }

  ps_symbol_table_look_up (self->symbols, self->code, addresses, pieces);
  query = ps_naming_plan_query (addresses, pieces, detail >= PS_DETAIL_LINES);
  query.linker_folds = linker_can_fold (layout);
  if (debug_info != NULL)
    inlines = ps_inlines_read (self->finder, debug_info, layout->path, &query, notes);

  /* A Go program can have the symbols and DWARF of its C code alone. */
  if (self->go_table != NULL)
    {
      inlines = inlines != NULL ? inlines : ps_inlines_new (addresses->n);
      ps_go_names_fill (self->go_table, addresses, detail, pieces, inlines);
    }

  return ps_naming_build (&query, pieces, inlines,
                          (self->finder->options.no_demangle ? PS_NAMING_MANGLED : 0) |
                              (query.linker_folds ? PS_NAMING_LINKER_FOLDS : 0));
}

void
ps_resolve_linked_calls (const PsElfFile *code,
                         const PsElfFile *debug,
                         PsNames *names,
                         const GArray *indexes)
{
  guint n = indexes->len;
  g_autofree PsKeyed *order = g_new (PsKeyed, n);
  g_autofree guint64 *calls = g_new (guint64, n);
  g_autofree guint64 *resolvers = g_new0 (guint64, n);
  g_autofree PsPiece *stubs = g_new0 (PsPiece, n);
  g_autoptr (PsSymbolTable) table = NULL;

  for (guint i = 0; i < n; i++)
    {
      order[i].id = g_array_index (indexes, guint32, i);
      order[i].key = g_array_index (names->addresses, PsNamedAddress, order[i].id).address;
    }
  ps_sort_keyed (order, n);
  for (guint i = 0; i < n; i++)
    calls[i] = order[i].key;
  ps_plt_look_up_calls (code, &(PsAddresses){ calls, n }, stubs, resolvers, names->strings);

  for (guint i = 0; i < n; i++)
    {
      PsNamedAddress *entry = &g_array_index (names->addresses, PsNamedAddress, order[i].id);

      /* A resolver may have several names itself, so DWARF goes first. */
      if (resolvers[i] != 0 && entry->callee != NULL)
        continue;
      if (resolvers[i] != 0 && table == NULL)
        {
          PsBinaryStatus notes = { 0 };

          table = read_symbols (code, debug, &notes);
          ps_symbol_table_name_stubs (table, stubs, resolvers, n);
          ps_binary_status_clear (&notes);
        }
      if (stubs[i].name != NULL)
        entry->callee =
            g_string_chunk_insert_len (names->strings, stubs[i].name, strcspn (stubs[i].name, "@"));
    }
}
