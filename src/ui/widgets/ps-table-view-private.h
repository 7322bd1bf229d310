#pragma once

#include "ps-table-cell-private.h"
#include "ps-table-view.h"
#include "ps-worker.h"

G_BEGIN_DECLS

#define ROWS_PER_STEP 12 /* by which a view grows */

typedef struct
{
  PsTableView *table;
  GtkColumnViewColumn *view_column;
  PsColumn spec; /* without its texts */
  int width;     /* that it has when there is room */
} PsTableColumn;

struct _PsTableView
{
  GtkWidget parent_instance;

  GtkWidget *scroller;
  GtkColumnView *view;
  GtkSingleSelection *selection;
  PsTableModel *model;
  GtkSliceListModel *shown; /* the rows that the view has, which may still be growing */
  guint grow_source;
  guint wanted_row, settle_source; /* scrolling waits until the rows have their size */
  int fitted_width, digit_width;
  gboolean fitting;
  gboolean keeps_top;
  double overflow; /* how much wider than the view the columns were, in a mirrored layout */
  char *label;

  PsRowFunctionFunc get_function;
  gpointer function_data;
  GMenuModel *menu;
  PsWorker *copier;

  GPtrArray *columns; /* PsTableColumn, in the view's order */
  GHashTable *cells;  /* those that are bound */
  guint first_in_sight, last_in_sight;
  guint sort_column, compared_column;
  gboolean sort_descending;
  guint quiet; /* above zero during changes that are not the user's */
};

/* ps-table-view.c: the rows. */
guint ps_table_view_count_shown (PsTableView *self);
void ps_table_view_show_rows (PsTableView *self, guint n);

/* ps-table-columns.c */
void ps_table_view_take_columns (PsTableView *self, const PsTable *table);
void ps_table_view_fit_columns (PsTableView *self);
void ps_table_view_on_sorter_changed (GtkSorter *sorter, GtkSorterChange change, PsTableView *self);

/* ps-table-scroll.c. The first gives a bound cell of @row, or NULL. */
PsTableCell *ps_table_view_find_cell (PsTableView *self, guint row);
gboolean ps_table_view_is_in_sight (PsTableView *self, guint row);
void ps_table_view_place_cells (PsTableView *self);
void ps_table_view_size_allocate (GtkWidget *widget, int width, int height, int baseline);
gboolean ps_table_view_focus (GtkWidget *widget, GtkDirectionType direction);
gboolean ps_table_view_grab_focus (GtkWidget *widget);

/* ps-table-input.c: clicks, keys, tooltips, copying and the context menu. */
void ps_table_view_add_input (PsTableView *self);

G_END_DECLS
