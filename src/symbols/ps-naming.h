#pragma once

#include "ps-inlines.h"
#include "ps-names.h"
#include "ps-symbol-table.h"

G_BEGIN_DECLS

typedef enum
{
  PS_NAMING_MANGLED = 1 << 0,      /* symbols are shown as they are */
  PS_NAMING_LINKER_FOLDS = 1 << 1, /* the linker is one that can fold identical code */
} PsNamingFlags;

/* What DWARF must be asked so that the aliases among @pieces can be told apart. Clear it with
 * ps_inlines_query_clear(), after the names are built. */
PsInlinesQuery
ps_naming_plan_query (const PsAddresses *addresses, const PsPiece *pieces, gboolean with_lines);

/* Joins what the symbol tables and DWARF say of each address. @inlines may be NULL. */
PsNames *ps_naming_build (const PsInlinesQuery *query,
                          const PsPiece *pieces,
                          const PsInlines *inlines,
                          PsNamingFlags flags);

G_END_DECLS
