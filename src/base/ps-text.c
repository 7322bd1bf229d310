#include "ps-text.h"

#include <locale.h>

#include <string.h>

static gboolean
is_safe (gunichar c)
{
  if (c >= (gunichar) -2 || g_unichar_iscntrl (c))
    return FALSE;

  /* Line separators, and the overrides that reorder the text around them. */
  return !(c >= 0x2028 && c <= 0x202e) && !(c >= 0x2066 && c <= 0x2069);
}

void
ps_text_append_sanitized (GString *out, const char *bytes, gssize length)
{
  const char *end = bytes + (length < 0 ? strlen (bytes) : (gsize) length);

  while (bytes < end)
    {
      const char *plain = bytes;

      while (bytes < end && g_ascii_isprint (*bytes))
        bytes++;
      g_string_append_len (out, plain, bytes - plain);

      if (bytes == end)
        break;

      if (is_safe (g_utf8_get_char_validated (bytes, end - bytes)))
        {
          const char *next = g_utf8_next_char (bytes);

          g_string_append_len (out, bytes, next - bytes);
          bytes = next;
        }
      else
        g_string_append_printf (out, "\\x%02x", (guint8) *bytes++);
    }
}

char *
ps_text_sanitize (const char *bytes, gssize length)
{
  GString *out = g_string_new (NULL);

  ps_text_append_sanitized (out, bytes, length);
  return g_string_free (out, FALSE);
}

guint
ps_text_width (const char *text)
{
  guint width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      width += c < 0x80 ? 1 : g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
    }

  return width;
}

char *
ps_text_from_count (guint64 count)
{
  const char *separator = localeconv ()->thousands_sep;
  GString *text = g_string_new (NULL);

  if (*separator == '\0' && g_str_equal (localeconv ()->decimal_point, "."))
    separator = ",";

  g_string_printf (text, "%" G_GUINT64_FORMAT, count);
  for (gssize at = (gssize) text->len - 3; at > 0; at -= 3)
    g_string_insert (text, at, separator);
  return g_string_free (text, FALSE);
}
