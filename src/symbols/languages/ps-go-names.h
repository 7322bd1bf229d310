#pragma once

#include "ps-go-table.h"
#include "ps-inlines.h"
#include "ps-names.h"
#include "ps-symbol-table.h"

G_BEGIN_DECLS

/* Gives the Go code among @addresses what symbols and DWARF did not: its piece and, as far as
 * @detail asks, its frames. @inlines may be NULL only below PS_DETAIL_INLINES. The answers point
 * into @table. */
void ps_go_names_fill (const PsGoTable *table,
                       const PsAddresses *addresses,
                       PsDetail detail,
                       PsPiece *pieces,
                       PsInlines *inlines);

G_END_DECLS
