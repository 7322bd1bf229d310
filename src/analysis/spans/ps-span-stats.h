#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* The PsSpans of the selection's own kind; with none, those of each evident kind that has any, the
 * greatest total first. */
GPtrArray *ps_selection_list_spans (const PsSelection *selection);

/* Of the kept spans. Percentiles are by nearest rank, so each is the length of a real span. */
typedef struct
{
  guint32 count;
  guint32 outermost; /* those that are not within another one */
  guint64 total;     /* of those, so that no time counts twice */
  guint64 min, p50, p90, p99, max;
} PsSpanStats;

PsSpanStats ps_spans_get_stats (const PsSpans *self);

/* The time that the span's thread was off the CPU in it. FALSE when the recording does not say. */
gboolean ps_span_get_waiting (const PsSpan *self, const PsProfile *profile, guint64 *nanoseconds);

#define PS_MOST_SPAN_BINS 64

/* The lengths of all spans, kept or not. Bin i is from `edges[i]` to just below `edges[i + 1]`.
 * Edges are round numbers, evenly spaced where the lengths are close, and else by their logarithm.
 */
typedef struct
{
  guint n_bins;
  guint64 edges[PS_MOST_SPAN_BINS + 1];
  guint32 counts[PS_MOST_SPAN_BINS], kept[PS_MOST_SPAN_BINS];
  guint32 tallest;
} PsSpanHistogram;

void ps_spans_get_histogram (const PsSpans *self, PsSpanHistogram *histogram);

G_END_DECLS
