#pragma once

#include "ps-subprograms.h"

G_BEGIN_DECLS

/* Fills the PsDefinition of each name in @wanted that @unit defines as a function. */
void ps_definitions_find (GHashTable *wanted,
                          Dwarf_Die *unit,
                          PsSubprograms *origins,
                          gboolean with_lines);

G_END_DECLS
