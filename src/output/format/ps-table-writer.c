#include "config.h"

#include "ps-table-writer.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-cost-output.h"
#include "ps-text.h"

#define GAP 2
#define MAX_INDENT 32 /* levels; a deeper row has its depth as a number */
#define ROWS_PER_REPORT 256
#define NANOSECONDS 1000000000

/* Line 0 has the titles. */
static void
make_text (const PsTable *self, guint line, const PsColumn *column, GString *text)
{
  g_auto (PsValue) value = { 0 };
  g_autofree char *label = NULL;

  g_string_truncate (text, 0);
  if (line == 0)
    {
      ps_text_append_sanitized (text, column->title, -1);
      return;
    }

  ps_table_get (self, line - 1, column, PS_PURPOSE_TEXT, &value);
  ps_value_format (&value, column);
  for (guint i = 0; i < MIN (value.depth, MAX_INDENT); i++)
    g_string_append (text, "  ");
  if (value.depth > MAX_INDENT)
    g_string_append_printf (text, "[%u] ", value.depth);
  if (value.inlined || value.inferred)
    label = ps_value_dup_label (&value);
  if (value.text != NULL)
    ps_text_append_sanitized (text, label != NULL ? label : value.text, -1);
}

void
ps_table_write_text_full (const PsTable *self, FILE *out, const PsTextOptions *options)
{
  g_autofree guint *widths = g_new0 (guint, self->n_columns);
  g_autoptr (GString) text = g_string_new (NULL);
  guint first = 1, n_measured = self->n_columns;

  for (guint i = 0; i < self->n_columns; i++)
    if (*self->columns[i].title != '\0' && !options->no_titles)
      first = 0;
  if (n_measured > 0 && !ps_column_is_numeric (&self->columns[n_measured - 1]))
    n_measured--;

  for (guint line = first; line <= self->n_rows; line++)
    for (guint i = 0; i < n_measured; i++)
      {
        guint width;

        make_text (self, line, &self->columns[i], text);
        width = ps_text_width (text->str);
        widths[i] = MAX (widths[i], width);
      }

  for (guint line = first; line <= self->n_rows && !ferror (out); line++)
    {
      guint owed = options->indent; /* spaces are written only when text follows them */

      for (guint i = 0; i < self->n_columns; i++)
        {
          guint width, padding, before;

          make_text (self, line, &self->columns[i], text);
          width = ps_text_width (text->str);
          padding = widths[i] - MIN (widths[i], width);
          before = ps_column_is_numeric (&self->columns[i]) ? padding : 0;

          for (owed += before; text->len > 0 && owed > 0; owed--)
            putc_unlocked (' ', out);
          fwrite_unlocked (text->str, 1, text->len, out);
          owed += padding - before + GAP;
        }
      putc_unlocked ('\n', out);
      if (line > 0 && options->after_row != NULL)
        options->after_row (self->data, line - 1, out);
    }
}

void
ps_table_write_text (const PsTable *self, FILE *out, guint indent)
{
  ps_table_write_text_full (self, out, &(PsTextOptions){ indent });
}

char *
ps_table_to_text (const PsTable *self, gboolean titles, guint first, guint n_rows)
{
  g_autoptr (GString) cell = g_string_new (NULL);
  GString *text = g_string_new (NULL);

  for (guint n = titles ? 0 : 1; n <= n_rows; n++)
    {
      for (guint i = 0; i < self->n_columns; i++)
        {
          make_text (self, n > 0 ? first + n : 0, &self->columns[i], cell);
          g_string_append_printf (text, "%s%s", i > 0 ? "\t" : "", cell->str);
        }
      if (titles || n < n_rows)
        g_string_append_c (text, '\n');
    }
  return g_string_free (text, FALSE);
}

static gboolean
is_text (const PsColumn *column)
{
  return column->type <= PS_VALUE_TREE;
}

static double
get_real (const PsColumn *column, const PsValue *value)
{
  return column->type == PS_VALUE_PERCENT ? 100 * value->real : value->real;
}

void
ps_table_write_json_row (const PsTable *self, guint row, PsJson *json)
{
  for (const PsColumn *column = self->columns; column < self->columns + self->n_columns; column++)
    {
      g_auto (PsValue) value = { 0 };

      ps_table_get (self, row, column, PS_PURPOSE_DATA, &value);
      if (is_text (column) ? value.text == NULL : !value.known)
        {
          if (!(column->flags & PS_COLUMN_SPARSE))
            ps_json_string (json, column->key, NULL);
        }
      else if (is_text (column))
        ps_json_string (json, column->key, value.text);
      else if (column->type == PS_VALUE_BOOL)
        ps_json_bool (json, column->key, value.count != 0);
      else if (column->type == PS_VALUE_ADDRESS)
        ps_json_address (json, column->key, value.count);
      else if (column->type == PS_VALUE_ID)
        ps_json_int (json, column->key, value.id);
      else if (column->type >= PS_VALUE_PERCENT)
        ps_json_double (json, column->key, get_real (column, &value));
      else
        ps_json_uint (json, column->key, value.count);
    }
}

void
ps_table_write_json (const PsTable *self, const char *key, PsJson *json)
{
  ps_json_begin_array (json, key);
  for (guint row = 0; row < self->n_rows && !ferror (json->out); row++)
    {
      ps_json_begin_object (json, NULL);
      ps_table_write_json_row (self, row, json);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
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

static void
write_csv_text (FILE *out, const char *text)
{
  gboolean quoted = strpbrk (text, ",;\"\t\r\n") != NULL;

  if (quoted)
    putc_unlocked ('"', out);

  /* In many locales a spreadsheet splits at semicolons, whatever the quotes say. */
  for (const char *at = text; *at != '\0'; at++)
    {
      if ((at == text || at[-1] == ';') && starts_formula (at))
        putc_unlocked ('\'', out);
      if (*at == '"')
        putc_unlocked ('"', out);
      putc_unlocked (*at, out);
    }

  if (quoted)
    putc_unlocked ('"', out);
}

static void
write_csv_number (FILE *out, const PsColumn *column, const PsValue *value, PsCsvStyle style)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (column->type == PS_VALUE_BOOL)
    fputs_unlocked (value->count != 0 ? "true" : "false", out);
  else if (column->type == PS_VALUE_ADDRESS)
    fprintf (out, "0x%" G_GINT64_MODIFIER "x", value->count);
  else if (column->type == PS_VALUE_ID)
    fprintf (out, "%" G_GINT64_FORMAT, value->id);
  else if (column->type == PS_VALUE_TIME && style == PS_CSV_TITLES)
    fprintf (out, "%" G_GUINT64_FORMAT ".%09u", value->count / NANOSECONDS,
             (guint) (value->count % NANOSECONDS));
  else if (column->type < PS_VALUE_PERCENT)
    fprintf (out, "%" G_GUINT64_FORMAT, value->count);
  else if (column->type != PS_VALUE_REAL && style == PS_CSV_TITLES)
    fprintf (out, "%s%%", g_ascii_formatd (text, sizeof text, "%.6f", 100 * value->real));
  else
    fputs_unlocked (g_ascii_formatd (text, sizeof text, style == PS_CSV_TITLES ? "%.15g" : "%.8g",
                                     get_real (column, value)),
                    out);
}

void
ps_table_write_csv_heading (const PsTable *self, PsCsvStyle style, FILE *out)
{
  for (guint i = 0; i < self->n_columns; i++)
    {
      const PsColumn *column = &self->columns[i];
      const char *unit =
          column->type == PS_VALUE_AMOUNT ? ps_unit_to_string (column->unit) : column->unit_label;
      g_autofree char *title = unit != NULL ? g_strdup_printf ("%s (%s)", column->title, unit)
                                            : g_strdup (column->title);

      if (column->type == PS_VALUE_TREE && style == PS_CSV_TITLES)
        {
          write_csv_text (out, _ ("Depth"));
          putc_unlocked (',', out);
        }
      write_csv_text (out, style == PS_CSV_TITLES ? title : column->key);
      putc_unlocked (i + 1 < self->n_columns ? ',' : '\n', out);
    }
}

void
ps_table_write_csv_row (const PsTable *self, guint row, PsCsvStyle style, FILE *out)
{
  for (guint i = 0; i < self->n_columns; i++)
    {
      const PsColumn *column = &self->columns[i];
      g_auto (PsValue) value = { 0 };
      g_autofree char *label = NULL;

      ps_table_get (self, row, column, PS_PURPOSE_DATA, &value);
      if (column->type == PS_VALUE_TREE && style == PS_CSV_TITLES)
        fprintf (out, "%u,", value.depth + 1);
      if ((value.inlined || value.inferred) && style == PS_CSV_TITLES)
        label = ps_value_dup_label (&value);

      if (is_text (column) && value.text != NULL)
        write_csv_text (out, label != NULL ? label : value.text);
      else if (value.known)
        write_csv_number (out, column, &value, style);
      putc_unlocked (i + 1 < self->n_columns ? ',' : '\n', out);
    }
}

gboolean
ps_table_write_csv (
    const PsTable *self, PsCsvStyle style, FILE *out, const PsProgress *progress, GError **error)
{
  ps_table_write_csv_heading (self, style, out);
  for (guint row = 0; row < self->n_rows && !ferror (out); row++)
    {
      if (row % ROWS_PER_REPORT == 0)
        {
          ps_progress_report (progress, NULL, (double) row / self->n_rows);
          if (ps_progress_cancelled (progress, error))
            return FALSE;
        }
      ps_table_write_csv_row (self, row, style, out);
    }
  return TRUE;
}
