#include "config.h"

#include "ps-resolve.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-go-names.h"
#include "ps-naming.h"
#include "ps-plt.h"
#include "ps-sort.h"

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

PsNames *
ps_resolve_addresses (PsFinder *finder,
                      PsElfFile *code,
                      PsElfFile *debug,
                      PsBackground *inflating,
                      const PsAddresses *addresses,
                      PsDetail detail,
                      PsBinaryStatus *notes)
{
  PsElfFile *layout = code != NULL ? code : debug;
  PsElfFile *dwarf_file = code != NULL && ps_elf_file_has_dwarf (code) ? code : debug;
  g_autofree PsPiece *pieces = g_new0 (PsPiece, addresses->n);
  g_autoptr (PsSymbolTable) table = read_symbols (code, debug, notes);
  g_autoptr (PsInlines) inlines = NULL;
  g_autoptr (PsGoTable) go_table = code != NULL ? read_go_table (code, debug, notes) : NULL;
  g_auto (PsInlinesQuery) query = { 0 };

  ps_symbol_table_look_up (table, code, addresses, pieces);
  query = ps_naming_plan_query (addresses, pieces, detail >= PS_DETAIL_LINES);
  if (detail >= PS_DETAIL_INLINES && dwarf_file != NULL && ps_elf_file_has_dwarf (dwarf_file))
    inlines = ps_inlines_read (finder, dwarf_file, inflating, layout->path, &query, notes);

  /* A Go program can have the symbols and DWARF of its C code alone. */
  if (go_table != NULL)
    {
      inlines = inlines != NULL ? inlines : ps_inlines_new (addresses->n);
      ps_go_names_fill (go_table, addresses, detail, pieces, inlines);
    }

  return ps_naming_build (&query, pieces, inlines,
                          (finder->options.no_demangle ? PS_NAMING_MANGLED : 0) |
                              (linker_can_fold (layout) ? PS_NAMING_LINKER_FOLDS : 0));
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
