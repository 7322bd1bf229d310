#pragma once

#include <gtk/gtk.h>

#include "ps-span-stats.h"

G_BEGIN_DECLS

#define PS_TYPE_SPAN_HISTOGRAM_VIEW (ps_span_histogram_view_get_type ())

/* The lengths of spans as bars, of which the pointer or the keys choose a range. Signal:
 *
 *   range-chosen (guint64 least, guint64 most)   as in PsSpanQuery; both zero for no range
 */
G_DECLARE_FINAL_TYPE (
    PsSpanHistogramView, ps_span_histogram_view, PS, SPAN_HISTOGRAM_VIEW, GtkWidget)

/* Copies @histogram. */
void ps_span_histogram_view_show (PsSpanHistogramView *self, const PsSpanHistogram *histogram);

G_END_DECLS
