#pragma once

#include <gtk/gtk.h>

#include "ps-sample-model.h"

G_BEGIN_DECLS

#define PS_TYPE_LINE_ROW (ps_line_row_get_type ())

/* Shows one line of a sample's details. */
G_DECLARE_FINAL_TYPE (PsLineRow, ps_line_row, PS, LINE_ROW, GtkBox)

void ps_line_row_set_line (PsLineRow *self, const PsLine *line);

G_END_DECLS
