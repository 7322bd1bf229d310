#pragma once

#include "ps-annotation.h"

G_BEGIN_DECLS

/* The natural loops of @instructions, which are all those of some symbols: cycles of the
 * control-flow graph that are entered only at their head. Sets each one's `starts_block` and
 * `loop`, and gives the PsLoops. */
GArray *ps_loops_find (GArray *instructions);

/* Gives the new loop's number, or @outer when it would lie too deep. */
guint32 ps_loops_add (GArray *loops, guint64 head, guint32 outer);

G_END_DECLS
