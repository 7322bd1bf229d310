#pragma once

#include "ps-subprograms.h"

G_BEGIN_DECLS

/* Fills the PsDefinition of each name in @wanted that a unit of @dwarf defines as a function. */
void
ps_definitions_find (GHashTable *wanted, Dwarf *dwarf, PsSubprograms *origins, gboolean with_lines);

G_END_DECLS
