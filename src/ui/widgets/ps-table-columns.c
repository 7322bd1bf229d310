/* A PsTableView's columns: which there are, how wide, and which one sorts. */

#include "ps-table-view-private.h"

/* The width of a name for which other columns give way, and the one that it never goes below. */
#define GOOD_NAME_DIGITS 24
#define LEAST_NAME_DIGITS 10

static void
on_setup (GtkListItemFactory *factory, GtkListItem *item, PsTableColumn *column)
{
  gtk_list_item_set_child (item, GTK_WIDGET (ps_table_cell_new (&column->spec)));
}

static void
on_bind (GtkListItemFactory *factory, GtkListItem *item, PsTableView *self)
{
  PsTableCell *cell = PS_TABLE_CELL (gtk_list_item_get_child (item));

  g_hash_table_add (self->cells, g_object_ref (cell));
  ps_table_cell_bind (cell, gtk_list_item_get_item (item));
  ps_table_cell_place (cell, ps_table_view_is_in_sight (self, cell->position),
                       cell->content.depth * PS_CELL_INDENT);
}

static void
on_unbind (GtkListItemFactory *factory, GtkListItem *item, PsTableView *self)
{
  g_hash_table_remove (self->cells, gtk_list_item_get_child (item));
}

static PsTableColumn *
find_column (PsTableView *self, guint id)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (((PsTableColumn *) self->columns->pdata[i])->spec.id == id)
      return self->columns->pdata[i];
  return NULL;
}

static void
on_column_resized (GtkColumnViewColumn *view_column, GParamSpec *pspec, PsTableColumn *column)
{
  if (!column->table->fitting)
    column->width = gtk_column_view_column_get_fixed_width (view_column);
}

/* The order in which columns give way. */
typedef enum
{
  RANK_OPTIONAL,
  RANK_GOES_LAST,
  RANK_PLAIN,
  RANK_KEY,  /* stays */
  RANK_NAME, /* stays, and shrinks */
} Rank;

static Rank
rank_of (const PsColumn *spec)
{
  if (spec->flags & PS_COLUMN_OPTIONAL)
    return spec->flags & PS_COLUMN_GOES_LAST ? RANK_GOES_LAST : RANK_OPTIONAL;
  if ((spec->flags & PS_COLUMN_EXPANDS) || spec->type == PS_VALUE_FUNCTION ||
      spec->type == PS_VALUE_TREE)
    return RANK_NAME;
  return RANK_PLAIN;
}

/* The figure that the rows are about: the sorted column if it has bars, else the first plain one
 * that has, else the sorted one, else the first plain one. */
static guint
find_key (PsTableView *self, const Rank *ranks)
{
  guint key = PS_NONE, best = 0;

  for (guint i = 0; i < self->columns->len; i++)
    {
      const PsColumn *spec = &((PsTableColumn *) self->columns->pdata[i])->spec;
      gboolean sorted = spec->id == self->sort_column;
      guint claim = 1 + sorted + (spec->flags & PS_COLUMN_BAR ? 2 : 0);

      if ((ranks[i] == RANK_PLAIN || (sorted && ranks[i] != RANK_NAME)) && claim > best)
        {
          key = i;
          best = claim;
        }
    }
  return key;
}

/* Takes up to @missing from the names, but leaves each its @digits. Returns what is still missing.
 */
static int
shrink_names (PsTableView *self, const Rank *ranks, int *widths, int digits, int missing)
{
  int least = digits * self->digit_width, spare = 0;

  for (guint i = 0; i < self->columns->len; i++)
    if (ranks[i] == RANK_NAME)
      spare += MAX (widths[i] - least, 0);

  for (guint i = 0; i < self->columns->len && missing > 0; i++)
    if (ranks[i] == RANK_NAME && widths[i] > least)
      {
        int own = widths[i] - least, taken = MIN (own, (missing * own + spare - 1) / spare);

        widths[i] -= taken;
        missing -= taken;
        spare -= own;
      }
  return missing;
}

void
ps_table_view_fit_columns (PsTableView *self)
{
  guint n = self->columns->len, key;
  g_autofree Rank *ranks = g_new (Rank, n);
  g_autofree int *widths = g_new (int, n);
  gboolean has_name = FALSE;
  int missing = -gtk_widget_get_width (GTK_WIDGET (self));

  self->fitted_width = -missing;
  for (guint i = 0; i < n; i++)
    {
      const PsTableColumn *column = self->columns->pdata[i];

      ranks[i] = rank_of (&column->spec);
      has_name |= ranks[i] == RANK_NAME;
      missing += widths[i] = column->width;
    }
  if ((key = find_key (self, ranks)) != PS_NONE)
    ranks[key] = RANK_KEY;

  for (Rank rank = RANK_OPTIONAL; rank <= (has_name ? RANK_PLAIN : RANK_GOES_LAST); rank++)
    {
      if (rank == RANK_PLAIN)
        missing = shrink_names (self, ranks, widths, GOOD_NAME_DIGITS, missing);
      for (guint step = 0; step < n && missing > 0; step++)
        {
          guint i = rank == RANK_PLAIN ? n - 1 - step : step;

          if (ranks[i] == rank)
            {
              missing -= widths[i];
              widths[i] = 0;
            }
        }
    }
  shrink_names (self, ranks, widths, LEAST_NAME_DIGITS, missing);

  /* GTK 4.8 leaves room for the fixed width of a hidden column. */
  self->fitting = TRUE;
  for (guint i = 0; i < n; i++)
    g_object_set (((PsTableColumn *) self->columns->pdata[i])->view_column, "visible",
                  widths[i] > 0, "fixed-width", widths[i], NULL);
  self->fitting = FALSE;
}

/* GTK 4.8 cannot be asked for the sorted column, so each column's sorter says who it is. */
static int
note_compared (gconstpointer a, gconstpointer b, gpointer data)
{
  PsTableColumn *column = data;

  column->table->compared_column = column->spec.id;
  return -1;
}

void
ps_table_view_on_sorter_changed (GtkSorter *sorter, GtkSorterChange change, PsTableView *self)
{
  gboolean descending;

  if (self->quiet > 0)
    return;

  self->compared_column = PS_NONE;
  descending = gtk_sorter_compare (sorter, self, self->model) > 0;
  if (self->compared_column == PS_NONE)
    return;

  if (self->compared_column != self->sort_column)
    descending = ps_column_is_numeric (&find_column (self, self->compared_column)->spec);
  ps_table_view_set_sort (self, self->compared_column, descending);
  g_signal_emit_by_name (self, "sort-changed");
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
  const PsTableColumn *shown = find_column (self, column);

  self->sort_column = column;
  self->sort_descending = descending;
  self->fitted_width = 0;
  gtk_widget_queue_allocate (GTK_WIDGET (self));

  /* GTK 4.8 would leave the arrow on the column that sorted before. */
  self->quiet++;
  gtk_column_view_sort_by_column (self->view, NULL, GTK_SORT_ASCENDING);
  gtk_column_view_sort_by_column (self->view, shown != NULL ? shown->view_column : NULL,
                                  descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
  self->quiet--;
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

static void
add_column (PsTableView *self, const PsColumn *spec)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) view_column = gtk_column_view_column_new (spec->title, factory);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0000000000");
  PsTableColumn *column = g_new (PsTableColumn, 1);
  int ten_digits, title_width;

  *column = (PsTableColumn){ self,
                             view_column,
                             { spec->id, NULL, NULL, spec->type, spec->width, spec->flags } };
  g_ptr_array_add (self->columns, column);

  g_signal_connect (view_column, "notify::fixed-width", G_CALLBACK (on_column_resized), column);
  g_signal_connect (factory, "setup", G_CALLBACK (on_setup), column);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, 0);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, 0);

  pango_layout_get_pixel_size (layout, &ten_digits, NULL);
  self->digit_width = ten_digits / 10;
  pango_layout_set_text (layout, spec->title, -1);
  pango_layout_get_pixel_size (layout, &title_width, NULL);
  gtk_column_view_column_set_fixed_width (
      view_column,
      MAX ((int) spec->width * ten_digits / 10, title_width + 8) + 2 * PS_CELL_PADDING);
  gtk_column_view_column_set_resizable (view_column, TRUE);
  gtk_column_view_column_set_expand (view_column, (spec->flags & PS_COLUMN_EXPANDS) != 0);

  if (spec->flags & PS_COLUMN_SORTS)
    {
      g_autoptr (GtkSorter) sorter =
          GTK_SORTER (gtk_custom_sorter_new (note_compared, column, NULL));

      gtk_column_view_column_set_sorter (view_column, sorter);
    }

  gtk_column_view_append_column (self->view, view_column);
  if (ps_column_is_numeric (spec))
    align_last_title (self);
}

static void
remove_last_column (PsTableView *self)
{
  PsTableColumn *column = self->columns->pdata[self->columns->len - 1];
  GHashTableIter iter;
  PsTableCell *cell;

  gtk_column_view_remove_column (self->view, column->view_column);
  g_hash_table_iter_init (&iter, self->cells);
  while (g_hash_table_iter_next (&iter, (gpointer *) &cell, NULL))
    if (cell->column.id == column->spec.id)
      g_hash_table_iter_remove (&iter);
  g_ptr_array_remove (self->columns, column);
}

static gboolean
is_same (const PsTableColumn *column, const PsColumn *spec)
{
  return column->spec.id == spec->id && column->spec.type == spec->type &&
         column->spec.width == spec->width && column->spec.flags == spec->flags &&
         g_str_equal (gtk_column_view_column_get_title (column->view_column), spec->title);
}

void
ps_table_view_take_columns (PsTableView *self, const PsTable *table)
{
  guint same = 0;

  while (same < MIN (table->n_columns, self->columns->len) &&
         is_same (self->columns->pdata[same], &table->columns[same]))
    same++;
  if (same == table->n_columns && same == self->columns->len)
    return;

  self->quiet++;
  gtk_column_view_sort_by_column (self->view, NULL, GTK_SORT_ASCENDING);
  while (self->columns->len > same)
    remove_last_column (self);
  for (guint i = same; i < table->n_columns; i++)
    add_column (self, &table->columns[i]);
  self->quiet--;

  ps_table_view_set_sort (
      self, find_column (self, self->sort_column) != NULL ? self->sort_column : PS_NONE,
      self->sort_descending);
}
