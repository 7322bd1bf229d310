#include "config.h"

#include "ps-table-export.h"

#include <glib/gi18n.h>
#include <locale.h>

#include "ps-branch-text.h"
#include "ps-csv.h"
#include "ps-error.h"
#include "ps-format.h"
#include "ps-table-cell-private.h"

#define SLICE_MICROSECONDS 6000

struct _PsTableExport
{
  PsTableView *table; /* weak */
  guint version, n_rows;
  GStrv titles;
  GArray *kinds;   /* PsColumnKind */
  GRegex *number;  /* as people read it */
  guint n_fetched; /* rows */
  GAsyncQueue *slices;
};

/* Its groups are the sign, the whole part, the fraction and the percent sign. Times have a point
 * in every locale. */
static GRegex *
make_number_pattern (void)
{
  g_autofree char *thousand = ps_format_count (1000);
  g_autofree char *separator = g_regex_escape_string (thousand + 1, (int) strlen (thousand) - 4);
  g_autofree char *point = g_regex_escape_string (localeconv ()->decimal_point, -1);
  g_autofree char *pattern = g_strdup_printf (
      "^([-+−]?)([0-9]{1,3}(?:%s[0-9]{3})+|[0-9]+)(?:(?:%s|\\.)([0-9]+))?\\s?(%%?)$", separator,
      point);

  return g_regex_new (pattern, G_REGEX_OPTIMIZE, 0, NULL);
}

PsTableExport *
ps_table_export_new (PsTableView *table)
{
  PsTableExport *self = g_new0 (PsTableExport, 1);

  g_set_weak_pointer (&self->table, table);
  self->version = ps_table_view_get_version (table);
  self->n_rows = ps_table_view_get_n_rows (table);
  self->titles = ps_table_view_dup_titles (table);
  self->kinds = ps_table_view_dup_kinds (table);
  self->number = make_number_pattern ();
  self->slices = g_async_queue_new ();
  return self;
}

void
ps_table_export_free (PsTableExport *self)
{
  g_clear_weak_pointer (&self->table);
  g_strfreev (self->titles);
  g_array_unref (self->kinds);
  g_clear_pointer (&self->number, g_regex_unref);
  g_async_queue_unref (self->slices);
  g_free (self);
}

static gboolean
is_unchanged (PsTableExport *self)
{
  g_auto (GStrv) titles = NULL;

  if (self->table == NULL || gtk_widget_get_root (GTK_WIDGET (self->table)) == NULL)
    return FALSE;

  titles = ps_table_view_dup_titles (self->table);
  return ps_table_view_get_version (self->table) == self->version &&
         g_strv_equal ((const char *const *) titles, (const char *const *) self->titles);
}

/* Answers with the cells of some rows, or of none when the table has changed. */
static gboolean
fetch_slice (gpointer data)
{
  PsTableExport *self = data;
  gint64 deadline = g_get_monotonic_time () + SLICE_MICROSECONDS;
  GArray *cells = g_array_new (FALSE, FALSE, sizeof (PsCell));

  g_array_set_clear_func (cells, (GDestroyNotify) ps_cell_clear);

  if (is_unchanged (self))
    do
      ps_table_view_append_cells (self->table, self->n_fetched++, cells);
    while (self->n_fetched < self->n_rows && g_get_monotonic_time () < deadline);

  g_async_queue_push (self->slices, cells);
  return G_SOURCE_REMOVE;
}

static void
append_digits (GString *out, const char *text, GMatchInfo *match, int group, const char *before)
{
  int start, end;

  if (!g_match_info_fetch_pos (match, group, &start, &end) || start == end)
    return;

  g_string_append (out, before);
  for (int i = start; i < end; i++)
    if (g_ascii_isdigit (text[i]))
      g_string_append_c (out, text[i]);
}

/* "−1.234,5 %" becomes "-1234.5%". */
static void
write_number (PsTableExport *self, PsCsv *csv, const char *text)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GString) plain = NULL;

  if (self->number == NULL || !g_regex_match (self->number, text, 0, &match))
    {
      ps_csv_text (csv, g_str_equal (text, PS_ABSENT) ? NULL : text);
      return;
    }

  plain = g_string_new (NULL);
  append_digits (plain, text, match, 2, g_ascii_isdigit (*text) || *text == '+' ? "" : "-");
  append_digits (plain, text, match, 3, ".");
  if (g_str_has_suffix (text, "%"))
    g_string_append_c (plain, '%');
  ps_csv_literal (csv, plain->str);
}

static void
write_row (PsTableExport *self, PsCsv *csv, const PsCell *cells)
{
  for (guint i = 0; i < self->kinds->len; i++)
    {
      PsColumnKind kind = g_array_index (self->kinds, PsColumnKind, i);
      g_autofree char *text = ps_cell_to_text (&cells[i]);

      if (kind == PS_COLUMN_TREE)
        ps_csv_uint (csv, cells[i].depth + 1);

      if (cells[i].exact != NULL)
        ps_csv_literal (csv, cells[i].exact);
      else if (kind == PS_COLUMN_NUMBER || kind == PS_COLUMN_COST)
        write_number (self, csv, text);
      else
        ps_csv_text (csv, text);
    }

  ps_csv_end_row (csv);
}

/* @first is the first row, or NULL. */
static void
write_titles (PsTableExport *self, PsCsv *csv, const PsCell *first)
{
  for (guint i = 0; i < self->kinds->len; i++)
    {
      g_autofree char *title = first != NULL && first[i].unit != NULL
                                   ? g_strdup_printf ("%s (%s)", self->titles[i], first[i].unit)
                                   : g_strdup (self->titles[i]);

      if (g_array_index (self->kinds, PsColumnKind, i) == PS_COLUMN_TREE)
        ps_csv_text (csv, _ ("Depth"));
      ps_csv_text (csv, title);
    }

  ps_csv_end_row (csv);
}

gboolean
ps_table_export_write (FILE *out, PsTableExport *self, const PsProgress *progress, GError **error)
{
  PsCsv csv = { out };

  if (self->n_rows == 0)
    write_titles (self, &csv, NULL);

  for (guint row = 0; row < self->n_rows && !ferror (out);)
    {
      g_autoptr (GArray) cells = NULL;

      ps_progress_report (progress, NULL, (double) row / self->n_rows);
      g_idle_add (fetch_slice, self);
      cells = g_async_queue_pop (self->slices);
      if (ps_progress_cancelled (progress, error))
        return FALSE;

      if (cells->len == 0)
        {
          g_set_error_literal (
              error, PS_ERROR, PS_ERROR_CHANGED,
              _ ("The table changed while it was being written. Export it again."));
          return FALSE;
        }

      if (row == 0)
        write_titles (self, &csv, &g_array_index (cells, PsCell, 0));
      for (guint i = 0; i < cells->len; i += self->kinds->len, row++)
        write_row (self, &csv, &g_array_index (cells, PsCell, i));
    }

  return TRUE;
}
