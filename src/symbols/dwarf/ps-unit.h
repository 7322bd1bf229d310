#pragma once

#include "ps-subprograms.h"
#include "ps-split-unit.h"

G_BEGIN_DECLS

/* The addresses that fall in one compilation unit, and the room for their answers. */
typedef struct
{
  const PsDwarfImage *image;
  Dwarf_Die die;
  const PsSplitUnit *split; /* or NULL */
  PsSubprograms *origins;
  gboolean with_lines, with_callees;

  PsAddresses addresses;
  PsSourceStack *stacks;
} PsUnitQuery;

/* Fills `stacks`, and returns the block that their frames are in, for g_free(). Sets @damaged when
 * some of the unit cannot be read. */
PsSourceFrame *ps_unit_resolve (PsUnitQuery *self, gboolean *damaged);

G_END_DECLS
