#include "config.h"

#include "ps-hot-lines.h"

#include <glib/gi18n.h>

#include "ps-function-list.h"

struct _PsHotLines
{
  PsPage parent_instance;
};

G_DEFINE_FINAL_TYPE (PsHotLines, ps_hot_lines, PS_TYPE_PAGE)

static gpointer
run (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_function_list_new_hot_lines (selection);
}

static void
apply (gpointer page, gpointer list, const GError *error)
{
  PsTableView *table = ps_page_get_table (page);

  ps_page_apply_result (page, list, error);
  ps_table_view_set_table (table, ps_function_list_get_table (list));
  ps_table_view_scroll_to (table, 0);

  if (ps_table_view_get_n_rows (table) > 0)
    {
      ps_page_show_content (page);
      gtk_widget_grab_focus (GTK_WIDGET (table));
    }
  else
    ps_page_show_empty (page, NULL, _ ("No Source Lines"),
                        _ ("The sampled code has no debug information. Build it with “-g”."));
}

static void
on_row_selected (PsHotLines *self, guint row)
{
  PsFunctionList *list = ps_page_get_result (PS_PAGE (self));
  guint32 line;
  const char *file = ps_function_list_get_line (list, row, &line);

  g_signal_emit_by_name (self, "line-chosen", ps_function_list_get_function (list, row), file,
                         line);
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
  static const PsJob job = { run, apply, NULL, g_object_unref };

  if (changes & PS_CHANGE_SELECTION)
    ps_page_compute (page, &job, NULL);
}

static void
ps_hot_lines_class_init (PsHotLinesClass *klass)
{
  PS_PAGE_CLASS (klass)->update = ps_hot_lines_update;

  g_signal_new ("line-chosen", PS_TYPE_HOT_LINES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_STRING, G_TYPE_UINT);
  g_signal_new ("done", PS_TYPE_HOT_LINES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
ps_hot_lines_init (PsHotLines *self)
{
  GtkWidget *table = g_object_new (PS_TYPE_TABLE_VIEW, "label", _ ("Hot Lines"), NULL);

  g_signal_connect_swapped (table, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (table, "row-activated", G_CALLBACK (on_row_activated), self);

  ps_page_set_child (PS_PAGE (self), table);
  ps_page_set_table (PS_PAGE (self), PS_TABLE_VIEW (table));
}
