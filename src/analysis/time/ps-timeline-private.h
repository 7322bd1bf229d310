#pragma once

#include "ps-timeline.h"

G_BEGIN_DECLS

#define PS_N_CPU_SLOTS (G_MAXUINT16 + 1)

static inline guint64
ps_add_saturating (guint64 a, guint64 b)
{
  return a + MIN (b, G_MAXUINT64 - a);
}

typedef struct
{
  guint64 from, to;
  guint32 thread;
  gint16 cpu;
} PsRunSpan;

/* PsRunSpan, in no order; NULL when the recording does not show every switch. */
GArray *ps_timeline_find_runs (const PsTimeline *self);

G_END_DECLS
