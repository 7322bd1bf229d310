#pragma once

#include "ps-table.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* The function that a row is about, or PS_NONE. */
typedef guint32 (*PsRowFunctionFunc) (gpointer data, guint row);

#define PS_TYPE_TABLE_VIEW (ps_table_view_get_type ())

/* A scrolling GtkColumnView with single selection, for up to tens of millions of rows. Its row
 * widgets stand for positions and are kept, so showing another table costs only a redraw. Sorting
 * is left to the owner. Ctrl+C copies the selected row. Signals, for the user's doings only:
 *
 *   row-selected (guint row)
 *   row-activated (guint row)
 *   row-toggled (guint row)    a click on an expander
 *   sort-changed ()
 */
G_DECLARE_FINAL_TYPE (PsTableView, ps_table_view, PS, TABLE_VIEW, GtkWidget)

GtkWidget *ps_table_view_new (void);

/* The property "table", which may be NULL. The view takes its columns from it; leading ones that
 * are as before keep their width. It clears the selection, and leaves the scroll position. The
 * property "label" is the accessible name. */
PsTable *ps_table_view_get_table (PsTableView *self);
void ps_table_view_set_table (PsTableView *self, PsTable *table);
guint ps_table_view_get_n_rows (PsTableView *self);

/* Gives rows the function context menu, with @first (may be NULL) on top. */
void ps_table_view_set_function_menu (PsTableView *self,
                                      PsRowFunctionFunc func,
                                      gpointer data,
                                      GMenuModel *first);

/* Adds a controller for the keys of the rows, which leaves the context menu its own. */
void ps_table_view_add_key_controller (PsTableView *self, GtkEventController *controller);

/* For a few rows among other widgets: it is as high as they are, and does not scroll. */
void ps_table_view_show_all_rows (PsTableView *self);

/* Asks for the cells again. */
void ps_table_view_refresh (PsTableView *self);

/* GTK_INVALID_LIST_POSITION is no row. Selecting also scrolls to the row, and moves the keyboard
 * focus there when the table has it. */
guint ps_table_view_get_selected (PsTableView *self);
void ps_table_view_select (PsTableView *self, guint row);
void ps_table_view_scroll_to (PsTableView *self, guint row);

/* The sorted column, or PS_NONE. A first click sorts numbers descending. */
guint ps_table_view_get_sort (PsTableView *self, gboolean *descending);
void ps_table_view_set_sort (PsTableView *self, guint column, gboolean descending);

/* For a table that will not be shown again: frees the widgets of some rows. FALSE when there were
 * none left. */
gboolean ps_table_view_shed_rows (PsTableView *self);

G_END_DECLS
