#pragma once

#include <stdio.h>

#include "ps-selection.h"

G_BEGIN_DECLS

/* One line for each distinct stack, in the order of their names: "COMM;outermost;…;leaf COUNT".
 * The count is of samples, or the sum of their periods. A ';' in a name becomes ':'. */
void ps_folded_write (FILE *out, PsSelection *selection, gboolean by_period);

G_END_DECLS
