#pragma once

#include "ps-query-spec.h"
#include "ps-span-kinds.h"
#include "ps-span-query.h"

G_BEGIN_DECLS

/* A request, a frame or a call: the time from one sample of a thread to a later one. */
typedef struct
{
  guint64 start, end;
  guint32 begin_row, end_row; /* of the profile's `samples` */
  guint32 thread;             /* at its start */
  guint32 depth;              /* how many of the others it lies within */
  guint32 outer;              /* the index of the innermost of those, or PS_NONE */
} PsSpan;

/* Where to look for spans. Everything is borrowed. */
typedef struct
{
  const PsProfile *profile;
  const guint8 *thread_kept; /* NULL for all */
  const GArray *times;       /* PsTimeRange, rising. A span that reaches into one is taken whole */
} PsSpanScope;

/* The spans of one kind in a scope, and those of them that a query keeps. It is immutable. */
typedef struct
{
  PsSpanKind kind;
  PsSpan *spans; /* by rising start */
  guint32 n;
  guint32 *ranked;            /* indexes into `spans`, by rising duration */
  guint32 first_kept, n_kept; /* in `ranked` */
  guint8 *kept;               /* for each of `spans` */

  /* These are in none of the above, since their lengths are not known. */
  guint32 unfinished; /* begins with no end */
  guint32 cut;        /* of those, the ones that were open when records were lost */
  guint32 unstarted;  /* ends with no begin */
} PsSpans;

/* A PsSpans for each of @kinds, from one pass over the samples. No event may be in two kinds. Only
 * the limits of @query matter. */
GPtrArray *ps_spans_find (const PsSpanScope *scope,
                          const PsSpanKind *kinds,
                          guint n_kinds,
                          const PsSpanQuery *query);
PsSpans *ps_spans_ref (PsSpans *self);
void ps_spans_unref (PsSpans *self);

static inline guint64
ps_span_get_duration (const PsSpan *self)
{
  return self->end - self->start;
}

static inline const PsSpan *
ps_spans_get_ranked (const PsSpans *self, guint32 rank)
{
  return &self->spans[self->ranked[rank]];
}

/* How many spans take less than @duration. */
guint32 ps_spans_count_shorter (const PsSpans *self, guint64 duration);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSpans, ps_spans_unref)

G_END_DECLS
