#pragma once

#include "ps-objects.h"
#include "ps-spaces.h"

G_BEGIN_DECLS

/* Programs copy their code onto huge pages at its own address, where it looks like generated code.
 * Changes @mapping, which @record is about to add to the code @space, so that such code stays with
 * its file. FALSE when nothing is left to add. */
gboolean ps_moved_code_adjust (PsMapping *mapping,
                               const PsSideBand *record,
                               const PsSpaces *spaces,
                               guint32 space,
                               const PsObjects *objects);

G_END_DECLS
