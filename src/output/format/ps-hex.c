#include "ps-hex.h"

static const char digits[] = "0123456789abcdef";

PsHexLayout
ps_hex_layout (gsize size, guint bytes_per_line)
{
  guint needed = size > 1 ? (g_bit_storage (size - 1) + 3) / 4 : 1;

  return (PsHexLayout){ bytes_per_line, MAX (needed, 4) };
}

guint
ps_hex_layout_digits_column (const PsHexLayout *self, guint index)
{
  return self->offset_digits + 2 + index * 3;
}

guint
ps_hex_layout_text_column (const PsHexLayout *self, guint index)
{
  return ps_hex_layout_digits_column (self, self->bytes_per_line) + 1 + index;
}

void
ps_hex_layout_append_line (
    const PsHexLayout *self, GString *out, const guint8 *data, gsize size, gsize offset)
{
  guint n = offset < size ? MIN (size - offset, self->bytes_per_line) : 0;
  gsize start = out->len;
  char *line;

  g_string_set_size (out, start + ps_hex_layout_text_column (self, n));
  line = memset (out->str + start, ' ', out->len - start);

  for (guint i = 0; i < self->offset_digits; i++)
    line[self->offset_digits - 1 - i] = digits[offset >> (4 * i) & 15];
  line[self->offset_digits] = ':';

  for (guint i = 0; i < n; i++)
    {
      guint8 byte = data[offset + i];
      char *pair = line + ps_hex_layout_digits_column (self, i);

      pair[0] = digits[byte >> 4];
      pair[1] = digits[byte & 15];
      line[ps_hex_layout_text_column (self, i)] = g_ascii_isprint (byte) ? byte : '.';
    }
}
