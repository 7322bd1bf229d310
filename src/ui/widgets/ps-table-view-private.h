#pragma once

#include "ps-row-list.h"
#include "ps-table-cell-private.h"

G_BEGIN_DECLS

typedef struct
{
  PsTableView *table;
  GtkColumnViewColumn *view_column;
  guint id;
  PsColumnKind kind;
  gboolean optional, goes_last;
  int hidden_width; /* its width, while it is hidden */
} PsTableColumn;

struct _PsTableView
{
  GtkWidget parent_instance;

  GtkWidget *scroller;
  GtkColumnView *view;
  GtkSingleSelection *selection;
  PsRowList *rows; /* what the view has, which may still be growing towards n_rows */
  guint n_rows, grow_source;
  guint wanted_row, settle_source; /* scrolling waits until the rows have their size */
  guint version;
  int fitted_width;
  double overflow; /* how much wider than the view the columns were, in a mirrored layout */
  GListModel *model;
  PsTable *table;
  guint32 (*get_function) (gpointer data, guint row);
  gpointer function_data;

  PsCellFunc cell_func;
  PsRowFunctionFunc function_func;
  gpointer data;
  GMenuModel *menu;

  GPtrArray *columns; /* PsTableColumn, in the view's order */
  GHashTable *cells;  /* those that are bound */
  guint first_in_sight, last_in_sight;
  guint sort_column, compared_column;
  gboolean sort_descending;
  guint quiet; /* above zero during changes that are not the user's */
};

/* Leaves @cell empty for a row that is not there. */
void ps_table_view_fill (PsTableView *self, guint row, guint column, PsCell *cell);

/* A bound cell of @row, or NULL. */
PsTableCell *ps_table_view_find_cell (PsTableView *self, guint row);

/* Clicks, keys, tooltips and the context menu. */
void ps_table_view_add_input (PsTableView *self);

G_END_DECLS
