#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* What threads did with their time, whichever event a query shows. */

/* The query of @selection, put to the samples that measure time on a CPU or to wall-clock time;
 * NULL when there are none. Costs are plain periods, and My Code is off. */
PsSelection *ps_select_cpu_time (const PsSelection *selection, GCancellable *cancellable);
PsSelection *ps_select_wall_clock (const PsSelection *selection, GCancellable *cancellable);

/* The nanoseconds that a sample of @event usually stands for; zero when that is not known. */
guint64 ps_event_get_tick (const PsEvent *event);

typedef enum
{
  PS_ROW_RUNNING,
  PS_ROW_READY,
  PS_ROW_BLOCKED,
} PsRowState;

/* A kept row of such a selection, cut to the query's time. */
typedef struct
{
  guint64 from, to;
  PsRowState state;
} PsRowSpan;

/* FALSE for a row that is not kept, has no time, or is an idle CPU's. */
gboolean ps_row_get_span (const PsSelection *selection, guint32 row, PsRowSpan *span);

G_END_DECLS
