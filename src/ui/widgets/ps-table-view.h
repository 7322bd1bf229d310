#pragma once

#include "ps-table.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef enum
{
  PS_COLUMN_TEXT,
  PS_COLUMN_NUMBER,   /* aligned to the right, with tabular figures */
  PS_COLUMN_CODE,     /* monospace */
  PS_COLUMN_COST,     /* a number over a bar that is `share` long */
  PS_COLUMN_FUNCTION, /* a name that is shortened to fit, and marked when `inlined` */
  PS_COLUMN_TREE,     /* the same, indented by `depth`, behind an expander */
} PsColumnKind;

/* What one cell shows. It starts out zeroed. Texts are plain, and the table frees them. */
typedef struct
{
  char *text;
  char *tooltip;    /* wanted only when `wants_tooltip`; a text that is cut is its own tooltip */
  char *detail;     /* follows the text, faintly, where there is room for both */
  char *exact;      /* wanted only `for_export`: a number that `text` rounds, in the C locale */
  const char *unit; /* of `exact`, when the column's title does not say; it is not freed */
  double share;
  GdkRGBA tint; /* of a COST cell's bar, unless transparent; else that has the accent colour */
  guint depth;
  guint inlined : 1;
  guint dim : 1;
  guint expandable : 1;
  guint expanded : 1;
  guint wants_tooltip : 1; /* set by the table */
  guint for_export : 1;    /* set by the table when the text is copied, so it cannot come later */
} PsCell;

/* @item is the model's, or NULL in a table that has only a number of rows. */
typedef void (*PsCellFunc) (gpointer item, guint row, guint column, PsCell *cell, gpointer data);

/* The function that a row is about, or PS_NONE. */
typedef guint32 (*PsRowFunctionFunc) (gpointer item, guint row, gpointer data);

/* Fills a COST cell with the share, and the cost in its unit as the tooltip. */
void ps_cell_set_cost (PsCell *cell, const PsSelection *selection, PsCost cost);

#define PS_TYPE_TABLE_VIEW (ps_table_view_get_type ())

/* A scrolling GtkColumnView with single selection, for up to tens of millions of rows. Its row
 * widgets stand for positions and are kept, so showing another model costs only a redraw. Sorting
 * is left to the owner. Ctrl+C copies the selected row. Signals, for the user's doings only:
 *
 *   row-selected (guint row)
 *   row-activated (guint row)
 *   row-toggled (guint row)    a click on an expander
 *   sort-changed ()
 */
G_DECLARE_FINAL_TYPE (PsTableView, ps_table_view, PS, TABLE_VIEW, GtkWidget)

GtkWidget *ps_table_view_new (void);

/* The property "table", which may be NULL. The view takes its columns from it, and keeps the width
 * and the order of those whose ids stay. It clears the selection, and leaves the scroll position.
 * The property "label" is the accessible name. */
PsTable *ps_table_view_get_table (PsTableView *self);
void ps_table_view_set_table (PsTableView *self, PsTable *table);

/* @label is the accessible name. */
void ps_table_view_setup (PsTableView *self, const char *label, PsCellFunc func, gpointer data);

/* Gives rows the function context menu, with @first (may be NULL) on top. @func gets the data of
 * ps_table_view_setup(). */
void ps_table_view_set_function_func (PsTableView *self, PsRowFunctionFunc func, GMenuModel *first);

/* The same, for a view that has a table. */
void ps_table_view_set_function_menu (PsTableView *self,
                                      guint32 (*func) (gpointer data, guint row),
                                      gpointer data,
                                      GMenuModel *first);

/* Adds a controller for the keys of the rows, which leaves the context menu its own. */
void ps_table_view_add_key_controller (PsTableView *self, GtkEventController *controller);

/* @id is the owner's number for it. @width is in characters. The result is borrowed; hide a
 * column with gtk_column_view_column_set_visible(). */
GtkColumnViewColumn *ps_table_view_add_column (PsTableView *self,
                                               guint id,
                                               const char *title,
                                               PsColumnKind kind,
                                               guint width,
                                               PsColumnFlags flags);
GtkColumnViewColumn *ps_table_view_get_column (PsTableView *self, guint id);
void ps_table_view_remove_column (PsTableView *self, guint id);

/* Give it either a model, which may be NULL, or a number of rows. Both clear the selection and
 * leave the scroll position where it is. */
void ps_table_view_set_model (PsTableView *self, GListModel *model);
void ps_table_view_set_n_rows (PsTableView *self, guint n_rows);
guint ps_table_view_get_n_rows (PsTableView *self);

/* For a few rows among other widgets: it is as high as they are, and does not scroll. */
void ps_table_view_show_all_rows (PsTableView *self);

/* Asks for the cells again. */
void ps_table_view_refresh (PsTableView *self);

/* GTK_INVALID_LIST_POSITION is no row. Selecting also scrolls to the row, and moves the keyboard
 * focus there when the table has it. */
guint ps_table_view_get_selected (PsTableView *self);
void ps_table_view_select (PsTableView *self, guint row);
void ps_table_view_scroll_to (PsTableView *self, guint row);

/* The sorted column, or PS_NONE. A first click sorts NUMBER and COST columns descending. */
guint ps_table_view_get_sort (PsTableView *self, gboolean *descending);
void ps_table_view_set_sort (PsTableView *self, guint column, gboolean descending);

/* The titles of the columns that the owner has not hidden, and a row's whole texts in those
 * columns. */
GStrv ps_table_view_dup_titles (PsTableView *self);
GStrv ps_table_view_dup_row (PsTableView *self, guint row);

/* For the same columns: an array of PsColumnKind, and a PsCell each, which the caller clears. */
GArray *ps_table_view_dup_kinds (PsTableView *self);
void ps_table_view_append_cells (PsTableView *self, guint row, GArray *cells);

/* It changes whenever the rows do. */
guint ps_table_view_get_version (PsTableView *self);

/* The titles and at most @max_rows rows, with tabs between the cells. */
char *ps_table_view_to_text (PsTableView *self, guint max_rows);

/* For a table that will not be shown again: frees the widgets of some rows. FALSE when there were
 * none left. */
gboolean ps_table_view_shed_rows (PsTableView *self);

G_END_DECLS
