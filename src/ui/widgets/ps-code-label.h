#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* For a wrapping label that holds a command or terms: keeps it left to right, and breaks its lines
 * only after a space, comma or slash where it can. Call it once the text is set. */
void ps_label_wrap_as_code (GtkLabel *label);

G_END_DECLS
