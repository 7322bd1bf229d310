#include "ps-codec.h"

#include "ps-text.h"

/* A GByteArray holds less than 4 GiB. */
static void
append (PsCodec *self, const guint8 *bytes, gsize size)
{
  if (ps_codec_require (self, size < G_MAXUINT - self->out->len))
    g_byte_array_append (self->out, bytes, size);
}

guint64
ps_codec_number (PsCodec *self, guint64 value)
{
  if (!ps_codec_reads (self))
    {
      guint8 bytes[10];
      guint64 rest = value;
      guint n = 0;

      for (; rest >= 0x80; rest >>= 7)
        bytes[n++] = rest | 0x80;
      bytes[n++] = rest;
      append (self, bytes, n);
      return value;
    }

  value = 0;
  for (guint shift = 0; ps_codec_require (self, shift < 64 && ps_cursor_left (&self->in) > 0);
       shift += 7)
    {
      guint8 byte = ps_cursor_u8 (&self->in);

      value |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return value;
    }

  return 0;
}

gint64
ps_codec_signed (PsCodec *self, gint64 value)
{
  guint64 folded =
      ps_codec_number (self, value < 0 ? ~((guint64) value << 1) : (guint64) value << 1);

  return (gint64) (folded & 1 ? ~(folded >> 1) : folded >> 1);
}

guint32
ps_codec_index (PsCodec *self, guint32 value, guint64 limit)
{
  guint64 index = ps_codec_number (self, value);

  return ps_codec_require (self, index < limit && index <= G_MAXUINT32) ? index : 0;
}

guint32
ps_codec_optional (PsCodec *self, guint32 value, guint64 limit)
{
  return ps_codec_index (self, value == PS_NONE ? 0 : value + 1, limit + 1) - 1;
}

guint64
ps_codec_delta (PsCodec *self, guint64 value, guint64 *last)
{
  return *last += (guint64) ps_codec_signed (self, (gint64) (value - *last));
}

guint32
ps_codec_count (PsCodec *self, guint32 value, guint item_size)
{
  guint32 count = ps_codec_index (self, value, 1u << 30);

  if (ps_codec_reads (self) &&
      !ps_codec_require (self, count <= ps_cursor_left (&self->in) / item_size))
    return 0;
  return count;
}

const guint8 *
ps_codec_bytes (PsCodec *self, const guint8 *bytes, gsize *size)
{
  *size = ps_codec_count (self, MIN (*size, G_MAXUINT32), 1);
  if (ps_codec_reads (self))
    return ps_cursor_take (&self->in, *size);

  append (self, bytes, *size);
  return bytes;
}

void
ps_codec_string (PsCodec *self, char **string, gboolean is_text)
{
  gsize size = *string != NULL ? strlen (*string) : 0;
  const char *bytes;

  if (!ps_codec_index (self, *string != NULL, 2))
    return;

  bytes = (const char *) ps_codec_bytes (self, (const guint8 *) *string, &size);
  if (ps_codec_reads (self))
    *string = is_text ? ps_text_sanitize (bytes, (gssize) size) : g_strndup (bytes, size);
}

void
ps_codec_strings (PsCodec *self, GPtrArray **strings, gboolean is_text)
{
  guint32 n = ps_codec_count (self, *strings != NULL ? (*strings)->len : 0, 2);

  if (ps_codec_reads (self) && *strings == NULL)
    *strings = g_ptr_array_new_with_free_func (g_free);

  for (guint32 i = 0; i < n; i++)
    {
      char *string = ps_codec_reads (self) ? NULL : (*strings)->pdata[i];

      ps_codec_string (self, &string, is_text);
      if (ps_codec_require (self, string != NULL) && ps_codec_reads (self))
        g_ptr_array_add (*strings, string);
      else if (ps_codec_reads (self))
        g_free (string);
    }
}
