#pragma once

#include <gtk/gtk.h>

#include "ps-comparison.h"

G_BEGIN_DECLS

/* Fills @box with the recordings before and after, and the buttons that add and remove them. */
void ps_compare_sides_fill (GtkBox *box, PsComparison *comparison, const char *open_path);

G_END_DECLS
