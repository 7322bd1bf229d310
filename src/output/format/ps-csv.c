#include "ps-csv.h"

#include <math.h>
#include <string.h>

static void
begin_cell (PsCsv *self)
{
  if (self->needs_comma)
    putc_unlocked (',', self->out);
  self->needs_comma = TRUE;
}

/* Spreadsheets may skip spaces and quotes first, and some take the full-width signs too. */
static gboolean
starts_formula (const char *text)
{
  gunichar c;

  while ((c = g_utf8_get_char (text)) == '"' || g_unichar_isspace (c))
    text = g_utf8_next_char (text);

  if (c >= 0xff01 && c <= 0xff5e)
    c -= 0xff01 - '!';
  return c == '=' || c == '+' || c == '-' || c == '@';
}

void
ps_csv_text (PsCsv *self, const char *text)
{
  gboolean quoted;

  begin_cell (self);
  if (text == NULL)
    return;

  quoted = strpbrk (text, ",;\"\t\r\n") != NULL;
  if (quoted)
    putc_unlocked ('"', self->out);

  /* In many locales a spreadsheet splits at semicolons, whatever the quotes say. */
  for (const char *at = text; *at != '\0'; at++)
    {
      if ((at == text || at[-1] == ';') && starts_formula (at))
        putc_unlocked ('\'', self->out);
      if (*at == '"')
        putc_unlocked ('"', self->out);
      putc_unlocked (*at, self->out);
    }

  if (quoted)
    putc_unlocked ('"', self->out);
}

void
ps_csv_literal (PsCsv *self, const char *text)
{
  begin_cell (self);
  fputs_unlocked (text, self->out);
}

void
ps_csv_uint (PsCsv *self, guint64 value)
{
  begin_cell (self);
  fprintf (self->out, "%" G_GUINT64_FORMAT, value);
}

void
ps_csv_int (PsCsv *self, gint64 value)
{
  begin_cell (self);
  fprintf (self->out, "%" G_GINT64_FORMAT, value);
}

void
ps_csv_double (PsCsv *self, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  ps_csv_literal (self, isfinite (value) ? g_ascii_formatd (text, sizeof text, "%.8g", value) : "");
}

void
ps_csv_bool (PsCsv *self, gboolean value)
{
  ps_csv_literal (self, value ? "true" : "false");
}

void
ps_csv_address (PsCsv *self, guint64 value)
{
  begin_cell (self);
  fprintf (self->out, "0x%" G_GINT64_MODIFIER "x", value);
}

void
ps_csv_costs (PsCsv *self, const PsSelection *selection, PsCost own, PsCost total)
{
  ps_csv_uint (self, own.samples);
  ps_csv_uint (self, own.period);
  ps_csv_uint (self, total.samples);
  ps_csv_uint (self, total.period);
  ps_csv_double (self, 100 * ps_selection_share (selection, own));
  ps_csv_double (self, 100 * ps_selection_share (selection, total));
}

void
ps_csv_end_row (PsCsv *self)
{
  putc_unlocked ('\n', self->out);
  self->needs_comma = FALSE;
}
