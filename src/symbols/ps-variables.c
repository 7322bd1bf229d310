#include "ps-variables.h"

#include <dwarf.h>

#include "ps-cursor.h"
#include "ps-demangle.h"
#include "ps-dwarf-layout.h"
#include "ps-sort.h"

#define MAX_SCOPE_DEPTH 64

typedef struct
{
  PsDataSymbol symbol;
  guint8 rank;   /* among the names of one address, the highest is used */
  guint8 wanted; /* it was found, and has not been described */
} Entry;

struct _PsVariables
{
  PsBinary *binary;
  PsElfFile *file; /* that has the program headers; may be NULL */
  Elf *code, *debug;
  GArray *entries; /* by address; NULL until they are needed */
  guint n_wanted;
};

PsVariables *
ps_variables_new (PsBinary *binary)
{
  PsVariables *self = g_new0 (PsVariables, 1);

  self->binary = binary;
  if ((self->file = ps_binary_ref_file (binary, PS_ELF_CODE)) == NULL)
    self->file = ps_binary_ref_file (binary, PS_ELF_DEBUG);
  return self;
}

void
ps_variables_free (PsVariables *self)
{
  elf_end (self->code);
  elf_end (self->debug);
  g_clear_pointer (&self->file, ps_elf_file_unref);
  g_clear_pointer (&self->entries, g_array_unref);
  g_free (self);
}

gboolean
ps_variables_find_bias (
    PsVariables *self, guint64 start, guint64 length, guint64 offset, guint64 *bias)
{
  for (guint i = 0; self->file != NULL && i < self->file->loads->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (self->file->loads, GElf_Phdr, i);

      if ((segment->p_flags & PF_X) && segment->p_offset < offset + length &&
          offset < segment->p_offset + segment->p_memsz)
        {
          *bias = start - offset - (segment->p_vaddr - segment->p_offset);
          return TRUE;
        }
    }

  return FALSE;
}

PsLoaded
ps_variables_classify (PsVariables *self, guint64 address)
{
  for (guint i = 0; self->file != NULL && i < self->file->loads->len; i++)
    {
      const GElf_Phdr *segment = &g_array_index (self->file->loads, GElf_Phdr, i);

      if (address - segment->p_vaddr < segment->p_memsz)
        return address - segment->p_vaddr < segment->p_filesz ? PS_LOADED_FROM_FILE
                                                              : PS_LOADED_AS_ZEROS;
    }

  return PS_LOADED_NOT;
}

/* Returns whether @elf has a full symbol table. */
static gboolean
add_entries (GArray *entries, Elf *elf)
{
  gboolean full = FALSE;

  for (Elf_Scn *section = NULL; elf != NULL && (section = elf_nextscn (elf, section)) != NULL;)
    {
      GElf_Shdr header;
      GElf_Sym symbol;
      Elf_Data *data;

      if (gelf_getshdr (section, &header) == NULL ||
          (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) ||
          (data = elf_getdata (section, NULL)) == NULL)
        continue;

      full |= header.sh_type == SHT_SYMTAB;
      for (int i = 1; gelf_getsym (data, i, &symbol) != NULL; i++)
        {
          Entry entry = { { symbol.st_value, symbol.st_size } };

          if (GELF_ST_TYPE (symbol.st_info) != STT_OBJECT || symbol.st_size == 0 ||
              symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS ||
              (entry.symbol.symbol = elf_strptr (elf, header.sh_link, symbol.st_name)) == NULL)
            continue;

          entry.rank = (GELF_ST_BIND (symbol.st_info) != STB_LOCAL ? 20 : 10) -
                       (g_str_has_prefix (entry.symbol.symbol, "__GI_")
                            ? 9
                            : MIN (strspn (entry.symbol.symbol, "_"), 8));
          g_array_append_val (entries, entry);
        }
    }

  return full;
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer data)
{
  const Entry *x = a, *y = b;

  return x->symbol.start != y->symbol.start ? PS_COMPARE (x->symbol.start, y->symbol.start)
         : x->symbol.size != y->symbol.size ? PS_COMPARE (x->symbol.size, y->symbol.size)
                                            : PS_COMPARE (x->rank, y->rank);
}

static void
read_entries (PsVariables *self)
{
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->code = ps_binary_open_elf (self->binary, PS_ELF_CODE);
  if (!add_entries (self->entries, self->code))
    add_entries (self->entries, self->debug = ps_binary_open_elf (self->binary, PS_ELF_DEBUG));
  ps_sort (self->entries->data, self->entries->len, sizeof (Entry), compare_entries, NULL);
}

static Entry *
find_entry (const PsVariables *self, guint64 address)
{
  Entry *entries = (Entry *) (gpointer) self->entries->data;
  guint low = 0;

  for (guint high = self->entries->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (entries[middle].symbol.start <= address)
        low = middle + 1;
      else
        high = middle;
    }

  if (low == 0 || address - entries[low - 1].symbol.start >= entries[low - 1].symbol.size)
    return NULL;
  return &entries[low - 1];
}

const PsDataSymbol *
ps_variables_find (PsVariables *self, guint64 address)
{
  Entry *entry;

  if (self->entries == NULL)
    read_entries (self);
  if ((entry = find_entry (self, address)) == NULL)
    return NULL;

  self->n_wanted += !entry->wanted;
  entry->wanted = TRUE;
  entry->symbol.room = entry + 1 < &g_array_index (self->entries, Entry, self->entries->len)
                           ? entry[1].symbol.start - entry->symbol.start
                           : G_MAXUINT64;
  return &entry->symbol;
}

/* An ending such as ".1" stays: it may stand for a piece of a struct that the compiler split. */
char *
ps_data_symbol_dup_name (const PsDataSymbol *self)
{
  if (strstr (self->symbol, "_MOD_") != NULL)
    return ps_demangle_as (self->symbol, PS_LANGUAGE_FORTRAN, NULL);
  return ps_symbol_is_mangled (self->symbol)
             ? ps_demangle (self->symbol, NULL)
             : g_strndup (self->symbol, strcspn (self->symbol, "@"));
}

typedef struct
{
  PsVariables *variables;
  GHashTable *layouts; /* by the place of a type's entry in memory, which holds for one unit */
  PsVariableFunc func;
  gpointer data;
  gboolean big_endian;
} Describing;

static gboolean
read_address (Dwarf_Die *die, gboolean big_endian, guint64 *address)
{
  Dwarf_Attribute location, indexed;
  Dwarf_Addr value;
  Dwarf_Op *operations;
  Dwarf_Block block;
  size_t n;

  if (dwarf_attr (die, DW_AT_location, &location) == NULL)
    return FALSE;

  /* Go gives DWARF 4 the form of the versions before, which libdw then refuses. */
  if (dwarf_formblock (&location, &block) == 0 && (block.length == 5 || block.length == 9) &&
      block.data[0] == DW_OP_addr)
    {
      PsCursor cursor = ps_cursor (block.data + 1, block.length - 1,
                                   big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN));

      *address = block.length == 9 ? ps_cursor_u64 (&cursor) : ps_cursor_u32 (&cursor);
      return TRUE;
    }

  if (dwarf_getlocation (&location, &operations, &n) != 0 || n != 1)
    return FALSE;

  if ((operations[0].atom != DW_OP_addrx && operations[0].atom != DW_OP_GNU_addr_index) ||
      dwarf_getlocation_attr (&location, operations, &indexed) != 0 ||
      dwarf_formaddr (&indexed, &value) != 0)
    return FALSE;

  *address = value;
  return TRUE;
}

static PsTypeLayout *
read_layout (Describing *self, Dwarf_Die *variable)
{
  Dwarf_Attribute attribute;
  PsTypeLayout *layout;
  Dwarf_Die type;

  if (dwarf_formref_die (dwarf_attr_integrate (variable, DW_AT_type, &attribute), &type) == NULL)
    return NULL;

  if ((layout = g_hash_table_lookup (self->layouts, type.addr)) == NULL &&
      (layout = ps_dwarf_read_layout (&type, self->big_endian, NULL)) != NULL)
    g_hash_table_insert (self->layouts, type.addr, layout);
  return layout;
}

static char *
read_place (Dwarf_Die *die)
{
  const char *file = dwarf_decl_file (die), *slash = file != NULL ? strrchr (file, '/') : NULL;
  int line;

  if (file == NULL || dwarf_decl_line (die, &line) != 0)
    return NULL;
  return g_strdup_printf ("%s:%d", slash != NULL ? slash + 1 : file, line);
}

static void
describe_variable (Describing *self, Dwarf_Die *die)
{
  g_autofree char *place = NULL;
  PsTypeLayout *layout;
  guint64 address;
  Entry *entry;

  if (!read_address (die, self->big_endian, &address) ||
      (entry = find_entry (self->variables, address)) == NULL || !entry->wanted ||
      entry->symbol.start != address || (layout = read_layout (self, die)) == NULL ||
      ps_type_layout_at (layout, 0)->size > entry->symbol.size)
    return;

  entry->wanted = FALSE;
  self->variables->n_wanted--;
  place = read_place (die);

  /* GCC numbers the static variables of functions. A mangled name has more: its scope. */
  self->func (&entry->symbol,
              !ps_symbol_is_mangled (entry->symbol.symbol) && strchr (entry->symbol.symbol, '.')
                  ? dwarf_diename (die)
                  : NULL,
              place, layout, self->data);
}

static gboolean
may_define_variables (int tag)
{
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
         tag == DW_TAG_lexical_block;
}

static gboolean
search_unit (Dwarf_Die *unit, gpointer data)
{
  Describing *self = data;
  Dwarf_Die dies[MAX_SCOPE_DEPTH];
  guint depth = 0;

  g_hash_table_remove_all (self->layouts);
  if (dwarf_child (unit, &dies[0]) != 0)
    return TRUE;

  while (self->variables->n_wanted > 0)
    {
      int tag = dwarf_tag (&dies[depth]);

      if (tag == DW_TAG_variable)
        describe_variable (self, &dies[depth]);

      if (may_define_variables (tag) && depth + 1 < MAX_SCOPE_DEPTH &&
          dwarf_child (&dies[depth], &dies[depth + 1]) == 0)
        depth++;
      else
        while (dwarf_siblingof (&dies[depth], &dies[depth]) != 0)
          if (depth-- == 0)
            return TRUE;
    }

  return FALSE;
}

void
ps_variables_describe (PsVariables *self, PsVariableFunc func, gpointer data)
{
  g_autoptr (GHashTable) layouts =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) ps_type_layout_unref);

  if (self->n_wanted > 0 && self->file != NULL)
    ps_binary_foreach_unit (self->binary, search_unit,
                            &(Describing){ self, layouts, func, data,
                                           self->file->header.e_ident[EI_DATA] == ELFDATA2MSB });
}
