#pragma once

#include "ps-chart.h"

G_BEGIN_DECLS

/* The stretches in which a thread did something that it seldom does, or did it for far longer than
 * it usually does: the stalls of a frame loop, without anyone having to say what a frame is.
 *
 * A box of the chart is unusual when it lasts 10 ms or more, is no accident of sampling, and the
 * boxes of its call that are at least half as long fill under a tenth of its thread's life. */

typedef struct
{
  PsChartBox box;     /* the outermost that is unusual */
  PsChartBox culprit; /* the one in it that is blamed */
  guint32 cause;
  gboolean is_rare;      /* the culprit's call is seldom seen outside such stretches */
  gboolean is_preempted; /* it stands out only because its thread had to wait for a CPU */
} PsStretch;

/* The stretches that one call accounts for; or all that are preempted, whose call is the root. */
typedef struct
{
  guint32 call;
  guint32 function; /* of the call's `own` frame */
  guint32 n;
  guint64 total, longest;
  guint64 period;  /* how often they recur; zero when they do not, or not evenly */
  guint64 blocked; /* of the total */
} PsCause;

typedef struct
{
  PsChart *chart;
  PsStretch *stretches; /* by their start */
  PsCause *causes;      /* by their total, falling; preemption comes last */
  guint32 n_stretches, n_causes;
} PsUnusual;

/* It is immutable. When it is cancelled it lacks stretches. */
PsUnusual *ps_unusual_new (PsChart *chart, GCancellable *cancellable);

/* For the query of @selection over all of the time, and with waits where the recording has them. */
PsUnusual *
ps_unusual_new_with_waits (PsSelection *selection, GCancellable *cancellable, GError **error);
PsUnusual *ps_unusual_ref (PsUnusual *self);
void ps_unusual_unref (PsUnusual *self);

/* Of the stretches that lie partly between @from and @to, one of the first cause; or NULL. */
const PsStretch *ps_unusual_find (const PsUnusual *self, guint64 from, guint64 to);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsUnusual, ps_unusual_unref)

G_END_DECLS
