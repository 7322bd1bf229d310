#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Sets a widget's children in one line at their natural width, and leaves out those that do not
 * fit, so that it needs no width itself. The child that expands takes less instead, or all the
 * rest.
 */
GtkLayoutManager *ps_timeline_bar_layout_new (int spacing);

/* Children with a higher rank are left out first, and among equals the last. The default is 0. */
void ps_timeline_bar_set_rank (GtkWidget *child, guint rank);

G_END_DECLS
