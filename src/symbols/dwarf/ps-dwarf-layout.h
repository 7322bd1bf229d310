#pragma once

#include <elfutils/libdw.h>

#include "ps-type-layout.h"

G_BEGIN_DECLS

/* The layout of the type at @die and of all that it holds by value. */
PsTypeLayout *ps_dwarf_read_layout (Dwarf_Die *die, gboolean big_endian, GError **error);

/* Steps from @die over typedefs, qualifiers and type-unit stubs. FALSE for void. */
gboolean ps_dwarf_peel_type (Dwarf_Die *die, Dwarf_Die *result);

G_END_DECLS
