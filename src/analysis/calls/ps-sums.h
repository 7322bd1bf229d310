#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* Flat sums over a selection. A sample counts once for an entry, however often recursion repeats
 * it. Arrays come heaviest first, by self cost and then total, with no entry that has no samples.
 */
typedef struct
{
  guint32 id;
  PsCost self, total;
  gboolean inlined; /* a function that is inlined wherever it was sampled */
} PsSum;

/* Arrays of PsSum, whose ids are functions, dsos and threads. A thread that was renamed is one
 * entry, under its last name. */
GArray *ps_sum_functions (const PsSelection *selection);
GArray *ps_sum_dsos (const PsSelection *selection);
GArray *ps_sum_threads (const PsSelection *selection);

/* The functions next to @function, by `total`: the cost of the samples with that call. Their `self`
 * is the part of it where the called function is the leaf. */
GArray *ps_sum_callers (const PsSelection *selection, guint32 function);
GArray *ps_sum_callees (const PsSelection *selection, guint32 function);

G_END_DECLS
