#pragma once

#include "ps-timeline.h"

G_BEGIN_DECLS

#define PS_N_CPU_SLOTS (G_MAXUINT16 + 1)
#define CANCEL_CHECK_MASK 0x3ffff
#define MAX_PERIOD 1000000000 /* of a clock, in nanoseconds */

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

/* Sets `waits` and `first_wait`. */
void ps_timeline_index_waits (PsTimeline *self);

/* The position in `waits` of the first wait of @track that ends after @time. */
guint32 ps_timeline_find_wait (const PsTimeline *self, guint32 track, guint64 time);

/* Whether the filters of @selection keep @item, which need not be of its event. */
gboolean ps_timeline_keeps (const PsSelection *selection, PsTimelineItem item);

/* For `spans`. */
PsSpans *ps_timeline_find_spans (const PsProfile *profile);

/* Appends the tracks of events and fields. */
PsPlots *ps_plots_new (PsProfile *profile, GArray *tracks);
void ps_plots_free (PsPlots *self);

/* The idle task is thread 0. */
static inline gboolean
ps_track_is_work (const PsTrack *track)
{
  return track->number != 0;
}

typedef struct
{
  PsBins *result;
  const PsTimeline *timeline;
  const PsSelection *selection;
  GCancellable *cancellable;
  guint8 *has_function; /* for each of the selection's paths; or NULL */
  guint64 start, end, step;
} Binner;

/* The rows of bins that a sample goes to: its thread's, its process's, its CPU's and that of all
 * threads, as far as they are wanted. */
typedef struct
{
  PsBin *rows[4];
  guint n;
} Targets;

static inline Targets
find_targets (const Binner *self, guint32 thread_track, gint32 cpu)
{
  guint32 tracks[] = {
    thread_track,
    thread_track != PS_NONE ? self->timeline->tracks[thread_track].process : PS_NONE,
    self->timeline->cpu_tracks[(guint16) cpu],
    thread_track != PS_NONE && ps_track_is_work (&self->timeline->tracks[thread_track])
        ? self->timeline->all
        : PS_NONE,
  };
  Targets targets = { .n = 0 };

  for (guint i = 0; i < G_N_ELEMENTS (tracks); i++)
    if (tracks[i] != PS_NONE && self->result->tracks[tracks[i]] != NULL)
      targets.rows[targets.n++] = self->result->tracks[tracks[i]];
  return targets;
}

/* Adds to the series from @first to @last, which nest. */
static inline void
add_to_bin (const Targets *targets, guint64 bin, PsSeries first, PsSeries last, double value)
{
  for (guint i = 0; i < targets->n; i++)
    for (PsSeries series = first; series <= last; series++)
      targets->rows[i][bin].values[series] += value;
}

/* A thread's spans do not overlap, so all of them together touch each bin about once. */
static inline void
add_span (const Binner *self,
          const Targets *targets,
          guint64 from,
          guint64 to,
          PsSeries first,
          PsSeries last)
{
  from = MAX (from, self->start) - self->start;
  to = CLAMP (to, self->start, self->end) - self->start;

  for (guint64 bin = from / self->step; from < to; bin++)
    {
      guint64 stop = MIN (to, (bin + 1) * self->step);

      add_to_bin (targets, bin, first, last, (double) (stop - from));
      from = stop;
    }
}

static inline gboolean
should_stop (const Binner *self, guint32 row)
{
  return (row & CANCEL_CHECK_MASK) == 0 && g_cancellable_is_cancelled (self->cancellable);
}

void ps_bin_waits (const Binner *self);
void ps_bin_plots (const Binner *self);
void ps_bin_spans (const Binner *self);

G_END_DECLS
