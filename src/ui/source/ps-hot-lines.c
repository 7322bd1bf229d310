#include "config.h"

#include "ps-hot-lines.h"

#include <glib/gi18n.h>

#include "ps-annotation-writer.h"
#include "ps-breakdown.h"
#include "ps-cost-columns.h"

#define MAX_LINES 100

enum
{
  COLUMN_SELF,
  COLUMN_LINE,
  COLUMN_FUNCTION,
};

typedef struct
{
  PsSelection *selection;
  GArray *rows; /* PsBreakdownRow */
} Lines;

struct _PsHotLines
{
  PsPage parent_instance;

  PsTableView *table;
  Lines *lines;
};

G_DEFINE_FINAL_TYPE (PsHotLines, ps_hot_lines, PS_TYPE_PAGE)

static void
lines_free (gpointer data)
{
  Lines *lines = data;

  ps_selection_unref (lines->selection);
  g_array_unref (lines->rows);
  g_free (lines);
}

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) all = ps_breakdown (selection, PS_KEY_SRCLINE | PS_KEY_SYMBOL);
  Lines lines = { ps_selection_ref (selection),
                  g_array_new (FALSE, FALSE, sizeof (PsBreakdownRow)) };

  for (guint i = 0; i < all->len && lines.rows->len < MAX_LINES; i++)
    {
      const PsBreakdownRow *row = &g_array_index (all, PsBreakdownRow, i);

      if (row->self.samples > 0 && row->file != PS_NONE && row->line > 0)
        g_array_append_vals (lines.rows, row, 1);
    }

  return g_memdup2 (&lines, sizeof lines);
}

static void
apply (gpointer owner, gpointer result, const GError *error)
{
  PsHotLines *self = owner;

  ps_clear_later (&self->lines, lines_free);
  self->lines = result;
  ps_table_view_set_n_rows (self->table, self->lines->rows->len);
  ps_table_view_scroll_to (self->table, 0);

  if (self->lines->rows->len > 0)
    {
      ps_page_show_content (PS_PAGE (self));
      gtk_widget_grab_focus (GTK_WIDGET (self->table));
    }
  else
    ps_page_show_empty (PS_PAGE (self), NULL, _ ("No Source Lines"),
                        _ ("The sampled code has no debug information. Build it with “-g”."));
}

static void
fill_cell (gpointer item, guint index, guint column, PsCell *cell, gpointer data)
{
  const Lines *lines = PS_HOT_LINES (data)->lines;
  const PsBreakdownRow *row;
  const PsProfile *profile;

  if (lines == NULL || index >= lines->rows->len)
    return;

  row = &g_array_index (lines->rows, PsBreakdownRow, index);
  profile = lines->selection->profile;
  if (column == COLUMN_SELF)
    ps_cell_set_cost (cell, lines->selection, row->self);
  else if (column == COLUMN_LINE)
    cell->text = ps_format_source_line ((PsSourceLine){ profile->files[row->file], row->line });
  else
    ps_cell_set_function (cell, profile, row->function, row->inlined);
}

static void
on_row_selected (PsHotLines *self, guint index)
{
  const PsBreakdownRow *row = &g_array_index (self->lines->rows, PsBreakdownRow, index);

  g_signal_emit_by_name (self, "line-chosen", row->function, row->file, row->line);
}

static void
on_row_activated (PsHotLines *self, guint index)
{
  on_row_selected (self, index);
  g_signal_emit_by_name (self, "done");
}

static void
ps_hot_lines_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, NULL, lines_free };

  if (changes & PS_CHANGE_SELECTION)
    ps_page_compute (page, &job, NULL);
}

static void
ps_hot_lines_reset (PsPage *page)
{
  PsHotLines *self = PS_HOT_LINES (page);

  ps_table_view_set_n_rows (self->table, 0);
  ps_clear_later (&self->lines, lines_free);
}

static void
ps_hot_lines_finalize (GObject *object)
{
  ps_clear_later (&PS_HOT_LINES (object)->lines, lines_free);

  G_OBJECT_CLASS (ps_hot_lines_parent_class)->finalize (object);
}

static void
ps_hot_lines_class_init (PsHotLinesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_hot_lines_finalize;
  PS_PAGE_CLASS (klass)->reset = ps_hot_lines_reset;
  PS_PAGE_CLASS (klass)->update = ps_hot_lines_update;

  g_signal_new ("line-chosen", PS_TYPE_HOT_LINES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT);
  g_signal_new ("done", PS_TYPE_HOT_LINES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_hot_lines_init (PsHotLines *self)
{
  self->table = PS_TABLE_VIEW (ps_table_view_new ());
  ps_table_view_setup (self->table, _ ("Hot Lines"), fill_cell, self);
  ps_table_view_add_column (self->table, COLUMN_SELF, _ ("Self"), PS_COLUMN_COST, 8, 0);
  ps_table_view_add_column (self->table, COLUMN_LINE, _ ("Line"), PS_COLUMN_TEXT, 22, 0);
  ps_table_view_add_column (self->table, COLUMN_FUNCTION, _ ("Function"), PS_COLUMN_FUNCTION, 18,
                            PS_COLUMN_EXPANDS);
  g_signal_connect_swapped (self->table, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_activated), self);

  gtk_widget_set_size_request (GTK_WIDGET (self), 520, 320);
  ps_page_set_child (PS_PAGE (self), GTK_WIDGET (self->table));
}
