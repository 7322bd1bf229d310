#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The part of a query that keeps only what happened within spans. Zeroed memory keeps everything.
 * The limits apply in the order of the fields. */
typedef struct
{
  char *events;        /* "BEGIN,END" or "MARK"; NULL for no spans */
  guint64 least, most; /* nanoseconds; spans are shorter than `most`, unless it is zero */
  double slowest;      /* the share of the spans to keep, longest first; zero for all */
  gboolean typical;    /* in place of those, the middle half of the shorter ones */
} PsSpanQuery;

/* Whether it keeps some spans and not others. */
static inline gboolean
ps_span_query_has_limits (const PsSpanQuery *self)
{
  return self->least > 0 || self->most > 0 || self->slowest > 0;
}

PsSpanQuery ps_span_query_copy (const PsSpanQuery *self);
void ps_span_query_clear (PsSpanQuery *self);
gboolean ps_span_query_equal (const PsSpanQuery *a, const PsSpanQuery *b);

/* For --span, --duration, --slowest and --typical. */
gboolean
ps_span_query_parse (PsSpanQuery *self, const char *option, const char *value, GError **error);

/* Appends the options that give @self again, as owned strings. */
void ps_span_query_add_arguments (const PsSpanQuery *self, GPtrArray *arguments);

G_END_DECLS
