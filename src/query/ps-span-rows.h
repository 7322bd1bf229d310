#pragma once

#include "ps-spans.h"

G_BEGIN_DECLS

/* The spans that @query asks for; it must name some. Fails with G_OPTION_ERROR. */
PsSpans *ps_spans_select (const PsSpanScope *scope, const PsSpanQuery *query, GError **error);

/* For each of the profile's `samples`, whether it lies in a kept span and in the scope's times.
 * Free with g_free(). */
guint8 *ps_spans_mark_samples (const PsSpans *self, const PsSpanScope *scope);

/* For each of @rows, which are in the form of the profile's `wall_clock`, the nanoseconds of it
 * that lie in a kept span of its own thread and in the scope's times. A CPU sample counts whole or
 * not at all. With a @tid other than zero the rows are that thread's critical path, and all are cut
 * to its spans. Free with g_free(). */
guint64 *ps_spans_clip_rows (const PsSpans *self,
                             const PsSpanScope *scope,
                             const PsSamples *rows,
                             gint32 tid);

G_END_DECLS
