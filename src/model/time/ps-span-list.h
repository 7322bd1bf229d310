#pragma once

#include "ps-span-stats.h"

G_BEGIN_DECLS

#define PS_TYPE_SPAN_LIST (ps_span_list_get_type ())

/* The spans of one kind under a query. It is immutable. Properties: table (the kept spans, longest
 * first), has-spans, has-caveat, and the texts count, p50, p90, p99, longest and caveat. */
G_DECLARE_FINAL_TYPE (PsSpanList, ps_span_list, PS, SPAN_LIST, GObject)

/* @events, as in PsSpanQuery, is for a selection that has no spans of its own. Any thread. */
PsSpanList *ps_span_list_new (PsSelection *selection, const char *events, GError **error);

const PsSpanHistogram *ps_span_list_get_histogram (PsSpanList *self);

gboolean ps_span_list_has_rows (PsSpanList *self);

/* Makes @spec keep the span in @row of the table, with its waits unless it names another cost. */
void ps_span_list_narrow (PsSpanList *self, guint row, PsQuerySpec *spec);

G_END_DECLS
