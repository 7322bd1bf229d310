#pragma once

#include "ps-span-query.h"

G_BEGIN_DECLS

/* Spans in words, for people. */

/* "read", "request__begin → request__end", "Each frame"; from the text of PsSpanQuery.events. */
char *ps_span_format_kind (const char *events);

/* "Spans: read" */
char *ps_span_format_events (const PsSpanQuery *query);

/* "Slowest 10 %", "2.00 ms to 8.00 ms"; NULL when all spans are kept. */
char *ps_span_format_limits (const PsSpanQuery *query);

G_END_DECLS
