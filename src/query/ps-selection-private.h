#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* The event that rows must have; PS_NONE too when they all have it. */
static inline guint32
ps_selection_event_to_check (const PsSelection *self)
{
  return self->event != PS_NONE && self->total.samples < self->samples->n ? self->event : PS_NONE;
}

/* The cost of each of the profile's paths in each of @n_groups, one group after the other. @groups
 * has one for each of the profile's threads, and is NULL for a single group. Paths that the query
 * drops have their cost too. Free with g_free(). */
PsCost *ps_selection_tally (const PsSelection *self,
                            const guint32 *groups,
                            guint32 n_groups,
                            GCancellable *cancellable);

G_END_DECLS
