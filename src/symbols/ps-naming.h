#pragma once

#include "ps-inlines.h"
#include "ps-symbol-table.h"

G_BEGIN_DECLS

/* Joins what symbol tables and DWARF say of @addresses, and decides which frames are of the same
 * function. @inlines may be NULL. */
PsNames *
ps_naming_build (const PsAddresses *addresses, const PsPiece *pieces, const PsInlines *inlines);

G_END_DECLS
