#include "config.h"

#include "ps-code-excerpt.h"

#include <sys/mman.h>
#include <unistd.h>

static const char section_names[] = "\0.text\0.shstrtab";

enum
{
  NAME_TEXT = 1,
  NAME_STRINGS = 7,
};

/* A symbol's size can reach past the end of its section. */
static GBytes *
read_code (const PsElfFile *file, PsCodeRange range)
{
  for (guint i = 0; i < file->n_sections; i++)
    {
      const GElf_Shdr *header = &file->sections[i].header;
      guint64 offset = range.start - header->sh_addr;

      if (ps_elf_file_is_code (file, i) && header->sh_type == SHT_PROGBITS &&
          offset < header->sh_size)
        return ps_elf_file_read_range (file, header->sh_offset + offset,
                                       MIN (range.size, header->sh_size - offset));
    }
  return NULL;
}

static gboolean
add_section (Elf *elf, GElf_Shdr header, gconstpointer bytes, gsize size)
{
  Elf_Scn *section = elf_newscn (elf);
  Elf_Data *data = section != NULL ? elf_newdata (section) : NULL;

  if (data == NULL)
    return FALSE;

  data->d_buf = (void *) bytes;
  data->d_size = size;
  data->d_align = 1;
  return gelf_update_shdr (section, &header) != 0;
}

static gboolean
write_excerpt (int fd, const PsElfFile *file, const PsCodeRange *ranges, guint n_ranges)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (Elf) elf = elf_begin (fd, ELF_C_WRITE, NULL);
  GElf_Ehdr header = file->header;

  header.e_type = ET_EXEC;
  header.e_entry = header.e_phoff = header.e_phnum = 0;
  header.e_shstrndx = 1;
  if (elf == NULL || gelf_newehdr (elf, header.e_ident[EI_CLASS]) == NULL ||
      !add_section (elf, (GElf_Shdr){ .sh_name = NAME_STRINGS, .sh_type = SHT_STRTAB },
                    section_names, sizeof section_names))
    return FALSE;

  for (guint i = 0; i < n_ranges; i++)
    {
      GElf_Shdr text = { NAME_TEXT, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, ranges[i].start };
      GBytes *code = read_code (file, ranges[i]);

      if (code == NULL)
        return FALSE;

      g_ptr_array_add (parts, code);
      if (!add_section (elf, text, g_bytes_get_data (code, NULL), g_bytes_get_size (code)))
        return FALSE;
    }

  return gelf_update_ehdr (elf, &header) != 0 && elf_update (elf, ELF_C_WRITE) >= 0;
}

int
ps_code_excerpt_new (const PsElfFile *file, const PsCodeRange *ranges, guint n_ranges)
{
  int fd = memfd_create ("code", MFD_CLOEXEC);

  if (fd < 0 || write_excerpt (fd, file, ranges, n_ranges))
    return fd;

  close (fd);
  return -1;
}
