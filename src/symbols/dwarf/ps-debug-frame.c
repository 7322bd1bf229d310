#include "ps-debug-frame.h"

/* Given the file itself, libdw would read and inflate every debug section, and older ones cannot
 * inflate zstd. So it gets a view with our bytes as its only section. */
void
ps_debug_frame_init (PsDebugFrame *self, const PsElfFile *file)
{
  PsElfViewSection section = { ".debug_frame" };

  *self = (PsDebugFrame){ file != NULL ? ps_elf_file_read_named (file, section.name) : NULL };
  if (self->bytes == NULL)
    return;

  section.data = g_bytes_get_data (self->bytes, &section.size);
  if (!ps_elf_view_init (&self->view, &file->header, &section, 1))
    return;

  self->dwarf = dwarf_begin_elf (self->view.elf, DWARF_C_READ, NULL);
  self->cfi = dwarf_getcfi (self->dwarf);
}

void
ps_debug_frame_clear (PsDebugFrame *self)
{
  g_clear_pointer (&self->dwarf, dwarf_end);
  ps_elf_view_clear (&self->view);
  g_clear_pointer (&self->bytes, g_bytes_unref);
  self->cfi = NULL;
}
