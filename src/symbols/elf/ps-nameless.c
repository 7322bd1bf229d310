/* libdw tells the range of a row of unwind rules but not that of its function, so the ranges are
 * taken from the entries themselves. */

#include "ps-nameless.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "ps-dwarf-cursor.h"
#include "ps-id-map.h"

static guint64
read_encoded (PsCursor *cursor, guint8 encoding, guint word)
{
  switch (encoding & 0x0f)
    {
    case DW_EH_PE_uleb128:
      return ps_cursor_uleb (cursor);
    case DW_EH_PE_sleb128:
      return ps_cursor_leb (cursor, TRUE);
    case DW_EH_PE_udata2:
      return ps_cursor_u16 (cursor);
    case DW_EH_PE_sdata2:
      return (gint16) ps_cursor_u16 (cursor);
    case DW_EH_PE_udata4:
      return ps_cursor_u32 (cursor);
    case DW_EH_PE_sdata4:
      return (gint32) ps_cursor_u32 (cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return ps_cursor_u64 (cursor);
    default:
      return ps_cursor_sized (cursor, word);
    }
}

static guint8
get_address_encoding (const PsElfFile *file, const Dwarf_CIE *cie, guint word)
{
  PsCursor data = ps_cursor (cie->augmentation_data, cie->augmentation_data_size, file->swap);

  for (const char *letter = cie->augmentation; *letter != '\0'; letter++)
    if (*letter == 'R')
      return ps_cursor_u8 (&data);
    else if (*letter == 'L')
      ps_cursor_u8 (&data);
    else if (*letter == 'P')
      read_encoded (&data, ps_cursor_u8 (&data), word);

  return DW_EH_PE_absptr;
}

void
ps_nameless_look_up (const PsElfFile *file, const PsAddresses *addresses, PsPiece *pieces)
{
  const PsElfSection *section = ps_elf_file_find (file, ".eh_frame");
  g_autoptr (GBytes) bytes = section != NULL ? ps_elf_file_read (file, section, NULL) : NULL;
  guint word = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
  g_auto (PsIdMap) encodings = { 0 };
  Elf_Data data = { .d_type = ELF_T_BYTE, .d_version = EV_CURRENT };
  Dwarf_CFI_Entry entry;
  Dwarf_Off next;

  if (bytes == NULL || file->header.e_type == ET_REL)
    return;

  data.d_buf = (void *) g_bytes_get_data (bytes, &data.d_size);
  for (Dwarf_Off at = 0;
       dwarf_next_cfi (file->header.e_ident, &data, true, at, &next, &entry) == 0 && next > at;
       at = next)
    {
      guint32 encoding;
      guint64 start, size;
      PsCursor cursor;

      if (dwarf_cfi_cie_p (&entry))
        {
          ps_id_map_set (&encodings, at, get_address_encoding (file, &entry.cie, word));
          continue;
        }

      encoding = ps_id_map_get (&encodings, entry.fde.CIE_pointer);
      if (encoding == PS_NONE || entry.fde.end < entry.fde.start)
        continue;

      cursor = ps_cursor (entry.fde.start, entry.fde.end - entry.fde.start, file->swap);
      start = read_encoded (&cursor, encoding, word);
      size = read_encoded (&cursor, encoding, word);
      if ((encoding & 0x70) == DW_EH_PE_pcrel)
        start += section->header.sh_addr + (entry.fde.start - (const guint8 *) data.d_buf);
      if (word == 4)
        start &= G_MAXUINT32;

      for (guint i = ps_addresses_from (addresses, start);
           !cursor.overrun && i < addresses->n && addresses->values[i] - start < size; i++)
        if (pieces[i].kind == PS_PIECE_NONE)
          pieces[i] = (PsPiece){ .kind = PS_PIECE_NAMELESS, .start = start, .size = size };
    }
}
