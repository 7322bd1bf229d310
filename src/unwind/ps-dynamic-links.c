#include "ps-dynamic-links.h"

#include "ps-id-map.h"

/* Linkers put a few symbols in each. */
#define MAX_BUCKET_SIZE 1024

struct _PsDynamicLinks
{
  const PsElfFile *file;
  PsCursor contents, symbols, strings;
  const PsElfSection *tables[2]; /* .got and .got.plt, or NULL */

  guint n_unread; /* sections; the short list of the PLT's relocations comes last */
  GArray *callees;
  PsIdMap by_slot;
  GHashTable *exports; /* the names that were asked about */
};

PsDynamicLinks *
ps_dynamic_links_new (const PsElfFile *file, PsCursor contents)
{
  PsDynamicLinks *self = g_new0 (PsDynamicLinks, 1);

  self->file = file;
  self->contents = contents;
  self->symbols = ps_section_cursor (self->contents, ps_elf_file_find_type (file, SHT_DYNSYM));
  self->strings = ps_section_cursor (self->contents, ps_elf_file_find (file, ".dynstr"));
  self->tables[0] = ps_elf_file_find (file, ".got");
  self->tables[1] = ps_elf_file_find (file, ".got.plt");
  self->n_unread = file->n_sections;
  self->callees = g_array_new (FALSE, FALSE, sizeof (PsCallee));
  self->exports =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  return self;
}

void
ps_dynamic_links_free (PsDynamicLinks *self)
{
  g_array_unref (self->callees);
  ps_id_map_clear (&self->by_slot);
  g_hash_table_unref (self->exports);
  g_free (self);
}

static const char *
get_string (const PsDynamicLinks *self, guint64 at)
{
  const PsCursor *strings = &self->strings;

  return at < strings->size && strings->data[strings->size - 1] == '\0'
             ? (const char *) strings->data + at
             : "";
}

static const PsElfSection *
find_table (const PsDynamicLinks *self, guint64 slot)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->tables); i++)
    if (self->tables[i] != NULL &&
        slot - self->tables[i]->header.sh_addr < self->tables[i]->header.sh_size)
      return self->tables[i];
  return NULL;
}

static PsCallee
describe_relocation (const PsDynamicLinks *self, guint64 info, guint64 addend)
{
  gboolean is_a64 = self->file->header.e_machine == EM_AARCH64;
  PsCursor symbol = self->symbols;
  guint type = ELF64_R_TYPE (info);

  if (type == (is_a64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE))
    return (PsCallee){ PS_CALLEE_LOCAL, .address = addend };
  if (type == (is_a64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE))
    return (PsCallee){ PS_CALLEE_INDIRECT, .address = addend };
  if (type != (is_a64 ? R_AARCH64_JUMP_SLOT : R_X86_64_JUMP_SLOT) &&
      type != (is_a64 ? R_AARCH64_GLOB_DAT : R_X86_64_GLOB_DAT))
    return (PsCallee){ PS_CALLEE_UNKNOWN };

  ps_cursor_seek (&symbol, ELF64_R_SYM (info) * sizeof (Elf64_Sym));
  return (PsCallee){ PS_CALLEE_IMPORT, .name = get_string (self, ps_cursor_u32 (&symbol)) };
}

static void
read_relocations (PsDynamicLinks *self, const PsElfSection *section)
{
  PsCursor entries = ps_section_cursor (self->contents, section);

  while (ps_cursor_left (&entries) >= sizeof (Elf64_Rela))
    {
      guint64 slot = ps_cursor_u64 (&entries);
      guint64 info = ps_cursor_u64 (&entries);
      guint64 addend = ps_cursor_u64 (&entries);

      if (find_table (self, slot) != NULL)
        {
          PsCallee callee = describe_relocation (self, info, addend);

          ps_id_map_set (&self->by_slot, slot, self->callees->len);
          g_array_append_val (self->callees, callee);
        }
    }
}

PsCallee
ps_dynamic_links_read_slot (PsDynamicLinks *self, guint64 slot)
{
  const PsElfSection *table = find_table (self, slot);
  PsCursor contents;
  guint64 address;

  if (table == NULL)
    return (PsCallee){ PS_CALLEE_UNKNOWN };

  while (ps_id_map_get (&self->by_slot, slot) == PS_NONE && self->n_unread > 0)
    {
      const PsElfSection *section = &self->file->sections[--self->n_unread];

      if (section->header.sh_type == SHT_RELA && (section->header.sh_flags & SHF_ALLOC))
        read_relocations (self, section);
    }
  if (ps_id_map_get (&self->by_slot, slot) != PS_NONE)
    return g_array_index (self->callees, PsCallee, ps_id_map_get (&self->by_slot, slot));

  /* A static link, or a packed relocation, leaves the address in the slot. */
  contents = ps_section_cursor (self->contents, table);
  ps_cursor_seek (&contents, slot - table->header.sh_addr);
  address = ps_cursor_u64 (&contents);
  return (PsCallee){ address != 0 ? PS_CALLEE_LOCAL : PS_CALLEE_UNKNOWN, .address = address };
}

static void
add_if_exported (const PsDynamicLinks *self, guint64 index, const char *name, GArray *versions)
{
  PsCursor symbol = self->symbols;
  PsCallee callee;
  guint type, section;

  ps_cursor_seek (&symbol, index * sizeof (Elf64_Sym));
  if (!g_str_equal (get_string (self, ps_cursor_u32 (&symbol)), name))
    return;

  type = ELF64_ST_TYPE (ps_cursor_u8 (&symbol));
  ps_cursor_take (&symbol, 1);
  section = ps_cursor_u16 (&symbol);
  callee = (PsCallee){ type == STT_GNU_IFUNC ? PS_CALLEE_INDIRECT : PS_CALLEE_LOCAL,
                       .address = ps_cursor_u64 (&symbol) };

  /* Versions of one name often share their code. */
  if (section != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
      (versions->len == 0 || g_array_index (versions, PsCallee, 0).address != callee.address))
    g_array_append_val (versions, callee);
}

/* The table has a header, a Bloom filter, the first symbol of each bucket, and a word for each
 * symbol whose lowest bit ends its bucket. */
static void
search_gnu_hash (const PsDynamicLinks *self, PsCursor table, const char *name, GArray *versions)
{
  guint32 n_buckets = ps_cursor_u32 (&table), first = ps_cursor_u32 (&table);
  guint64 buckets = 16 + (guint64) ps_cursor_u32 (&table) * 8;
  guint32 hash = 5381, index;

  for (const char *it = name; *it != '\0'; it++)
    hash = hash * 33 + (guint8) *it;

  ps_cursor_seek (&table, buckets + (guint64) (hash % MAX (n_buckets, 1)) * 4);
  if ((index = ps_cursor_u32 (&table)) < MAX (first, 1))
    return;

  ps_cursor_seek (&table, buckets + ((guint64) n_buckets + index - first) * 4);
  for (guint32 word = 0, n = 0; !(word & 1) && n < MAX_BUCKET_SIZE; n++)
    if (((word = ps_cursor_u32 (&table)) | 1) == (hash | 1))
      add_if_exported (self, index + n, name, versions);
}

const GArray *
ps_dynamic_links_get_exports (PsDynamicLinks *self, const char *name)
{
  GArray *versions = g_hash_table_lookup (self->exports, name);
  const PsElfSection *table;

  if (versions != NULL)
    return versions;

  versions = g_array_new (FALSE, FALSE, sizeof (PsCallee));
  g_hash_table_insert (self->exports, g_strdup (name), versions);

  if ((table = ps_elf_file_find_type (self->file, SHT_GNU_HASH)) != NULL)
    search_gnu_hash (self, ps_section_cursor (self->contents, table), name, versions);
  else
    for (gsize i = 0; i < self->symbols.size / sizeof (Elf64_Sym); i++)
      add_if_exported (self, i, name, versions);
  return versions;
}

gboolean
ps_dynamic_links_needs (PsDynamicLinks *self, const char *name)
{
  PsCursor entries =
      ps_section_cursor (self->contents, ps_elf_file_find_type (self->file, SHT_DYNAMIC));

  while (ps_cursor_left (&entries) >= sizeof (Elf64_Dyn))
    {
      guint64 tag = ps_cursor_u64 (&entries);
      const char *needed = get_string (self, ps_cursor_u64 (&entries));
      gsize stem = strcspn (needed, ".-");

      /* libz.so.1 is a link to libz.so.1.3, and libc.so.6 was one to libc-2.31.so. */
      if (tag == DT_NEEDED && strcspn (name, ".-") == stem && strncmp (name, needed, stem) == 0)
        return TRUE;
    }
  return FALSE;
}
