/* In a file that is not linked yet, DWARF's addresses and its offsets into other sections are
 * still in relocations. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-elf-file.h"
#include "ps-text.h"

/* Every section of such a file starts at zero. Only .text may stay there. */
#define ELSEWHERE 0x40000000

/* Bytes that a relocation fills with an absolute value: zero for other kinds, and -1 when the
 * machine is not known. */
static int
get_width (guint machine, guint type)
{
  static const struct
  {
    guint machine, type_32, type_64;
  } types[] = {
    { EM_X86_64, R_X86_64_32, R_X86_64_64 },
    { EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64 },
    { EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64 },
    { EM_S390, R_390_32, R_390_64 },
    { EM_386, R_386_32, G_MAXUINT },
    { EM_ARM, R_ARM_ABS32, G_MAXUINT },
    { EM_BPF, 3, 2 }, /* R_BPF_64_ABS32 and R_BPF_64_ABS64 */
  };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (types[i].machine == machine)
      return type == types[i].type_32 ? 4 : type == types[i].type_64 ? 8 : 0;
  return -1;
}

static void
store (const PsElfFile *self, guint8 *at, int width, guint64 value, gboolean add)
{
  gboolean big_endian = self->header.e_ident[EI_DATA] == ELFDATA2MSB;
  PsCursor old = ps_cursor (at, width, self->swap);

  if (add)
    value += width == 8 ? ps_cursor_u64 (&old) : ps_cursor_u32 (&old);
  for (int i = 0; i < width; i++)
    at[big_endian ? width - 1 - i : i] = value >> (8 * i);
}

gboolean
ps_elf_get_relocation (Elf_Data *data, guint type, int index, GElf_Rela *relocation)
{
  GElf_Rel plain;

  if (type == SHT_RELA)
    return gelf_getrela (data, index, relocation) != NULL;
  if (gelf_getrel (data, index, &plain) == NULL)
    return FALSE;

  *relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
  return TRUE;
}

static gboolean
apply (const PsElfFile *self, guint index, guint8 *bytes, gsize size)
{
  const GElf_Shdr *header = &self->sections[index].header;
  g_autoptr (Elf) elf = ps_elf_file_begin (self);
  Elf_Data *data = ps_elf_get_data (elf, index);
  Elf_Data *symbols = ps_elf_get_data (elf, header->sh_link);
  GElf_Rela relocation;
  GElf_Sym symbol;

  for (int i = 0; ps_elf_get_relocation (data, header->sh_type, i, &relocation); i++)
    {
      int width = get_width (self->header.e_machine, GELF_R_TYPE (relocation.r_info));

      if (width < 0 || relocation.r_offset > size || size - relocation.r_offset < (gsize) width ||
          gelf_getsym (symbols, GELF_R_SYM (relocation.r_info), &symbol) == NULL)
        return FALSE;

      if (symbol.st_shndx < self->n_sections && !ps_elf_file_is_code (self, symbol.st_shndx) &&
          (self->sections[symbol.st_shndx].header.sh_flags & SHF_ALLOC))
        symbol.st_value += ELSEWHERE;
      if (width > 0)
        store (self, bytes + relocation.r_offset, width, symbol.st_value + relocation.r_addend,
               header->sh_type == SHT_REL);
    }
  return data != NULL;
}

GBytes *
ps_elf_file_read_relocated (const PsElfFile *self, const PsElfSection *section, GError **error)
{
  GBytes *bytes = ps_elf_file_read (self, section, error);

  for (guint i = 1; bytes != NULL && self->header.e_type == ET_REL && i < self->n_sections; i++)
    {
      const GElf_Shdr *header = &self->sections[i].header;
      g_autofree char *name = NULL;
      guint8 *copy;
      gsize size;

      if ((header->sh_type != SHT_RELA && header->sh_type != SHT_REL) ||
          header->sh_info != section - self->sections)
        continue;

      copy = g_bytes_unref_to_data (bytes, &size);
      if (apply (self, i, copy, size))
        return g_bytes_new_take (copy, size);

      g_free (copy);
      name = ps_text_sanitize (self->path, -1);
      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("The debug information in “%s” has relocations that cannot be applied."),
                   name);
      return NULL;
    }
  return bytes;
}
