#pragma once

#include <gtk/gtk.h>

#include "ps-comparison.h"

G_BEGIN_DECLS

/* Fills @box with the recordings before and after, and the buttons that add and remove them. With
 * @reverse the open recording, at @open_path, is before. */
void ps_compare_sides_fill (GtkBox *box,
                            PsComparison *comparison,
                            const char *open_path,
                            gboolean reverse);

/* "old.data → perf.data", or "3 runs → 3 runs" */
char *ps_compare_sides_describe (PsComparison *comparison, const char *open_path, gboolean reverse);

G_END_DECLS
