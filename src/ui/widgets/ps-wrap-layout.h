#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Sets a widget's children side by side at their natural width, and starts another line when one is
 * full, as words in a paragraph. */
GtkLayoutManager *ps_wrap_layout_new (void);

G_END_DECLS
