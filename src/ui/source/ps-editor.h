#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Opens the file at the absolute @path in the user's text editor, at @line where that editor takes
 * one. A failure is told in a toast over @widget.
 *
 * A recording chooses the path, so the file never goes to the program for its own type: that could
 * be one that runs it. */
void ps_editor_open (GtkWidget *widget, const char *path, guint line);

G_END_DECLS
