#include "ps-table-view-private.h"

#include "ps-properties.h"

/* GTK makes widgets for up to about LIVE_ROWS rows at once, which takes several frames. A table
 * that grows gets them a few at a time. */
#define LIVE_ROWS 220
#define FIRST_ROWS 36

G_DEFINE_FINAL_TYPE (PsTableView, ps_table_view, GTK_TYPE_WIDGET)

static void
on_selected (PsTableView *self)
{
  guint row = ps_table_view_get_selected (self);

  if (self->quiet == 0 && row != GTK_INVALID_LIST_POSITION)
    g_signal_emit_by_name (self, "row-selected", row);
}

static void
on_activate (PsTableView *self, guint row)
{
  g_signal_emit_by_name (self, "row-activated", row);
}

guint
ps_table_view_count_shown (PsTableView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->shown));
}

void
ps_table_view_show_rows (PsTableView *self, guint n)
{
  guint all = ps_table_view_get_n_rows (self);

  self->quiet++;
  gtk_slice_list_model_set_size (self->shown, n >= LIVE_ROWS ? all : MIN (n, all));
  self->quiet--;
}

static gboolean
grow (gpointer data)
{
  PsTableView *self = data;

  ps_table_view_show_rows (self, ps_table_view_count_shown (self) + ROWS_PER_STEP);
  if (ps_table_view_count_shown (self) < ps_table_view_get_n_rows (self))
    return G_SOURCE_CONTINUE;

  self->grow_source = 0;
  return G_SOURCE_REMOVE;
}

gboolean
ps_table_view_shed_rows (PsTableView *self)
{
  guint n = MIN (ps_table_view_count_shown (self), LIVE_ROWS);

  g_clear_handle_id (&self->grow_source, g_source_remove);
  ps_table_view_show_rows (self, n - MIN (n, 2 * ROWS_PER_STEP));
  return n > 0;
}

static void
ps_table_view_measure (GtkWidget *widget,
                       GtkOrientation orientation,
                       int for_size,
                       int *minimum,
                       int *natural,
                       int *minimum_baseline,
                       int *natural_baseline)
{
  gtk_widget_measure (PS_TABLE_VIEW (widget)->scroller, orientation, for_size, minimum, natural,
                      NULL, NULL);
}

static void
ps_table_view_dispose (GObject *object)
{
  PsTableView *self = PS_TABLE_VIEW (object);

  self->quiet++;
  g_clear_handle_id (&self->grow_source, g_source_remove);
  g_clear_handle_id (&self->settle_source, g_source_remove);
  g_clear_pointer (&self->copier, ps_worker_free);
  g_clear_pointer (&self->scroller, gtk_widget_unparent);

  G_OBJECT_CLASS (ps_table_view_parent_class)->dispose (object);
}

static void
ps_table_view_finalize (GObject *object)
{
  PsTableView *self = PS_TABLE_VIEW (object);

  g_clear_object (&self->selection);
  g_clear_object (&self->menu);
  g_free (self->label);
  g_ptr_array_unref (self->columns);
  g_hash_table_unref (self->cells);

  G_OBJECT_CLASS (ps_table_view_parent_class)->finalize (object);
}

static const char *
get_label (PsTableView *self)
{
  return self->label;
}

static void
set_label (PsTableView *self, const char *label)
{
  g_free (self->label);
  self->label = g_strdup (label);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

static void
ps_table_view_class_init (PsTableViewClass *klass)
{
  static const char *const row_signals[] = { "row-selected", "row-activated", "row-toggled" };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = ps_table_view_dispose;
  object_class->finalize = ps_table_view_finalize;
  PS_INSTALL_PROPERTIES (
      klass, { "table", PS_TYPE_TABLE, ps_table_view_get_table, ps_table_view_set_table },
      { "label", G_TYPE_STRING, get_label, set_label });
  widget_class->measure = ps_table_view_measure;
  widget_class->size_allocate = ps_table_view_size_allocate;
  widget_class->focus = ps_table_view_focus;
  widget_class->grab_focus = ps_table_view_grab_focus;

  for (guint i = 0; i < G_N_ELEMENTS (row_signals); i++)
    g_signal_new (row_signals[i], PS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                  G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new ("sort-changed", PS_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "tableview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
ps_table_view_init (PsTableView *self)
{
  self->columns = g_ptr_array_new_with_free_func (g_free);
  self->cells = g_hash_table_new_full (NULL, NULL, g_object_unref, NULL);
  self->sort_column = PS_NONE;
  self->wanted_row = GTK_INVALID_LIST_POSITION;

  self->model = ps_table_model_new ();
  self->shown = gtk_slice_list_model_new (G_LIST_MODEL (self->model), 0, 0);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->shown));
  gtk_single_selection_set_autoselect (self->selection, FALSE);

  self->view =
      g_object_new (GTK_TYPE_COLUMN_VIEW, "model", self->selection, "reorderable", FALSE, NULL);
  self->scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL);
  gtk_widget_set_parent (self->scroller, GTK_WIDGET (self));

  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (
      gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller)), "value-changed",
      G_CALLBACK (ps_table_view_place_cells), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed",
                           G_CALLBACK (ps_table_view_on_sorter_changed), self, 0);
  ps_table_view_add_input (self);
}

GtkWidget *
ps_table_view_new (void)
{
  return g_object_new (PS_TYPE_TABLE_VIEW, NULL);
}

void
ps_table_view_show_all_rows (PsTableView *self)
{
  gtk_scrolled_window_set_policy (GTK_SCROLLED_WINDOW (self->scroller), GTK_POLICY_EXTERNAL,
                                  GTK_POLICY_NEVER);
}

void
ps_table_view_refresh (PsTableView *self)
{
  GHashTableIter iter;
  PsTableCell *cell;

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    ps_table_cell_refresh (cell);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

guint
ps_table_view_get_selected (PsTableView *self)
{
  return gtk_single_selection_get_selected (self->selection);
}

PsTable *
ps_table_view_get_table (PsTableView *self)
{
  return ps_table_model_get_table (self->model);
}

void
ps_table_view_set_table (PsTableView *self, PsTable *table)
{
  /* A template's bindings may outlast the widgets. */
  if (self->scroller == NULL)
    return;

  ps_table_view_select (self, GTK_INVALID_LIST_POSITION);
  self->quiet++;
  ps_table_model_set_table (self->model, table);
  self->quiet--;
  if (table != NULL)
    ps_table_view_take_columns (self, table);

  ps_table_view_refresh (self);
  ps_table_view_show_rows (self, MAX (ps_table_view_count_shown (self), FIRST_ROWS));
  if (ps_table_view_count_shown (self) < ps_table_view_get_n_rows (self) && self->grow_source == 0)
    self->grow_source = g_idle_add (grow, self);
  g_object_notify (G_OBJECT (self), "table");
}

guint
ps_table_view_get_n_rows (PsTableView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->model));
}
