#pragma once

#include "ps-table-view.h"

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

  PsColumnKind kind;
  guint row, column;
  PsCell content;
  int indent;
  gboolean in_sight;
  gboolean cut; /* what was drawn is less than the whole text */
};

PsTableCell *ps_table_cell_new (guint column, PsColumnKind kind);

/* Takes the texts of @content. */
void ps_table_cell_take (PsTableCell *self, PsCell *content);
void ps_table_cell_place (PsTableCell *self, gboolean in_sight, int indent);
gboolean ps_table_cell_is_on_expander (PsTableCell *self, double x);

void ps_cell_clear (PsCell *cell);

/* The text with its marks in words, for copying and for screen readers. */
char *ps_cell_to_text (const PsCell *cell);

G_END_DECLS
