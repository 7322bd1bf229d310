#include "ps-json.h"

#include <math.h>
#include <string.h>

static void
write_string (FILE *out, const char *text)
{
  putc_unlocked ('"', out);

  while (*text != '\0')
    {
      const char *plain = text;
      gunichar c;

      while (g_ascii_isprint (*text) && *text != '"' && *text != '\\')
        text++;
      fwrite_unlocked (plain, 1, text - plain, out);

      if (*text == '\0')
        break;

      /* Everything that a terminal or a reader of lines could act on is escaped. */
      c = g_utf8_get_char_validated (text, -1);
      if (c >= (gunichar) -2)
        fputs_unlocked ("\\ufffd", out);
      else if (c == '"' || c == '\\')
        fprintf (out, "\\%c", *text);
      else if (g_unichar_iscntrl (c) || c == 0x2028 || c == 0x2029)
        fprintf (out, "\\u%04x", c);
      else
        fwrite_unlocked (text, 1, g_utf8_next_char (text) - text, out);

      text = c >= (gunichar) -2 ? text + 1 : g_utf8_next_char (text);
    }

  putc_unlocked ('"', out);
}

static void
begin_value (PsJson *self, const char *key)
{
  if (self->needs_comma)
    putc_unlocked (',', self->out);

  if (key != NULL)
    {
      write_string (self->out, key);
      putc_unlocked (':', self->out);
    }
}

static void
end_value (PsJson *self)
{
  self->needs_comma = self->depth > 0;
  if (self->depth == 0)
    putc_unlocked ('\n', self->out);
}

static void
write_token (PsJson *self, const char *key, const char *token)
{
  begin_value (self, key);
  fputs_unlocked (token, self->out);
  end_value (self);
}

static void
open_bracket (PsJson *self, const char *key, char bracket)
{
  begin_value (self, key);
  putc_unlocked (bracket, self->out);
  self->depth++;
  self->needs_comma = FALSE;
}

static void
close_bracket (PsJson *self, char bracket)
{
  putc_unlocked (bracket, self->out);
  self->depth--;
  end_value (self);
}

void
ps_json_begin_object (PsJson *self, const char *key)
{
  open_bracket (self, key, '{');
}

void
ps_json_end_object (PsJson *self)
{
  close_bracket (self, '}');
}

void
ps_json_begin_array (PsJson *self, const char *key)
{
  open_bracket (self, key, '[');
}

void
ps_json_end_array (PsJson *self)
{
  close_bracket (self, ']');
}

void
ps_json_string (PsJson *self, const char *key, const char *value)
{
  begin_value (self, key);
  if (value != NULL)
    write_string (self->out, value);
  else
    fputs_unlocked ("null", self->out);
  end_value (self);
}

/* Writes digits that end at @end, and returns where they start. printf() would be most of the time
 * that `script --json` takes. */
static inline char *
put_digits (char *end, guint64 value, guint base)
{
  do
    *--end = "0123456789abcdef"[value % base];
  while ((value /= base) != 0);
  return end;
}

void
ps_json_uint (PsJson *self, const char *key, guint64 value)
{
  char text[24] = "";

  write_token (self, key, put_digits (text + 23, value, 10));
}

void
ps_json_int (PsJson *self, const char *key, gint64 value)
{
  char text[24] = "";
  char *start = put_digits (text + 23, value < 0 ? -(guint64) value : (guint64) value, 10);

  if (value < 0)
    *--start = '-';
  write_token (self, key, start);
}

void
ps_json_double (PsJson *self, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  write_token (self, key,
               isfinite (value) ? g_ascii_formatd (text, sizeof text, "%.12g", value) : "null");
}

void
ps_json_number (PsJson *self, const char *key, const char *digits)
{
  write_token (self, key, digits);
}

void
ps_json_bool (PsJson *self, const char *key, gboolean value)
{
  write_token (self, key, value ? "true" : "false");
}

void
ps_json_address (PsJson *self, const char *key, guint64 value)
{
  char text[24] = { [22] = '"' };
  char *start = put_digits (text + 22, value, 16);

  *--start = 'x';
  *--start = '0';
  *--start = '"';
  write_token (self, key, start);
}
