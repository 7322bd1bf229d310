#pragma once

#include "ps-table.h"

G_BEGIN_DECLS

#define PS_TYPE_TABLE_ROW (ps_table_row_get_type ())
#define PS_TYPE_TABLE_MODEL (ps_table_model_get_type ())

/* A row of a PsTableModel, with the values that the model's table has at its position. */
G_DECLARE_FINAL_TYPE (PsTableRow, ps_table_row, PS, TABLE_ROW, GObject)

guint ps_table_row_get_position (PsTableRow *self);

/* A formatted value, which the caller clears. It is empty when the row or the column has gone. */
void ps_table_row_get_value (PsTableRow *self, guint column, PsPurpose purpose, PsValue *value);

/* A GListModel of PsTableRow, which are made on demand. Another table changes the values of the
 * rows that are there, and adds or removes rows only at the end, so that a view keeps its widgets.
 */
G_DECLARE_FINAL_TYPE (PsTableModel, ps_table_model, PS, TABLE_MODEL, GObject)

PsTableModel *ps_table_model_new (void);

/* The table may be NULL. */
PsTable *ps_table_model_get_table (PsTableModel *self);
void ps_table_model_set_table (PsTableModel *self, PsTable *table);

G_END_DECLS
