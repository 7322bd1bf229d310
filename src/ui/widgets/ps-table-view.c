#include "ps-table-view-private.h"

#include "ps-worker.h"

/* GTK makes widgets for up to about LIVE_ROWS rows at once, which takes several frames. A table
 * that grows gets them a few at a time. */
#define LIVE_ROWS 220
#define FIRST_ROWS 36
#define ROWS_PER_STEP 12

G_DEFINE_FINAL_TYPE (PsTableView, ps_table_view, GTK_TYPE_WIDGET)

void
ps_table_view_fill (PsTableView *self, guint row, guint column, PsCell *cell)
{
  g_autoptr (GObject) item = NULL;

  if (row >= self->n_rows || self->cell_func == NULL)
    return;
  if (self->model != NULL && (item = g_list_model_get_item (self->model, row)) == NULL)
    return;
  self->cell_func (item, row, column, cell, self->data);
}

PsTableCell *
ps_table_view_find_cell (PsTableView *self, guint row)
{
  GHashTableIter iter;
  PsTableCell *cell;

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    if (cell->row == row && gtk_widget_get_parent (GTK_WIDGET (cell)) != NULL)
      return cell;
  return NULL;
}

static guint
n_view_rows (PsTableView *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->rows));
}

static gboolean
is_in_sight (PsTableView *self, guint row)
{
  return row >= self->first_in_sight && row <= self->last_in_sight;
}

/* Tells the cells which of them can be seen, and how far to indent. A deep tree first moves to the
 * side as a whole and then takes smaller steps, so that the names in sight keep their room. */
static void
place_cells (PsTableView *self)
{
  GtkAdjustment *scroll =
      gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller));
  double upper = gtk_adjustment_get_upper (scroll), page = gtk_adjustment_get_page_size (scroll);
  double value = gtk_adjustment_get_value (scroll), step = PS_CELL_INDENT, room = 0;
  guint n = n_view_rows (self), shallowest = G_MAXUINT, deepest = 0, shift = 0;
  GHashTableIter iter;
  PsTableCell *cell;

  /* Rows are all of one height, and no less than 16 pixels. */
  self->first_in_sight = upper > page ? MAX (value / upper * n - 2, 0) : 0;
  self->last_in_sight = self->first_in_sight + MAX (page, 480) / 16;
  if (upper > page)
    self->last_in_sight = MIN (self->last_in_sight, (value + page) / upper * n + 2);

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    if (cell->kind == PS_COLUMN_TREE && is_in_sight (self, cell->row) && cell->content.text != NULL)
      {
        shallowest = MIN (shallowest, cell->content.depth);
        deepest = MAX (deepest, cell->content.depth);
        room = MAX (room, gtk_widget_get_width (GTK_WIDGET (cell)) * 0.45);
      }

  room = MAX (room, 100);
  if (deepest * step > room)
    {
      shift = MIN (shallowest, deepest - (guint) (room / step));
      step = MIN (step, room / (deepest - shift));
    }

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    ps_table_cell_place (cell, is_in_sight (self, cell->row),
                         (MAX (cell->content.depth, shift) - shift) * step);
}

static void
fill_cell (PsTableView *self, PsTableCell *cell)
{
  PsCell content = { 0 };

  ps_table_view_fill (self, cell->row, cell->column, &content);
  ps_table_cell_take (cell, &content);
}

static void
on_setup (GtkListItemFactory *factory, GtkListItem *item, PsTableColumn *column)
{
  gtk_list_item_set_child (item, GTK_WIDGET (ps_table_cell_new (column->id, column->kind)));
}

static void
on_bind (GtkListItemFactory *factory, GtkListItem *item, PsTableView *self)
{
  PsTableCell *cell = PS_TABLE_CELL (gtk_list_item_get_child (item));

  cell->row = gtk_list_item_get_position (item);
  cell->in_sight = FALSE;
  g_hash_table_add (self->cells, g_object_ref (cell));
  fill_cell (self, cell);
  ps_table_cell_place (cell, is_in_sight (self, cell->row), cell->content.depth * PS_CELL_INDENT);
}

static void
on_unbind (GtkListItemFactory *factory, GtkListItem *item, PsTableView *self)
{
  g_hash_table_remove (self->cells, gtk_list_item_get_child (item));
}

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

static PsTableColumn *
find_column (PsTableView *self, guint id)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (((PsTableColumn *) self->columns->pdata[i])->id == id)
      return self->columns->pdata[i];
  return NULL;
}

static gboolean
is_offered (const PsTableColumn *column)
{
  return column->optional || gtk_column_view_column_get_visible (column->view_column);
}

static int
width_of (const PsTableColumn *column)
{
  return MAX (gtk_column_view_column_get_fixed_width (column->view_column), column->hidden_width);
}

/* GTK 4.8 leaves room for the fixed width of a hidden column. */
static void
on_column_visible (GtkColumnViewColumn *view_column, GParamSpec *pspec, PsTableColumn *column)
{
  gboolean visible = gtk_column_view_column_get_visible (view_column);
  int width = width_of (column);

  column->hidden_width = visible ? 0 : width;
  gtk_column_view_column_set_fixed_width (view_column, visible ? width : 0);
  if (!column->optional)
    column->table->fitted_width = 0;
}

static gboolean
is_numeric (PsColumnKind kind)
{
  return kind == PS_COLUMN_NUMBER || kind == PS_COLUMN_COST;
}

/* GTK 4.8 cannot be asked for the sorted column, so each column's sorter says who it is. */
static int
note_compared (gconstpointer a, gconstpointer b, gpointer data)
{
  PsTableColumn *column = data;

  column->table->compared_column = column->id;
  return -1;
}

static void
on_sorter_changed (GtkSorter *sorter, GtkSorterChange change, PsTableView *self)
{
  gboolean descending;

  if (self->quiet > 0)
    return;

  self->compared_column = PS_NONE;
  descending = gtk_sorter_compare (sorter, self, self->rows) > 0;
  if (self->compared_column == PS_NONE)
    return;

  if (self->compared_column != self->sort_column)
    descending = is_numeric (find_column (self, self->compared_column)->kind);
  ps_table_view_set_sort (self, self->compared_column, descending);
  g_signal_emit_by_name (self, "sort-changed");
}

static void
show_rows (PsTableView *self, guint n)
{
  self->quiet++;
  ps_row_list_set_length (self->rows, n >= LIVE_ROWS ? self->n_rows : MIN (n, self->n_rows));
  self->quiet--;
}

static gboolean
grow (gpointer data)
{
  PsTableView *self = data;

  show_rows (self, n_view_rows (self) + ROWS_PER_STEP);
  if (n_view_rows (self) < self->n_rows)
    return G_SOURCE_CONTINUE;

  self->grow_source = 0;
  return G_SOURCE_REMOVE;
}

gboolean
ps_table_view_shed_rows (PsTableView *self)
{
  guint n = MIN (n_view_rows (self), LIVE_ROWS);

  g_clear_handle_id (&self->grow_source, g_source_remove);
  show_rows (self, n - MIN (n, 2 * ROWS_PER_STEP));
  return n > 0;
}

static void
change_rows (PsTableView *self, guint n_rows)
{
  self->n_rows = n_rows;
  self->version++;
  ps_table_view_select (self, GTK_INVALID_LIST_POSITION);
  ps_table_view_refresh (self);
  show_rows (self, MAX (n_view_rows (self), FIRST_ROWS));
  if (n_view_rows (self) < n_rows && self->grow_source == 0)
    self->grow_source = g_idle_add (grow, self);
}

static void
on_items_changed (PsTableView *self)
{
  change_rows (self, g_list_model_get_n_items (self->model));
}

static void
replace_model (PsTableView *self, GListModel *model)
{
  if (self->model != NULL)
    g_signal_handlers_disconnect_by_func (self->model, on_items_changed, self);
  g_set_object (&self->model, model);
  if (model != NULL)
    g_signal_connect_swapped (model, "items-changed", G_CALLBACK (on_items_changed), self);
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

static gboolean
has_focus (PsTableView *self)
{
  GtkRoot *root = gtk_widget_get_root (self->scroller);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  return focus == self->scroller ||
         (focus != NULL && gtk_widget_is_ancestor (focus, self->scroller));
}

static gboolean
focus_row (PsTableView *self, guint row)
{
  PsTableCell *cell = ps_table_view_find_cell (self, row);

  return cell != NULL &&
         gtk_widget_grab_focus (gtk_widget_get_parent (gtk_widget_get_parent (GTK_WIDGET (cell))));
}

static void
fit_columns (PsTableView *self)
{
  int missing = -gtk_widget_get_width (GTK_WIDGET (self));

  self->fitted_width = -missing;
  for (guint i = 0; i < self->columns->len; i++)
    if (is_offered (self->columns->pdata[i]))
      missing += width_of (self->columns->pdata[i]);

  for (guint i = 0, n = self->columns->len; i < 2 * n; i++)
    {
      const PsTableColumn *column = self->columns->pdata[i % n];

      if (column->optional && column->goes_last == (i >= n))
        {
          gtk_column_view_column_set_visible (column->view_column, missing <= 0);
          missing -= width_of (column);
        }
    }
}

/* A row next to those in sight comes just in; one from afar comes to the middle. */
static void
scroll_to_wanted (PsTableView *self)
{
  GtkAdjustment *scroll =
      gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller));
  double value = gtk_adjustment_get_value (scroll), page = gtk_adjustment_get_page_size (scroll);
  double height = gtk_adjustment_get_upper (scroll) / n_view_rows (self);
  double top = self->wanted_row * height;

  if (top < value - 2 * height || top > value + page + height)
    gtk_adjustment_set_value (scroll, top - (page - height) / 2);
  else if (top < value || top + height > value + page)
    gtk_adjustment_clamp_page (scroll, top, top + height);

  if (has_focus (self))
    focus_row (self, self->wanted_row);
}

static GtkAdjustment *
get_sideways_scroll (PsTableView *self)
{
  return gtk_scrolled_window_get_hadjustment (GTK_SCROLLED_WINDOW (self->scroller));
}

/* GTK scrolls from the left even when the first column is on the right. */
static double
get_mirrored_overflow (PsTableView *self)
{
  GtkAdjustment *scroll = get_sideways_scroll (self);

  if (gtk_widget_get_direction (GTK_WIDGET (self)) != GTK_TEXT_DIR_RTL)
    return 0;
  return gtk_adjustment_get_upper (scroll) - gtk_adjustment_get_page_size (scroll);
}

static void
keep_first_column_in_sight (PsTableView *self)
{
  GtkAdjustment *scroll = get_sideways_scroll (self);
  double overflow = get_mirrored_overflow (self);

  if (overflow > self->overflow)
    gtk_adjustment_set_value (scroll,
                              gtk_adjustment_get_value (scroll) + overflow - self->overflow);
  self->overflow = overflow;
}

/* What follows from an allocation, but must not be changed during one. */
static gboolean
settle (gpointer data)
{
  PsTableView *self = data;

  self->settle_source = 0;
  keep_first_column_in_sight (self);
  if (self->fitted_width != gtk_widget_get_width (data) && gtk_widget_get_width (data) > 0)
    fit_columns (self);
  if (self->wanted_row < n_view_rows (self))
    scroll_to_wanted (self);
  self->wanted_row = GTK_INVALID_LIST_POSITION;
  return G_SOURCE_REMOVE;
}

static void
ps_table_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PsTableView *self = PS_TABLE_VIEW (widget);

  gtk_widget_allocate (self->scroller, width, height, baseline, NULL);
  place_cells (self);
  if (self->settle_source == 0 &&
      (width != self->fitted_width || get_mirrored_overflow (self) != self->overflow ||
       self->wanted_row != GTK_INVALID_LIST_POSITION))
    self->settle_source = g_idle_add_full (G_PRIORITY_HIGH, settle, self, NULL);
}

/* Tab goes into the table and out again, rather than through millions of rows. */
static gboolean
ps_table_view_focus (GtkWidget *widget, GtkDirectionType direction)
{
  PsTableView *self = PS_TABLE_VIEW (widget);

  if (!has_focus (self))
    return gtk_widget_grab_focus (widget);
  return direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD &&
         gtk_widget_child_focus (self->scroller, direction);
}

static gboolean
ps_table_view_grab_focus (GtkWidget *widget)
{
  PsTableView *self = PS_TABLE_VIEW (widget);

  /* An empty table takes the focus too, and hands it to a row when one is selected. */
  return focus_row (self, ps_table_view_get_selected (self)) ||
         focus_row (self, self->first_in_sight > 0 ? self->first_in_sight + 3 : 0) ||
         gtk_widget_grab_focus (self->scroller);
}

static void
ps_table_view_dispose (GObject *object)
{
  PsTableView *self = PS_TABLE_VIEW (object);

  self->quiet++;
  self->cell_func = NULL;
  g_clear_handle_id (&self->grow_source, g_source_remove);
  g_clear_handle_id (&self->settle_source, g_source_remove);
  replace_model (self, NULL);
  g_clear_pointer (&self->scroller, gtk_widget_unparent);

  G_OBJECT_CLASS (ps_table_view_parent_class)->dispose (object);
}

static void
ps_table_view_finalize (GObject *object)
{
  PsTableView *self = PS_TABLE_VIEW (object);

  g_clear_object (&self->selection);
  g_clear_object (&self->menu);
  ps_clear_later (&self->table, ps_table_unref);
  g_ptr_array_unref (self->columns);
  g_hash_table_unref (self->cells);

  G_OBJECT_CLASS (ps_table_view_parent_class)->finalize (object);
}

static void
ps_table_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == 1)
    ps_table_view_set_table (PS_TABLE_VIEW (object), g_value_get_boxed (value));
  else
    gtk_accessible_update_property (GTK_ACCESSIBLE (PS_TABLE_VIEW (object)->view),
                                    GTK_ACCESSIBLE_PROPERTY_LABEL, g_value_get_string (value), -1);
}

static void
ps_table_view_class_init (PsTableViewClass *klass)
{
  static const char *const row_signals[] = { "row-selected", "row-activated", "row-toggled" };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = ps_table_view_dispose;
  object_class->finalize = ps_table_view_finalize;
  object_class->set_property = ps_table_view_set_property;
  g_object_class_install_property (
      object_class, 1, g_param_spec_boxed ("table", NULL, NULL, PS_TYPE_TABLE, G_PARAM_WRITABLE));
  g_object_class_install_property (
      object_class, 2, g_param_spec_string ("label", NULL, NULL, NULL, G_PARAM_WRITABLE));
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

  self->rows = ps_row_list_new ();
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  gtk_single_selection_set_autoselect (self->selection, FALSE);

  self->view =
      g_object_new (GTK_TYPE_COLUMN_VIEW, "model", self->selection, "reorderable", FALSE, NULL);
  self->scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL);
  gtk_widget_set_parent (self->scroller, GTK_WIDGET (self));

  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (
      gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller)), "value-changed",
      G_CALLBACK (place_cells), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect_object (gtk_column_view_get_sorter (self->view), "changed",
                           G_CALLBACK (on_sorter_changed), self, 0);
  ps_table_view_add_input (self);
}

GtkWidget *
ps_table_view_new (void)
{
  return g_object_new (PS_TYPE_TABLE_VIEW, NULL);
}

void
ps_table_view_setup (PsTableView *self, const char *label, PsCellFunc func, gpointer data)
{
  self->cell_func = func;
  self->data = data;
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

void
ps_table_view_set_function_func (PsTableView *self, PsRowFunctionFunc func, GMenuModel *first)
{
  self->function_func = func;
  g_set_object (&self->menu, first);
}

/* A title over numbers belongs at their end. GTK has no setting for that. */
static void
align_last_title (PsTableView *self)
{
  GtkWidget *header = gtk_widget_get_first_child (GTK_WIDGET (self->view));
  GtkWidget *title = header != NULL ? gtk_widget_get_last_child (header) : NULL;
  GtkWidget *box = title != NULL ? gtk_widget_get_first_child (title) : NULL;

  if (GTK_IS_BOX (box))
    {
      gtk_widget_add_css_class (title, "numeric");
      gtk_widget_set_halign (box, GTK_ALIGN_END);
      gtk_box_reorder_child_after (GTK_BOX (box), gtk_widget_get_last_child (box), NULL);
    }
}

GtkColumnViewColumn *
ps_table_view_add_column (PsTableView *self,
                          guint id,
                          const char *title,
                          PsColumnKind kind,
                          guint width,
                          PsColumnFlags flags)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) view_column = gtk_column_view_column_new (title, factory);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0000000000");
  PsTableColumn *column = g_new (PsTableColumn, 1);
  int ten_digits, title_width;

  *column = (PsTableColumn){ self,
                             view_column,
                             id,
                             kind,
                             (flags & PS_COLUMN_OPTIONAL) != 0,
                             (flags & PS_COLUMN_GOES_LAST) != 0 };
  self->fitted_width = 0;
  g_ptr_array_add (self->columns, column);

  g_signal_connect (view_column, "notify::visible", G_CALLBACK (on_column_visible), column);
  g_signal_connect (factory, "setup", G_CALLBACK (on_setup), column);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, 0);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, 0);

  pango_layout_get_pixel_size (layout, &ten_digits, NULL);
  pango_layout_set_text (layout, title, -1);
  pango_layout_get_pixel_size (layout, &title_width, NULL);
  gtk_column_view_column_set_fixed_width (
      view_column, MAX ((int) width * ten_digits / 10, title_width + 8) + 2 * PS_CELL_PADDING);
  gtk_column_view_column_set_resizable (view_column, TRUE);
  gtk_column_view_column_set_expand (view_column, (flags & PS_COLUMN_EXPANDS) != 0);

  if (flags & PS_COLUMN_SORTS)
    {
      g_autoptr (GtkSorter) sorter =
          GTK_SORTER (gtk_custom_sorter_new (note_compared, column, NULL));

      gtk_column_view_column_set_sorter (view_column, sorter);
    }

  gtk_column_view_append_column (self->view, view_column);
  if (is_numeric (kind))
    align_last_title (self);
  return view_column;
}

GtkColumnViewColumn *
ps_table_view_get_column (PsTableView *self, guint id)
{
  PsTableColumn *column = find_column (self, id);

  return column != NULL ? column->view_column : NULL;
}

void
ps_table_view_remove_column (PsTableView *self, guint id)
{
  PsTableColumn *column = find_column (self, id);
  GHashTableIter iter;
  PsTableCell *cell;

  g_return_if_fail (column != NULL);

  if (self->sort_column == id)
    ps_table_view_set_sort (self, PS_NONE, FALSE);

  self->quiet++;
  gtk_column_view_remove_column (self->view, column->view_column);
  self->quiet--;
  g_ptr_array_remove (self->columns, column);
  self->fitted_width = 0;

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    if (cell->column == id)
      g_hash_table_iter_remove (&iter);
}

void
ps_table_view_set_model (PsTableView *self, GListModel *model)
{
  replace_model (self, model);
  change_rows (self, model != NULL ? g_list_model_get_n_items (model) : 0);
}

void
ps_table_view_set_n_rows (PsTableView *self, guint n_rows)
{
  replace_model (self, NULL);
  change_rows (self, n_rows);
}

guint
ps_table_view_get_n_rows (PsTableView *self)
{
  return self->n_rows;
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
    fill_cell (self, cell);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

guint
ps_table_view_get_selected (PsTableView *self)
{
  return gtk_single_selection_get_selected (self->selection);
}

void
ps_table_view_select (PsTableView *self, guint row)
{
  if (row < self->n_rows)
    ps_table_view_scroll_to (self, row);

  self->quiet++;
  gtk_single_selection_set_selected (self->selection, row);
  self->quiet--;

  if (is_in_sight (self, row) && has_focus (self))
    focus_row (self, row);
}

void
ps_table_view_scroll_to (PsTableView *self, guint row)
{
  if (row >= self->n_rows)
    return;
  if (row >= n_view_rows (self))
    show_rows (self, row + ROWS_PER_STEP);

  self->wanted_row = row;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

guint
ps_table_view_get_sort (PsTableView *self, gboolean *descending)
{
  if (descending != NULL)
    *descending = self->sort_descending;
  return self->sort_column;
}

void
ps_table_view_set_sort (PsTableView *self, guint column, gboolean descending)
{
  self->sort_column = column;
  self->sort_descending = descending;

  self->quiet++;
  gtk_column_view_sort_by_column (self->view, ps_table_view_get_column (self, column),
                                  descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
  self->quiet--;
}

GStrv
ps_table_view_dup_titles (PsTableView *self)
{
  g_autoptr (GStrvBuilder) titles = g_strv_builder_new ();

  for (guint i = 0; i < self->columns->len; i++)
    {
      const PsTableColumn *column = self->columns->pdata[i];

      if (is_offered (column))
        g_strv_builder_add (titles, gtk_column_view_column_get_title (column->view_column));
    }
  return g_strv_builder_end (titles);
}

GArray *
ps_table_view_dup_kinds (PsTableView *self)
{
  GArray *kinds = g_array_new (FALSE, FALSE, sizeof (PsColumnKind));

  for (guint i = 0; i < self->columns->len; i++)
    if (is_offered (self->columns->pdata[i]))
      g_array_append_val (kinds, ((PsTableColumn *) self->columns->pdata[i])->kind);
  return kinds;
}

void
ps_table_view_append_cells (PsTableView *self, guint row, GArray *cells)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (is_offered (self->columns->pdata[i]))
      {
        PsCell cell = { .for_export = TRUE };

        ps_table_view_fill (self, row, ((PsTableColumn *) self->columns->pdata[i])->id, &cell);
        g_array_append_val (cells, cell);
      }
}

guint
ps_table_view_get_version (PsTableView *self)
{
  return self->version;
}

GStrv
ps_table_view_dup_row (PsTableView *self, guint row)
{
  GPtrArray *texts = g_ptr_array_new ();

  for (guint i = 0; i < self->columns->len; i++)
    {
      const PsTableColumn *column = self->columns->pdata[i];
      g_autofree char *text = NULL;
      PsCell cell = { .for_export = TRUE };

      if (!is_offered (column))
        continue;

      ps_table_view_fill (self, row, column->id, &cell);
      text = ps_cell_to_text (&cell);
      g_ptr_array_add (texts, g_strdup_printf ("%*s%s", (int) cell.depth * 2, "", text));
      ps_cell_clear (&cell);
    }

  g_ptr_array_add (texts, NULL);
  return (GStrv) g_ptr_array_free (texts, FALSE);
}

char *
ps_table_view_to_text (PsTableView *self, guint max_rows)
{
  GString *text = g_string_new (NULL);

  for (guint line = 0; line <= MIN (self->n_rows, max_rows); line++)
    {
      g_auto (GStrv) cells =
          line == 0 ? ps_table_view_dup_titles (self) : ps_table_view_dup_row (self, line - 1);
      g_autofree char *joined = g_strjoinv ("\t", cells);

      g_string_append (text, joined);
      g_string_append_c (text, '\n');
    }
  return g_string_free (text, FALSE);
}

static void
fill_from_table (gpointer item, guint row, guint column, PsCell *cell, gpointer data)
{
  static const GdkRGBA tints[] = {
    [PS_TINT_NEUTRAL] = { 0.5f, 0.5f, 0.5f, 0.6f },
    [PS_TINT_WORSE] = { 0.95f, 0.2f, 0.16f, 1.3f },
    [PS_TINT_UNSURE] = { 0.9f, 0.65f, 0.04f, 1.3f },
    [PS_TINT_BETTER] = { 0.2f, 0.52f, 0.9f, 1.3f },
  };
  const PsTable *table = PS_TABLE_VIEW (data)->table;
  PsValue value;

  for (guint i = 0; table != NULL && row < table->n_rows && i < table->n_columns; i++)
    if (table->columns[i].id == column)
      {
        ps_table_get (table, row, &table->columns[i],
                      cell->for_export      ? PS_PURPOSE_TEXT
                      : cell->wants_tooltip ? PS_PURPOSE_TOOLTIP
                                            : PS_PURPOSE_SCREEN,
                      &value);
        ps_value_format (&value, &table->columns[i]);
        *cell = (PsCell){ value.text,    value.tooltip, value.detail,      NULL,
                          NULL,          value.bar,     tints[value.tint], value.depth,
                          value.inlined, value.dim,     value.expandable,  value.expanded };
      }
}

PsTable *
ps_table_view_get_table (PsTableView *self)
{
  return self->table;
}

void
ps_table_view_set_table (PsTableView *self, PsTable *table)
{
  PsTable *old = self->table;
  guint sort = self->sort_column, same = 0;
  gboolean descending = self->sort_descending;

  self->table = table != NULL ? ps_table_ref (table) : NULL;
  self->cell_func = fill_from_table;
  self->data = self;

  for (; table != NULL && same < MIN (table->n_columns, self->columns->len); same++)
    {
      PsTableColumn *column = self->columns->pdata[same];

      if (column->id != table->columns[same].id ||
          !g_str_equal (gtk_column_view_column_get_title (column->view_column),
                        table->columns[same].title))
        break;
    }
  while (table != NULL && self->columns->len > same)
    ps_table_view_remove_column (self, ((PsTableColumn *) self->columns->pdata[same])->id);
  for (guint i = same; table != NULL && i < table->n_columns; i++)
    {
      const PsColumn *column = &table->columns[i];

      ps_table_view_add_column (self, column->id, column->title,
                                column->flags & PS_COLUMN_BAR       ? PS_COLUMN_COST
                                : ps_column_is_numeric (column)     ? PS_COLUMN_NUMBER
                                : column->type == PS_VALUE_TREE     ? PS_COLUMN_TREE
                                : column->type == PS_VALUE_FUNCTION ? PS_COLUMN_FUNCTION
                                : column->type == PS_VALUE_TEXT     ? PS_COLUMN_TEXT
                                                                    : PS_COLUMN_CODE,
                                column->width, column->flags);
      if (column->id == sort)
        ps_table_view_set_sort (self, sort, descending);
    }

  ps_table_view_set_n_rows (self, table != NULL ? table->n_rows : 0);
  ps_clear_later (&old, ps_table_unref);
}

void
ps_table_view_set_function_menu (PsTableView *self,
                                 guint32 (*func) (gpointer data, guint row),
                                 gpointer data,
                                 GMenuModel *first)
{
  self->get_function = func;
  self->function_data = data;
  g_set_object (&self->menu, first);
}
