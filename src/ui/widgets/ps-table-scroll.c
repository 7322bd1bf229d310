/* What of a PsTableView is in sight, and where its focus is. */

#include "ps-table-view-private.h"

static GtkAdjustment *
get_scroll (PsTableView *self)
{
  return gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller));
}

PsTableCell *
ps_table_view_find_cell (PsTableView *self, guint row)
{
  GHashTableIter iter;
  PsTableCell *cell;

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    if (cell->position == row && gtk_widget_get_parent (GTK_WIDGET (cell)) != NULL)
      return cell;
  return NULL;
}

gboolean
ps_table_view_is_in_sight (PsTableView *self, guint row)
{
  return row >= self->first_in_sight && row <= self->last_in_sight;
}

/* Tells the cells which of them can be seen, and how far to indent. A deep tree first moves to the
 * side as a whole and then takes smaller steps, so that the names in sight keep their room. */
void
ps_table_view_place_cells (PsTableView *self)
{
  GtkAdjustment *scroll = get_scroll (self);
  double upper = gtk_adjustment_get_upper (scroll), page = gtk_adjustment_get_page_size (scroll);
  double value = gtk_adjustment_get_value (scroll), step = PS_CELL_INDENT, room = 0;
  guint n = ps_table_view_count_shown (self), shallowest = G_MAXUINT, deepest = 0, shift = 0;
  GHashTableIter iter;
  PsTableCell *cell;

  /* Rows are all of one height, and no less than 16 pixels. */
  self->first_in_sight = upper > page ? MAX (value / upper * n - 2, 0) : 0;
  self->last_in_sight = self->first_in_sight + MAX (page, 480) / 16;
  if (upper > page)
    self->last_in_sight = MIN (self->last_in_sight, (value + page) / upper * n + 2);

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    if (cell->column.type == PS_VALUE_TREE && ps_table_view_is_in_sight (self, cell->position) &&
        cell->content.text != NULL)
      {
        shallowest = MIN (shallowest, cell->content.depth);
        deepest = MAX (deepest, cell->content.depth);
        if (gtk_widget_get_mapped (GTK_WIDGET (cell)))
          room = MAX (room, gtk_widget_get_width (GTK_WIDGET (cell)) * 0.4);
      }

  room = MAX (room, 4 * PS_CELL_INDENT);
  if (deepest * step > room)
    {
      shift = MIN (shallowest, deepest - (guint) (room / step));
      step = MIN (step, room / (deepest - shift));
    }

  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    ps_table_cell_place (cell, ps_table_view_is_in_sight (self, cell->position),
                         (MAX (cell->content.depth, shift) - shift) * step);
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

/* A row next to those in sight comes just in; one from afar comes to the middle. */
static void
scroll_to_wanted (PsTableView *self)
{
  GtkAdjustment *scroll = get_scroll (self);
  double value = gtk_adjustment_get_value (scroll), page = gtk_adjustment_get_page_size (scroll);
  double height = gtk_adjustment_get_upper (scroll) / ps_table_view_count_shown (self);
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
    ps_table_view_fit_columns (self);
  if (self->keeps_top)
    gtk_adjustment_set_value (get_scroll (self), 0);
  self->keeps_top = FALSE;
  if (self->wanted_row < ps_table_view_count_shown (self))
    scroll_to_wanted (self);
  self->wanted_row = GTK_INVALID_LIST_POSITION;
  return G_SOURCE_REMOVE;
}

void
ps_table_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PsTableView *self = PS_TABLE_VIEW (widget);

  /* When the height changes, GTK holds the selected row in place, and would cut the first. */
  self->keeps_top |= height != gtk_widget_get_height (self->scroller) &&
                     gtk_adjustment_get_value (get_scroll (self)) == 0;
  gtk_widget_allocate (self->scroller, width, height, baseline, NULL);
  ps_table_view_place_cells (self);
  if (self->settle_source == 0 && (width != self->fitted_width || self->keeps_top ||
                                   get_mirrored_overflow (self) != self->overflow ||
                                   self->wanted_row != GTK_INVALID_LIST_POSITION))
    self->settle_source = g_idle_add_full (G_PRIORITY_HIGH, settle, self, NULL);
}

/* Tab goes into the table and out again, rather than through millions of rows. */
gboolean
ps_table_view_focus (GtkWidget *widget, GtkDirectionType direction)
{
  PsTableView *self = PS_TABLE_VIEW (widget);

  if (!has_focus (self))
    return gtk_widget_grab_focus (widget);
  return direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD &&
         gtk_widget_child_focus (self->scroller, direction);
}

gboolean
ps_table_view_grab_focus (GtkWidget *widget)
{
  PsTableView *self = PS_TABLE_VIEW (widget);

  /* An empty table takes the focus too, and hands it to a row when one is selected. */
  return focus_row (self, ps_table_view_get_selected (self)) ||
         focus_row (self, self->first_in_sight > 0 ? self->first_in_sight + 3 : 0) ||
         gtk_widget_grab_focus (self->scroller);
}

void
ps_table_view_select (PsTableView *self, guint row)
{
  if (row < ps_table_view_get_n_rows (self))
    ps_table_view_scroll_to (self, row);

  self->quiet++;
  gtk_single_selection_set_selected (self->selection, row);
  self->quiet--;

  if (ps_table_view_is_in_sight (self, row) && has_focus (self))
    focus_row (self, row);
}

void
ps_table_view_scroll_to (PsTableView *self, guint row)
{
  if (row >= ps_table_view_get_n_rows (self))
    return;
  if (row >= ps_table_view_count_shown (self))
    ps_table_view_show_rows (self, row + ROWS_PER_STEP);

  self->wanted_row = row;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}
