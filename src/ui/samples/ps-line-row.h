#pragma once

#include <gtk/gtk.h>

#include "ps-sample-model.h"

G_BEGIN_DECLS

#define PS_TYPE_LINE_ROW (ps_line_row_get_type ())

/* Shows one line of a sample's details. */
G_DECLARE_FINAL_TYPE (PsLineRow, ps_line_row, PS, LINE_ROW, GtkBox)

/* The row of @item, whose texts follow its PsSampleLine. Restyle it when that has changed. */
GtkWidget *ps_line_row_new (GtkListItem *item);
void ps_line_row_restyle (GtkListItem *item);

G_END_DECLS
