#pragma once

#include <elfutils/libdw.h>

#include "ps-unwind-state.h"

G_BEGIN_DECLS

/* Runs a DWARF expression of an unwind table, as libdw decoded it, and gives the top of its stack.
 * @cfa is NULL while the expression is the one that computes it. Whatever is malformed, endless or
 * not allowed in such tables gives PS_UNWIND_UNKNOWN. */
PsUnwindResult ps_unwind_expression_run (const Dwarf_Op *ops,
                                         gsize n_ops,
                                         const PsUnwindState *state,
                                         const guint64 *cfa,
                                         guint64 *value);

G_END_DECLS
