#pragma once

#include "ps-symbol-table.h"

G_BEGIN_DECLS

/* Fills each empty one of @pieces with the function that .eh_frame says holds its address. */
void ps_nameless_look_up (const PsElfFile *file, const PsAddresses *addresses, PsPiece *pieces);

G_END_DECLS
