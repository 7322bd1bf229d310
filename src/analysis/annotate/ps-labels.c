#include "ps-labels.h"

#include "ps-demangle.h"
#include "ps-text.h"

typedef struct
{
  Elf *elf;
  const guint64 *addresses;
  GPtrArray *labels;
} Search;

/* The first address that is not below @address. */
static guint
find_first (const Search *self, guint64 address)
{
  guint low = 0, high = self->labels->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (self->addresses[middle] < address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
set_label (Search *self, guint index, const char *name, const char *suffix, guint64 start)
{
  GString *label = g_string_new (NULL);

  ps_text_append_sanitized (label, name, -1);
  ps_text_append_sanitized (label, suffix, -1);
  if (self->addresses[index] != start)
    g_string_append_printf (label, "+0x%" G_GINT64_MODIFIER "x", self->addresses[index] - start);
  self->labels->pdata[index] = g_string_free (label, FALSE);
}

static void
name_range (Search *self, guint strings, const GElf_Sym *symbol, guint64 start, guint64 size)
{
  for (guint i = find_first (self, start);
       i < self->labels->len && self->addresses[i] - start < size; i++)
    {
      const char *raw =
          self->labels->pdata[i] == NULL ? elf_strptr (self->elf, strings, symbol->st_name) : NULL;
      g_autofree char *name = raw != NULL && *raw != '\0' ? ps_demangle (raw, NULL) : NULL;
      const char *suffix = name != NULL ? raw + ps_symbol_stem_length (raw) : NULL;

      if (name != NULL)
        set_label (self, i, name, *suffix == '.' ? suffix : "", start);
    }
}

static void
search_symbols (Search *self, Elf_Data *data, const GElf_Shdr *header)
{
  GElf_Sym symbol;

  for (int i = 1; gelf_getsym (data, i, &symbol) != NULL; i++)
    {
      int type = GELF_ST_TYPE (symbol.st_info);

      if (symbol.st_shndx != SHN_UNDEF &&
          (type == STT_OBJECT || (type == STT_FUNC && symbol.st_size > 0)))
        name_range (self, header->sh_link, &symbol, symbol.st_value, MAX (symbol.st_size, 1));
    }
}

/* A slot that the dynamic linker fills is named for what it gets. */
static void
search_slots (Search *self, Elf_Data *data, const GElf_Shdr *header)
{
  Elf_Scn *table = elf_getscn (self->elf, header->sh_link);
  Elf_Data *symbols = elf_getdata (table, NULL);
  GElf_Shdr table_header;
  GElf_Rela slot;
  GElf_Sym symbol;

  if (gelf_getshdr (table, &table_header) == NULL)
    return;

  for (int i = 0; ps_elf_get_relocation (data, header->sh_type, i, &slot); i++)
    if (GELF_R_SYM (slot.r_info) != 0 &&
        gelf_getsym (symbols, (int) GELF_R_SYM (slot.r_info), &symbol) != NULL)
      name_range (self, table_header.sh_link, &symbol, slot.r_offset, 1);
}

static void
search_sections (Search *self, gboolean slots)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;)
    {
      GElf_Shdr header;

      if (gelf_getshdr (section, &header) == NULL)
        continue;

      if (!slots && (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
        search_symbols (self, elf_getdata (section, NULL), &header);
      else if (slots && (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
               (header.sh_flags & SHF_ALLOC))
        search_slots (self, elf_getdata (section, NULL), &header);
    }
}

static gboolean
has_address_in (const Search *self, const PsElfSection *section)
{
  guint first = section != NULL ? find_first (self, section->header.sh_addr) : G_MAXUINT;

  return first < self->labels->len &&
         self->addresses[first] - section->header.sh_addr < section->header.sh_size;
}

/* The profile's names also cover stubs, Go's tables and a separate debug file. */
static void
search_names (Search *self, PsBinary *binary)
{
  g_autoptr (PsNames) names =
      ps_binary_resolve_addresses (binary, self->addresses, self->labels->len, PS_DETAIL_SYMBOLS);

  for (guint i = 0; i < self->labels->len; i++)
    {
      const PsNamedAddress *at = &g_array_index (names->addresses, PsNamedAddress, i);
      guint32 function =
          g_array_index (names->frames, PsNamedFrame, at->first_frame + at->n_frames - 1).function;

      if (self->labels->pdata[i] == NULL && function != PS_NONE && at->symbol_size > 0)
        set_label (self, i, g_array_index (names->functions, PsNamedFunction, function).name, "",
                   at->symbol_start);
    }
}

GPtrArray *
ps_labels_find (PsBinary *binary, const guint64 *addresses, guint n)
{
  g_autoptr (PsElfFile) file = ps_binary_ref_file (binary, PS_ELF_CODE);
  g_autoptr (Elf) elf = file != NULL && n > 0 ? ps_elf_file_begin (file) : NULL;
  Search self = { elf, addresses, g_ptr_array_new_with_free_func (g_free) };

  g_ptr_array_set_size (self.labels, (int) n);
  if (elf == NULL)
    return self.labels;

  /* The symbols of a kernel module count from the starts of their own sections. */
  if (file->header.e_type != ET_REL)
    search_sections (&self, FALSE);
  if (has_address_in (&self, ps_elf_file_find (file, ".got")) ||
      has_address_in (&self, ps_elf_file_find (file, ".got.plt")))
    search_sections (&self, TRUE);
  search_names (&self, binary);
  return self.labels;
}
