#include "ps-frame-table.h"

/* Makes a view that has only the sections called @names, in that order. */
static gboolean
open_view (PsFrameTable *self, const PsElfFile *file, const char *const *names, guint n)
{
  PsElfViewSection sections[G_N_ELEMENTS (self->bytes)];

  for (guint i = 0; i < n; i++)
    {
      if ((self->bytes[i] = ps_elf_file_read_named (file, names[i])) == NULL)
        return FALSE;
      sections[i].name = names[i];
      sections[i].data = g_bytes_get_data (self->bytes[i], &sections[i].size);
    }
  return ps_elf_view_init (&self->view, &file->header, sections, n);
}

/* Gives the last @n sections of the view the addresses that they have in @file. */
static gboolean
place_view (PsFrameTable *self, const PsElfFile *file, const char *const *names, guint n)
{
  size_t n_sections = 0;

  elf_getshdrnum (self->view.elf, &n_sections);
  for (guint i = 0; i < n; i++)
    {
      Elf_Scn *section = elf_getscn (self->view.elf, n_sections - n + i);
      GElf_Shdr header;

      if (gelf_getshdr (section, &header) == NULL)
        return FALSE;
      header.sh_addr = ps_elf_file_find (file, names[i])->header.sh_addr;
      if (gelf_update_shdr (section, &header) == 0)
        return FALSE;
    }
  return TRUE;
}

/* libdw uses the search table only if its section comes first. Otherwise it reads entries up to the
 * first terminator, and BOLT leaves one in the middle. */
void
ps_frame_table_open_eh (PsFrameTable *self, const PsElfFile *file)
{
  static const char *const names[] = { ".eh_frame_hdr", ".eh_frame" };
  const PsElfSection *header = ps_elf_file_find (file, names[0]);
  const PsElfSection *entries = ps_elf_file_find (file, names[1]);

  *self = (PsFrameTable){ 0 };
  if (header != NULL && entries != NULL && header > entries && open_view (self, file, names, 2) &&
      place_view (self, file, names, 2))
    self->cfi = dwarf_getcfi_elf (self->view.elf);
  else if ((self->elf = ps_elf_file_begin (file)) != NULL)
    self->cfi = dwarf_getcfi_elf (self->elf);
}

/* Given the file itself, libdw would read and inflate every debug section, and older ones cannot
 * inflate zstd. */
void
ps_frame_table_open_debug (PsFrameTable *self, const PsElfFile *file)
{
  static const char *const names[] = { ".debug_frame" };

  *self = (PsFrameTable){ 0 };
  if (file == NULL || !open_view (self, file, names, 1))
    return;

  self->dwarf = dwarf_begin_elf (self->view.elf, DWARF_C_READ, NULL);
  self->cfi = dwarf_getcfi (self->dwarf);
}

void
ps_frame_table_clear (PsFrameTable *self)
{
  /* A Dwarf owns its table. */
  if (self->dwarf == NULL)
    g_clear_pointer (&self->cfi, dwarf_cfi_end);
  g_clear_pointer (&self->dwarf, dwarf_end);
  g_clear_pointer (&self->elf, elf_end);
  ps_elf_view_clear (&self->view);
  for (guint i = 0; i < G_N_ELEMENTS (self->bytes); i++)
    g_clear_pointer (&self->bytes[i], g_bytes_unref);
  self->cfi = NULL;
}
