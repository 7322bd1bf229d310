#pragma once

#include "ps-symbol-table.h"

G_BEGIN_DECLS

/* If the symbol of @piece is one that a linker for @machine gives to code of its own, makes it a
 * stub or a veneer, with the name of its target kept in @strings. */
void ps_veneer_recognise (PsPiece *piece, guint machine, GStringChunk *strings);

G_END_DECLS
