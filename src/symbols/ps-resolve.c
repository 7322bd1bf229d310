#include "config.h"

#include "ps-resolve.h"

#include <glib/gi18n.h>

#include "ps-naming.h"
#include "ps-text.h"

static void
add_symbols (PsSymbolTable *table, const PsElfFile *file, guint type, PsBinaryStatus *notes)
{
  if (file != NULL && ps_elf_file_find_type (file, type) != NULL &&
      !ps_symbol_table_add (table, file, type))
    {
      g_autofree char *name = ps_text_sanitize (file->path, -1);

      ps_binary_status_add_problem (notes, _ ("The symbol table of “%s” is damaged."), name);
    }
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

  ps_symbol_table_look_up (table, code, addresses, pieces);
  if (detail >= PS_DETAIL_INLINES && dwarf_file != NULL && ps_elf_file_has_dwarf (dwarf_file))
    inlines = ps_inlines_read (finder, dwarf_file, inflating, layout->path, addresses,
                               detail >= PS_DETAIL_LINES, notes);
  return ps_naming_build (addresses, pieces, inlines);
}
