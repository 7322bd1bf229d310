#pragma once

#include "ps-cursor.h"

G_BEGIN_DECLS

/* The kinds of number that ELF and DWARF add to those of PsCursor. */

static inline guint64
ps_cursor_leb (PsCursor *self, gboolean is_signed)
{
  guint64 value = 0;
  guint shift = 0;
  guint8 byte;

  do
    {
      byte = ps_cursor_u8 (self);
      if (shift < 64)
        {
          value |= (guint64) (byte & 0x7f) << shift;
          shift += 7;
        }
    }
  while (byte & 0x80);

  return is_signed && shift < 64 && (byte & 0x40) ? value | G_MAXUINT64 << shift : value;
}

static inline guint64
ps_cursor_uleb (PsCursor *self)
{
  return ps_cursor_leb (self, FALSE);
}

/* A word of @size bytes, which is 4 or 8. */
static inline guint64
ps_cursor_sized (PsCursor *self, guint size)
{
  return size == 8 ? ps_cursor_u64 (self) : ps_cursor_u32 (self);
}

/* Steps over a unit that starts with its length, which also tells how wide its offsets are. */
static inline PsCursor
ps_cursor_unit (PsCursor *self, guint *offset_size)
{
  guint64 length = ps_cursor_u32 (self);

  *offset_size = length == G_MAXUINT32 ? 8 : 4;
  return ps_cursor_sub (self, length == G_MAXUINT32 ? ps_cursor_u64 (self) : length);
}

G_END_DECLS
