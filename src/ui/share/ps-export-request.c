#include "config.h"

#include "ps-export-request.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-flame.h"
#include "ps-file-job.h"
#include "ps-flame-view.h"
#include "ps-heat-view.h"
#include "ps-table-writer.h"
#include "ps-time-focus.h"

/* What the user chose. */
typedef struct
{
  PsExportOptions options;
  gboolean of_table;
  PsTableView *table; /* weak */
} Wish;

/* What another thread writes. */
typedef struct
{
  PsExportOptions options;
  PsSelection *selection;
  PsFlameLayout *layout;
  PsTable *table;
} Snapshot;

static void
wish_free (gpointer data)
{
  g_clear_weak_pointer (&((Wish *) data)->table);
  g_free (data);
}

static void
snapshot_free (gpointer data)
{
  Snapshot *self = data;

  ps_clear_later (&self->selection, ps_selection_unref);
  ps_clear_later (&self->layout, ps_flame_layout_unref);
  ps_clear_later (&self->table, ps_table_unref);
  g_free (self);
}

PsTableView *
ps_export_find_table (PsWindow *window)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (window));
  GtkWidget *table = focus != NULL ? gtk_widget_get_ancestor (focus, PS_TYPE_TABLE_VIEW) : NULL;
  PsPage *page = ps_window_get_visible_page (window);

  if (table == NULL && page != NULL)
    table = GTK_WIDGET (ps_page_get_table (page));
  return table != NULL && gtk_widget_get_mapped (table) ? PS_TABLE_VIEW (table) : NULL;
}

PsExportView
ps_export_find_view (PsWindow *window)
{
  const char *page = ps_window_get_visible_page_name (window);

  if (g_str_equal (page, "stack-chart"))
    return PS_VIEW_STACK_CHART;
  return g_str_equal (page, "heat-map") ? PS_VIEW_HEAT_MAP : PS_VIEW_FLAME_GRAPH;
}

/* A page's command line says how it arranges its tree or its branches. */
static void
take_arrangement (PsExportOptions *options, PsPage *page)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  if (PS_PAGE_GET_CLASS (page)->add_command != NULL)
    PS_PAGE_GET_CLASS (page)->add_command (page, words);

  for (guint i = 0; i < words->len; i++)
    if (g_str_equal (words->pdata[i], "--bottom-up"))
      options->direction = PS_TREE_BOTTOM_UP;
    else if (g_str_equal (words->pdata[i], "--group-by=process"))
      options->grouping = PS_TREE_BY_PROCESS;
    else if (g_str_equal (words->pdata[i], "--group-by=thread"))
      options->grouping = PS_TREE_BY_THREAD;
    else if (g_str_equal (words->pdata[i], "--group-by=comm"))
      options->grouping = PS_TREE_BY_COMM;
    else if (g_str_equal (words->pdata[i], "--group-by=function"))
      options->branch_grouping = PS_BRANCHES_BY_FUNCTION;
    else if (g_str_equal (words->pdata[i], "--blocks"))
      options->branch_grouping = PS_BRANCHES_BLOCKS;
    else if (g_str_equal (words->pdata[i], "--no-waits"))
      options->no_waits = TRUE;
}

static void
take_flame_graph (Snapshot *self, PsFlameView *view)
{
  PsFlameLayout *layout = ps_flame_view_get_layout (view);

  self->options.order = ps_flame_view_get_order (view);

  /* A graph that lags behind the selection would get the wrong heading. */
  if (layout != NULL && (ps_flame_source_get_diff (layout->source, NULL) != NULL ||
                         layout->boxes[0].frame.value ==
                             ps_selection_value (self->selection, self->selection->matched)))
    self->options.shown = self->layout = ps_flame_layout_ref (layout);
}

static void
take_time_view (PsExportOptions *options, PsWindow *window, PsPage *page)
{
  PsTimeFocus *focus = ps_time_focus_get (ps_window_get_session (window));
  guint64 left = ps_time_focus_get_origin (focus) + (guint64) ps_time_focus_get_left (focus);
  PsHeatView *view = ps_widget_find_shown (GTK_WIDGET (page), PS_TYPE_HEAT_VIEW);
  const PsHeatMap *map = view != NULL ? ps_heat_view_get_map (view) : NULL;

  options->view = ps_export_find_view (window);
  if (options->view == PS_VIEW_STACK_CHART && ps_time_focus_is_zoomed (focus))
    options->shown_time = (PsTimeRange){ left, left + (guint64) ps_time_focus_get_span (focus) };

  if (map != NULL)
    {
      options->period = map->period;
      options->function = map->function;
      options->has_function = map->function != PS_NONE;
    }
}

static gboolean
write_snapshot (FILE *out, gpointer data, const PsProgress *progress, GError **error)
{
  Snapshot *self = data;

  if (self->table != NULL)
    return ps_table_write_csv (self->table, PS_CSV_TITLES, out, progress, error);
  return ps_export_write (out, self->selection, &self->options, progress, error);
}

static void
on_file_chosen (GtkWidget *widget, GFile *file, gpointer data)
{
  const Wish *wish = data;
  PsWindow *window = PS_WINDOW (widget);
  PsPage *page = ps_window_get_visible_page (window);
  PsFlameView *view =
      page != NULL ? ps_widget_find_shown (GTK_WIDGET (page), PS_TYPE_FLAME_VIEW) : NULL;
  g_autofree char *name = ps_file_dup_shown_name (file);
  /* Translators: %s is the name of a file */
  g_autofree char *done = g_strdup_printf (_ ("Exported “%s”"), name);
  Snapshot *snapshot;

  if (wish->of_table && (wish->table == NULL || ps_table_view_get_table (wish->table) == NULL))
    {
      ps_alert (widget, _ ("Could Not Export"), _ ("The table is no longer there."));
      return;
    }

  snapshot = g_new0 (Snapshot, 1);
  snapshot->selection =
      ps_selection_ref (ps_session_get_selection (ps_window_get_session (window)));
  snapshot->options = wish->options;
  snapshot->options.dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  if (page != NULL)
    take_arrangement (&snapshot->options, page);
  if (page != NULL &&
      (wish->options.format == PS_EXPORT_SVG || wish->options.format == PS_EXPORT_PNG))
    take_time_view (&snapshot->options, window, page);
  if (view != NULL)
    take_flame_graph (snapshot, view);
  if (wish->of_table)
    snapshot->table = ps_table_ref (ps_table_view_get_table (wish->table));

  ps_file_job_start (window, file, done, _ ("Could Not Export"), write_snapshot, snapshot,
                     snapshot_free);
}

void
ps_export_request (PsWindow *window, const PsExportOptions *options, PsTableView *table)
{
  Wish *wish = g_new0 (Wish, 1);

  wish->options = *options;
  wish->of_table = table != NULL;
  g_set_weak_pointer (&wish->table, table);
  ps_file_job_choose (window, _ ("Export To"), ps_export_format_get_suffix (options->format),
                      on_file_chosen, wish, wish_free);
}
