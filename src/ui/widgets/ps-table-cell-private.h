#pragma once

#include <gtk/gtk.h>

#include "ps-table-model.h"

G_BEGIN_DECLS

#define PS_CELL_PADDING 8
#define PS_CELL_INDENT 14

#define PS_TYPE_TABLE_CELL (ps_table_cell_get_type ())

G_DECLARE_FINAL_TYPE (PsTableCell, ps_table_cell, PS, TABLE_CELL, GtkWidget)

/* A cell of a PsTableView: one widget with a constant size, which draws itself. GTK keeps some 200
 * rows alive, so it lays out its text only while the table says that it is in sight. */
struct _PsTableCell
{
  GtkWidget parent_instance;

  PsColumn column; /* without its texts */
  PsTableRow *row;
  guint position; /* of `row` */
  PsValue content;
  int indent;
  gboolean in_sight;
  gboolean cut; /* what was drawn is less than the whole text */
};

PsTableCell *ps_table_cell_new (const PsColumn *column);
void ps_table_cell_bind (PsTableCell *self, PsTableRow *row);

/* Asks its row for the value again. */
void ps_table_cell_refresh (PsTableCell *self);
void ps_table_cell_place (PsTableCell *self, gboolean in_sight, int indent);
gboolean ps_table_cell_is_on_expander (PsTableCell *self, double x);

G_END_DECLS
