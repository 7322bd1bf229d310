#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Sets a widget's children side by side at their natural width, and starts another line when one is
 * full, as words in a paragraph. A child with "hexpand" stays in a line that has room for its least
 * width, and takes what is left of it. */
GtkLayoutManager *ps_wrap_layout_new (void);

#define PS_TYPE_WRAP_BOX (ps_wrap_box_get_type ())

/* A widget with that layout, for templates. With the style class "page-toolbar" it is a toolbar. */
G_DECLARE_FINAL_TYPE (PsWrapBox, ps_wrap_box, PS, WRAP_BOX, GtkBox)

G_END_DECLS
