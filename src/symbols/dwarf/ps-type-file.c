#include "config.h"

#include "ps-type-file.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ps-dwarf-layout.h"
#include "ps-id-map.h"
#include "ps-sort.h"
#include "ps-text.h"

#define MAX_SCOPE_DEPTH 64

/* The BPF relocations that debug sections use. LLVM before 13 wrote the first and the last. */
enum
{
  BPF_64_64 = 1,
  BPF_64_ABS64 = 2,
  BPF_64_ABS32 = 3,
  BPF_64_32 = 10,
};

typedef struct
{
  PsTypeEntry entry;
  Dwarf_Die die;
} Entry;

struct _PsTypeFile
{
  char *display_name;
  int fd;
  Elf *elf;
  Dwfl *dwfl; /* owns `dwarf` when set */
  Dwarf *dwarf;
  gboolean big_endian;
  GArray *entries; /* Entry */
  GStringChunk *strings;
};

void
ps_type_file_free (PsTypeFile *self)
{
  if (self->dwfl != NULL)
    dwfl_end (self->dwfl);
  else
    dwarf_end (self->dwarf);
  elf_end (self->elf);
  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->entries);
  g_string_chunk_free (self->strings);
  g_free (self->display_name);
  g_free (self);
}

static void
add_in_place (guint8 *bytes, guint size, guint64 addend, gboolean big_endian)
{
  guint carry = 0;

  for (guint i = 0; i < size; i++, addend >>= 8, carry >>= 8)
    {
      guint8 *byte = &bytes[big_endian ? size - 1 - i : i];

      carry += *byte + (addend & 0xff);
      *byte = carry & 0xff;
    }
}

static void
relocate_bpf_section (PsTypeFile *self, Elf_Scn *section, const GElf_Shdr *header)
{
  Elf_Scn *target = elf_getscn (self->elf, header->sh_info);
  Elf_Data *relocations = elf_getdata (section, NULL);
  Elf_Data *symbols = elf_getdata (elf_getscn (self->elf, header->sh_link), NULL);
  GElf_Shdr target_header;
  Elf_Data *data;
  GElf_Rel relocation;

  if (gelf_getshdr (target, &target_header) == NULL || target_header.sh_type != SHT_PROGBITS ||
      (target_header.sh_flags & SHF_ALLOC) != 0)
    return;
  if ((target_header.sh_flags & SHF_COMPRESSED) != 0 && elf_compress (target, 0, 0) < 0)
    return;
  if ((data = elf_getdata (target, NULL)) == NULL || data->d_buf == NULL)
    return;

  for (int i = 0; gelf_getrel (relocations, i, &relocation) != NULL; i++)
    {
      guint type = GELF_R_TYPE (relocation.r_info);
      guint size = type == BPF_64_64 || type == BPF_64_ABS64   ? 8
                   : type == BPF_64_32 || type == BPF_64_ABS32 ? 4
                                                               : 0;
      GElf_Sym symbol;

      if (size > 0 && data->d_size >= size && relocation.r_offset <= data->d_size - size &&
          gelf_getsym (symbols, GELF_R_SYM (relocation.r_info), &symbol) != NULL)
        add_in_place ((guint8 *) data->d_buf + relocation.r_offset, size, symbol.st_value,
                      self->big_endian);
    }
}

static int
find_no_debug_file (Dwfl_Module *module,
                    void **data,
                    const char *name,
                    Dwarf_Addr base,
                    const char *file,
                    const char *link,
                    GElf_Word crc,
                    char **found)
{
  return -1;
}

/* In an object file, references between debug sections are still relocations. libdwfl applies them,
 * but the version in Debian 12 does not know those of BPF. */
static void
open_dwarf (PsTypeFile *self, const char *path, const GElf_Ehdr *header)
{
  static const Dwfl_Callbacks callbacks = {
    .find_debuginfo = find_no_debug_file,
    .section_address = dwfl_offline_section_address,
  };
  GElf_Shdr section_header;

  if (header->e_type == ET_REL && header->e_machine != EM_BPF)
    {
      Dwfl_Module *module;
      Dwarf_Addr bias;

      self->dwfl = dwfl_begin (&callbacks);
      module = dwfl_report_offline (self->dwfl, "", path, -1);
      dwfl_report_end (self->dwfl, NULL, NULL);
      self->dwarf = dwfl_module_getdwarf (module, &bias);
      return;
    }

  if (header->e_type == ET_REL)
    for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;)
      if (gelf_getshdr (section, &section_header) != NULL && section_header.sh_type == SHT_REL)
        relocate_bpf_section (self, section, &section_header);

  self->dwarf = dwarf_begin_elf (self->elf, DWARF_C_READ, NULL);
}

static const char *
keyword_of (int tag)
{
  return tag == DW_TAG_structure_type ? "struct"
         : tag == DW_TAG_class_type   ? "class"
         : tag == DW_TAG_union_type   ? "union"
                                      : NULL;
}

static void
add_entry (PsTypeFile *self, Dwarf_Die *die, const char *name, GHashTable *seen)
{
  const char *keyword = keyword_of (dwarf_tag (die));
  Entry entry = { { .keyword = keyword != NULL ? keyword : "typedef" }, *die };
  Dwarf_Die peeled;
  int size;

  if (!ps_dwarf_peel_type (die, &peeled) || keyword_of (dwarf_tag (&peeled)) == NULL ||
      (size = dwarf_bytesize (&peeled)) < 0)
    return;

  if (g_hash_table_add (seen, g_strdup_printf ("%c%d %s", *entry.entry.keyword, size, name)))
    {
      entry.entry.name = g_string_chunk_insert (self->strings, name);
      entry.entry.size = size;
      g_array_append_val (self->entries, entry);
    }
}

/* Looks inside functions too: BPF programs often declare their event where they fill it. */
static void
list_unit (PsTypeFile *self, Dwarf_Die *unit, GHashTable *seen)
{
  g_autoptr (GString) name = g_string_new (NULL);
  Dwarf_Die dies[MAX_SCOPE_DEPTH];
  gsize scope_lengths[MAX_SCOPE_DEPTH] = { 0 };
  guint depth = 0;

  if (dwarf_child (unit, &dies[0]) != 0)
    return;

  for (;;)
    {
      Dwarf_Die *die = &dies[depth];
      int tag = dwarf_tag (die);
      gboolean is_type = keyword_of (tag) != NULL || tag == DW_TAG_typedef;
      gboolean is_scope = is_type || tag == DW_TAG_namespace;
      const char *own = is_scope ? dwarf_diename (die) : NULL;

      g_string_truncate (name, scope_lengths[depth]);
      if (own != NULL)
        {
          ps_text_append_sanitized (name, own, -1);
          if (is_type)
            add_entry (self, die, name->str, seen);
          g_string_append (name, "::");
        }

      if ((is_scope || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
          depth + 1 < MAX_SCOPE_DEPTH && dwarf_child (die, &dies[depth + 1]) == 0)
        {
          scope_lengths[++depth] = name->len;
          continue;
        }

      while (dwarf_siblingof (&dies[depth], &dies[depth]) != 0)
        if (depth-- == 0)
          return;
    }
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (((const Entry *) a)->entry.name, ((const Entry *) b)->entry.name);
}

PsTypeFile *
ps_type_file_open (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (PsTypeFile) self = g_new0 (PsTypeFile, 1);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Dwarf_CU *unit = NULL;
  Dwarf_Die unit_die, split_die;
  guint8 unit_type;
  GElf_Ehdr header;
  struct stat status;

  self->display_name = ps_text_sanitize (path, -1);
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->strings = g_string_chunk_new (4096);
  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  if (self->fd < 0)
    {
      int cause = errno;

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (cause), _ ("Could not open “%s”: %s"),
                   self->display_name, g_strerror (cause));
      return NULL;
    }

  elf_version (EV_CURRENT);
  if (fstat (self->fd, &status) == 0 && S_ISREG (status.st_mode))
    self->elf = elf_begin (self->fd, ELF_C_READ, NULL);

  if (gelf_getehdr (self->elf, &header) == NULL)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_FOREIGN,
                   _ ("“%s” is not an ELF program, library or object file"), self->display_name);
      return NULL;
    }

  self->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
  open_dwarf (self, path, &header);

  while (dwarf_get_units (self->dwarf, unit, &unit, NULL, &unit_type, &unit_die, &split_die) == 0)
    {
      Dwarf_Die *die = unit_type == DW_UT_skeleton ? &split_die : &unit_die;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      if (die->addr != NULL)
        list_unit (self, die, seen);
    }

  if (self->entries->len == 0)
    {
      g_set_error (
          error, PS_ERROR, PS_ERROR_NOT_FOUND,
          _ ("“%s” has no debug information about structs. Build it with -g, or choose its "
             "separate debug file."),
          self->display_name);
      return NULL;
    }

  ps_sort (self->entries->data, self->entries->len, sizeof (Entry), compare_entries, NULL);
  return g_steal_pointer (&self);
}

guint
ps_type_file_get_n_entries (const PsTypeFile *self)
{
  return self->entries->len;
}

const PsTypeEntry *
ps_type_file_get_entry (const PsTypeFile *self, guint index)
{
  return &g_array_index (self->entries, Entry, index).entry;
}

static gboolean
is_called (const PsTypeEntry *entry, const char *name)
{
  gsize length = strlen (entry->keyword);

  if (strncmp (name, entry->keyword, length) == 0 && name[length] == ' ')
    name += length + 1;
  return strcmp (name, entry->name) == 0;
}

guint
ps_type_file_find (const PsTypeFile *self, const char *name, GError **error)
{
  g_autofree char *safe_name = ps_text_sanitize (name, -1);
  guint found = PS_NONE;

  for (guint i = 0; i < self->entries->len; i++)
    {
      const PsTypeEntry *entry = ps_type_file_get_entry (self, i);

      if (!is_called (entry, safe_name))
        continue;

      if (found == PS_NONE)
        found = i;
      else if (entry->size != ps_type_file_get_entry (self, found)->size)
        {
          g_set_error (
              error, PS_ERROR, PS_ERROR_FAILED,
              _ ("“%s” has types of different sizes called “%s”. Name the object file that "
                 "has the right one."),
              self->display_name, safe_name);
          return PS_NONE;
        }
    }

  if (found == PS_NONE)
    g_set_error (
        error, PS_ERROR, PS_ERROR_NOT_FOUND,
        _ ("“%s” describes no struct called “%s”. A compiler leaves out the types that the "
           "program does not use."),
        self->display_name, safe_name);
  return found;
}

PsTypeLayout *
ps_type_file_read_layout (PsTypeFile *self, guint index, GError **error)
{
  return ps_dwarf_read_layout (&g_array_index (self->entries, Entry, index).die, self->big_endian,
                               error);
}

char *
ps_type_option_split (const char *file_and_type, const char **type)
{
  const char *colon = NULL;

  /* A path may have colons, and a type has them in pairs. */
  for (const char *at = file_and_type; *at != '\0'; at++)
    if (at[0] == ':' && at[1] == ':')
      at++;
    else if (at[0] == ':')
      colon = at;

  if (colon == NULL || colon == file_and_type || colon[1] == '\0')
    return NULL;

  if (type != NULL)
    *type = colon + 1;
  return g_strndup (file_and_type, colon - file_and_type);
}

PsTypeLayout *
ps_type_layout_new_for_option (const char *file_and_type, GError **error)
{
  const char *type = NULL;
  g_autofree char *path = ps_type_option_split (file_and_type, &type);
  g_autoptr (PsTypeFile) file = NULL;
  guint index;

  if (path == NULL)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("A payload type is given as FILE:TYPE, such as probe.bpf.o:event"));
      return NULL;
    }

  if ((file = ps_type_file_open (path, NULL, error)) == NULL ||
      (index = ps_type_file_find (file, type, error)) == PS_NONE)
    return NULL;

  return ps_type_file_read_layout (file, index, error);
}
