#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_COLUMNS_LAYOUT (ps_columns_layout_get_type ())

/* Sets a widget's children in equal columns: as many as have @width each. A child goes under the
 * column that is shortest so far. */
G_DECLARE_FINAL_TYPE (PsColumnsLayout, ps_columns_layout, PS, COLUMNS_LAYOUT, GtkLayoutManager)

GtkLayoutManager *ps_columns_layout_new (int width, int spacing);

G_END_DECLS
