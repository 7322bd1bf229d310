#pragma once

#include "ps-load-private.h"

G_BEGIN_DECLS

/* Runs when all objects are resolved and the stacks merged, before functions are built. @gaps are
 * those of ps_load_find_gaps(). It adds sites and locations at the ends of their tables. Until it
 * is named, such a location has in `first_frame` its index among the addresses of its object's
 * names. */
void ps_load_choose_aliases (PsLoad *load, const GArray *gaps);

G_END_DECLS
