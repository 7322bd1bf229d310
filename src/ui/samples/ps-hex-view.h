#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_HEX_VIEW (ps_hex_view_get_type ())

/* Read-only bytes in three columns, for a GtkScrolledWindow. It draws only the lines in sight.
 *
 *   selection-changed (gboolean by_user)
 *   menu-requested (double x, double y)
 */
G_DECLARE_FINAL_TYPE (PsHexView, ps_hex_view, PS, HEX_VIEW, GtkWidget)

/* Clears the selection. @bytes may be NULL. */
void ps_hex_view_set_bytes (PsHexView *self, GBytes *bytes);

/* Borrowed. */
const guint8 *ps_hex_view_get_data (PsHexView *self, gsize *size);

/* Scrolls to the range, which is cut to fit the bytes. A @length of zero selects nothing. */
void ps_hex_view_select (PsHexView *self, gsize start, gsize length, gboolean by_user);

/* Returns the length. */
gsize ps_hex_view_get_selection (PsHexView *self, gsize *start);

guint ps_hex_view_get_bytes_per_line (PsHexView *self);

/* Where the digits of a byte are, in the widget's coordinates. */
void ps_hex_view_get_byte_bounds (PsHexView *self, gsize offset, graphene_rect_t *bounds);

G_END_DECLS
