#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* The events that make spans. With a single mark, `begin` and `end` are the same. */
typedef struct
{
  guint32 begin, end;
} PsSpanKind;

/* Reads "BEGIN,END" or "MARK". Fails with G_OPTION_ERROR. */
gboolean
ps_span_kind_find (const PsProfile *profile, const char *text, PsSpanKind *kind, GError **error);

/* The text that ps_span_kind_find() reads as @kind. */
char *ps_span_kind_dup_name (const PsProfile *profile, PsSpanKind kind);

/* Whether @event has a sample for every time that it happened, with the time and the thread. */
gboolean ps_event_marks_spans (const PsEvent *event);

/* The PsSpanKinds to offer unasked: events whose names make a pair, or with none of those, each
 * tracepoint and BPF output as a mark. No event is in two of them. */
GArray *ps_span_kinds_list (const PsProfile *profile);

G_END_DECLS
