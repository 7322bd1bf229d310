#pragma once

#include "ps-symbol-table.h"

G_BEGIN_DECLS

/* Fills the @pieces of the addresses that are in PLT stubs, with names kept in @strings. A stub
 * for an indirect function gets no name, but its resolver's address in @resolvers. */
void ps_plt_look_up (const PsElfFile *file,
                     const PsAddresses *addresses,
                     PsPiece *pieces,
                     guint64 *resolvers,
                     GStringChunk *strings);

/* The same for the stubs and slots that @calls go through. Each is the last byte of a call. */
void ps_plt_look_up_calls (const PsElfFile *file,
                           const PsAddresses *calls,
                           PsPiece *pieces,
                           guint64 *resolvers,
                           GStringChunk *strings);

G_END_DECLS
