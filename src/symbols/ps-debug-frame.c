#include "ps-debug-frame.h"

/* Given the file itself, libdw would read and inflate every debug section, and older ones cannot
 * inflate zstd. So it gets an Elf that is made as if for writing, with our bytes as its section. */
void
ps_debug_frame_init (PsDebugFrame *self, const PsElfFile *file)
{
  static const char names[] = "\0.debug_frame";
  GElf_Ehdr header = { .e_version = EV_CURRENT, .e_shstrndx = 1 };
  PsCursor contents[2];

  *self = (PsDebugFrame){ file != NULL ? ps_elf_file_read_named (file, names + 1) : NULL };
  if (self->bytes == NULL)
    return;

  memcpy (header.e_ident, file->header.e_ident, EI_NIDENT);
  header.e_type = file->header.e_type;
  header.e_machine = file->header.e_machine;
  self->elf = elf_begin (file->fd, ELF_C_WRITE, NULL);
  if (gelf_newehdr (self->elf, header.e_ident[EI_CLASS]) == NULL ||
      !gelf_update_ehdr (self->elf, &header))
    return;

  contents[0] = ps_cursor (names, sizeof names, FALSE);
  contents[1] = ps_elf_file_cursor (file, self->bytes);
  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    {
      Elf_Scn *section = elf_newscn (self->elf);
      Elf_Data *data = elf_newdata (section);
      GElf_Shdr entry = { i, i == 0 ? SHT_STRTAB : SHT_PROGBITS, .sh_size = contents[i].size };

      if (data == NULL || !gelf_update_shdr (section, &entry))
        return;
      data->d_buf = (void *) contents[i].data;
      data->d_size = contents[i].size;
    }

  self->dwarf = dwarf_begin_elf (self->elf, DWARF_C_READ, NULL);
  self->cfi = dwarf_getcfi (self->dwarf);
}

void
ps_debug_frame_clear (PsDebugFrame *self)
{
  g_clear_pointer (&self->dwarf, dwarf_end);
  g_clear_pointer (&self->elf, elf_end);
  g_clear_pointer (&self->bytes, g_bytes_unref);
  self->cfi = NULL;
}
