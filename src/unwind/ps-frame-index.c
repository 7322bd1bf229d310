/* Compilers and linkers give every address here as four signed bytes from some base. An entry in
 * any other form is passed over. */

#include "ps-frame-index.h"

#include <dwarf.h>

#include "ps-sort.h"

struct _PsFrameIndex
{
  PsCursor entries, table;
  guint64 entries_address, table_base;
  GArray *sorted; /* PsKeyed { start, offset of the entry }, where the linker made no table */
};

static guint64
read_relative (PsCursor *cursor, guint64 base)
{
  return base + (guint64) (gint32) ps_cursor_u32 (cursor);
}

static gboolean
read_entry (const PsFrameIndex *self, guint64 offset, PsCodeRange *function)
{
  PsCursor entry = self->entries;
  gboolean is_function;

  ps_cursor_seek (&entry, offset + 4);
  is_function = ps_cursor_u32 (&entry) != 0;
  function->start = read_relative (&entry, self->entries_address + entry.at);
  function->end = function->start + ps_cursor_u32 (&entry);
  return is_function && !entry.overrun;
}

static gboolean
open_table (PsFrameIndex *self, PsCursor header)
{
  const guint8 *forms = ps_cursor_take (&header, 8);

  if (forms == NULL || forms[0] != 1 || (forms[1] & 7) != DW_EH_PE_udata4 ||
      forms[2] != DW_EH_PE_udata4 || forms[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
    return FALSE;

  self->table = ps_cursor_sub (&header, (guint64) ps_cursor_u32 (&header) * 8);
  return !header.overrun;
}

/* A static program has no table. */
static void
sort_entries (PsFrameIndex *self)
{
  PsCursor entries = self->entries;

  self->sorted = g_array_new (FALSE, FALSE, sizeof (PsKeyed));
  while (ps_cursor_left (&entries) > 0 && entries.at <= G_MAXUINT32)
    {
      guint32 offset = entries.at, size = ps_cursor_u32 (&entries);
      PsCodeRange function;

      ps_cursor_take (&entries, size);
      if (size > 0 && read_entry (self, offset, &function))
        g_array_append_vals (self->sorted, &(PsKeyed){ function.start, offset }, 1);
    }
  ps_sort_keyed ((PsKeyed *) (gpointer) self->sorted->data, self->sorted->len);
}

PsFrameIndex *
ps_frame_index_new (const PsElfFile *file, PsCursor contents)
{
  const PsElfSection *entries = ps_elf_file_find (file, ".eh_frame");
  const PsElfSection *header = ps_elf_file_find (file, ".eh_frame_hdr");
  PsFrameIndex *self = g_new0 (PsFrameIndex, 1);

  self->entries = ps_section_cursor (contents, entries);
  self->entries_address = entries != NULL ? entries->header.sh_addr : 0;
  self->table_base = header != NULL ? header->header.sh_addr : 0;
  if (!open_table (self, ps_section_cursor (contents, header)))
    sort_entries (self);
  return self;
}

void
ps_frame_index_free (PsFrameIndex *self)
{
  g_clear_pointer (&self->sorted, g_array_unref);
  g_free (self);
}

static inline PsKeyed
get_row (const PsFrameIndex *self, gsize index)
{
  PsCursor table = self->table;
  PsKeyed row;

  if (self->sorted != NULL)
    return g_array_index (self->sorted, PsKeyed, index);

  ps_cursor_seek (&table, index * 8);
  row.key = read_relative (&table, self->table_base);
  row.id = read_relative (&table, self->table_base) - self->entries_address;
  return row;
}

gboolean
ps_frame_index_find (const PsFrameIndex *self, guint64 address, PsCodeRange *function)
{
  gsize low = 0, high = self->sorted != NULL ? self->sorted->len : self->table.size / 8;
  PsKeyed row;

  while (low < high)
    {
      gsize middle = low + (high - low) / 2;

      if (get_row (self, middle).key <= address)
        low = middle + 1;
      else
        high = middle;
    }
  if (low == 0)
    return FALSE;

  row = get_row (self, low - 1);
  return read_entry (self, row.id, function) && function->start == row.key &&
         ps_code_range_holds (*function, address);
}
