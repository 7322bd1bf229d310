#pragma once

#include "ps-splits.h"
#include "ps-table.h"

G_BEGIN_DECLS

#define PS_TYPE_SPLIT (ps_split_get_type ())

/* The cost of a selection, or of one function in it, in a few parts. It is immutable, and can be
 * made on any thread. Properties:
 *
 *   table, has-rows
 *   note, has-note   what to know when reading the rows
 *   has-callees      PsScope.only_self would make a difference
 */
G_DECLARE_FINAL_TYPE (PsSplit, ps_split, PS, SPLIT, GObject)

typedef PsSplit *(*PsSplitFunc) (const PsSelection *selection,
                                 PsScope scope,
                                 GCancellable *cancellable);

/* Running, preempted and blocked. The profile must have wall-clock time. */
PsSplit *
ps_split_new_by_state (const PsSelection *selection, PsScope scope, GCancellable *cancellable);

/* By the level of the memory hierarchy that served the accesses. */
PsSplit *
ps_split_new_by_memory (const PsSelection *selection, PsScope scope, GCancellable *cancellable);

G_END_DECLS
