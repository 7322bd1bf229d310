#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* For a view that learns its extent while it is being allocated. An automatic scrollbar would come
 * and go at that point, and GTK may then draw an empty window. This one is always allocated, and
 * only out of sight while there is nothing to scroll. */
void ps_scroller_keep_scrollbar (GtkScrolledWindow *scroller, GtkOrientation orientation);

G_END_DECLS
