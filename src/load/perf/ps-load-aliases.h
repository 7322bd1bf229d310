#pragma once

#include "ps-load-private.h"

G_BEGIN_DECLS

/* Runs when all objects are resolved and the stacks merged. It adds locations and sites at the ends
 * of their tables, and returns the PsNamedAddress of each new location, in its object's names. */
GArray *ps_load_choose_aliases (PsLoad *load);

G_END_DECLS
