#pragma once

#include <stdio.h>

#include "ps-diff.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* The first @limit of the kept spans, longest first. Their starts count from @origin. */
PsTable *ps_span_table_new (PsProfile *profile, PsSpans *spans, guint limit, guint64 origin);

static inline const PsSpan *
ps_span_table_get_span (const PsSpans *spans, guint row)
{
  return ps_spans_get_ranked (spans, spans->first_kept + spans->n_kept - 1 - row);
}

/* Sentences about the begins and ends that made no span; NULL when there were none. */
char *ps_spans_dup_caveat (const PsSpans *spans);

/* Which spans a result of ps_spans_compare() sets against which, and what one of each costs. */
char *ps_span_comparison_describe (const PsDiff *diff);

typedef struct
{
  guint limit;            /* of the longest spans of a kind */
  GPtrArray *comparisons; /* results of ps_spans_compare(), shown in place of those; or NULL */
  gboolean with_noise;
  guint width; /* of the terminal, or zero */
} PsSpanOutputOptions;

/* @kinds has PsSpans of @profile. Text has the details only where there is one. */
void ps_spans_write_text (FILE *out,
                          PsProfile *profile,
                          const GPtrArray *kinds,
                          const PsSpanOutputOptions *options);
void ps_spans_write_json (FILE *out,
                          PsProfile *profile,
                          const GPtrArray *kinds,
                          const PsSpanOutputOptions *options);

G_END_DECLS
