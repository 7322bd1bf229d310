#pragma once

#include "ps-diff.h"

G_BEGIN_DECLS

#define PS_DEFAULT_SLOWEST 0.1

/* What to compare spans by, beside wall-clock time: the selection's event, unless that only marks
 * moments, and else the first that measures work. NULL when there is none. */
char *ps_selection_dup_work_event (const PsSelection *selection);

/* Compares the slow spans of @events with the typical ones, in the cost of @event and under the
 * rest of the selection's query. The slow ones are those that the query's limits choose, or else
 * the slowest tenth. The selections of the result have the spans of each side. Fails with
 * PS_ERROR_NOT_FOUND when a side has none, or @event is NULL. */
PsDiff *ps_spans_compare (const PsSelection *selection,
                          const char *events,
                          const char *event,
                          GCancellable *cancellable,
                          GError **error);

G_END_DECLS
