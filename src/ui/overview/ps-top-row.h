#pragma once

#include <gtk/gtk.h>

#include "ps-summary-row.h"

G_BEGIN_DECLS

#define PS_TYPE_TOP_ROW (ps_top_row_get_type ())

/* Shows its "item". */
G_DECLARE_FINAL_TYPE (PsTopRow, ps_top_row, PS, TOP_ROW, GtkListBoxRow)

PsSummaryRow *ps_top_row_get_item (PsTopRow *self);
void ps_top_row_set_item (PsTopRow *self, PsSummaryRow *item);

G_END_DECLS
