#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* Activity over time. A timeline is the tracks of a profile, and bins are the cost of some of them
 * across some stretch of time. Binning is one pass over the sample columns, with no index, so it
 * costs no memory for each sample: do it in a worker, for what is on screen, and stretch the last
 * result meanwhile. Both are immutable. */

typedef enum
{
  PS_TRACK_PROCESS, /* the sum of the threads that follow it */
  PS_TRACK_THREAD,
  PS_TRACK_CPU,
} PsTrackKind;

typedef struct
{
  PsTrackKind kind;
  const char *name; /* NULL for a CPU */
  gint32 number;    /* its pid, tid or CPU */
  gint32 pid;
  guint32 process;   /* its track; PS_NONE for all but the threads of a process that has several */
  guint32 n_threads; /* of a process */
  guint64 samples;
} PsTrack;

typedef struct
{
  PsProfile *profile;
  guint64 start, end; /* of the recording; `end` is later */
  /* Processes with their threads, the busiest first, and from `first_cpu` on the CPUs by number. */
  PsTrack *tracks;
  guint32 n_tracks, first_cpu;
  gboolean has_waits, has_marks, has_lost, has_throttled;

  /*< private >*/
  guint32 *thread_tracks; /* for each of the profile's threads */
  guint32 *cpu_tracks;    /* by the CPU as guint16 */
  PsIdMap tid_tracks;
  guint32 main_event; /* that tells how busy a thread was; PS_NONE when there are no samples */
  gboolean has_clock; /* running time was sampled */
  GArray *runs;
} PsTimeline;

PsTimeline *ps_timeline_new (PsProfile *profile);
PsTimeline *ps_timeline_ref (PsTimeline *self);
void ps_timeline_unref (PsTimeline *self);

const char *ps_timeline_get_function_name (const PsTimeline *self, guint32 function);
const char *ps_timeline_get_event_name (const PsTimeline *self, guint32 event);

/* The `start` and `end` that a timeline of @profile has. */
void ps_timeline_find_extent (const PsProfile *profile, guint64 *start, guint64 *end);

/* The row of @to that comes from the same record as @row of @from, or PS_NONE. */
guint32 ps_timeline_match_row (const PsSamples *from, guint32 row, const PsSamples *to);

/* Whether @profile has samples at more than one time. */
gboolean ps_timeline_suits (const PsProfile *profile);

/* Whether samples of @event are drawn as marks: tracepoints and BPF output. */
gboolean ps_timeline_is_mark (const PsEvent *event);

typedef enum
{
  PS_SERIES_RUNNING,   /* the cost of the event, whatever the filters */
  PS_SERIES_KEPT,      /* the part of that which the filters keep */
  PS_SERIES_FUNCTION,  /* the part of that with the function on the stack */
  PS_SERIES_PREEMPTED, /* nanoseconds, as the next two are */
  PS_SERIES_BLOCKED,
  PS_SERIES_FUNCTION_WAITING,
  PS_N_SERIES,
} PsSeries;

typedef struct
{
  double values[PS_N_SERIES];
  guint32 lost;       /* records that the kernel dropped */
  guint32 marks;      /* tracepoint and BPF samples */
  guint16 mark_event; /* of the last of those */
  guint16 throttled;
} PsBin;

typedef struct
{
  guint64 start;
  guint64 step; /* nanoseconds in a bin; not zero */
  guint32 n_bins;
  guint32 function; /* or PS_NONE */
} PsBinning;

typedef struct
{
  PsBinning binning;
  PsUnit unit;
  /* The cost is time on a CPU, so that a value divided by `step` is the number of busy processors.
   * It is from the thread switches where those are known, and samples only say how it divides. */
  gboolean is_cpu_time;
  PsBin *losses; /* of the whole recording, whichever track they hit */

  /*< private >*/
  PsBin **tracks;
  guint32 n_tracks;
} PsBins;

/* Bins @tracks for the event, filters and transforms of @selection. NULL when it is cancelled. */
PsBins *ps_bins_new (const PsTimeline *timeline,
                     const PsSelection *selection,
                     PsBinning binning,
                     const guint32 *tracks,
                     guint n_tracks,
                     GCancellable *cancellable);
void ps_bins_free (PsBins *self);

/* NULL for a track that was not asked for. */
const PsBin *ps_bins_get_track (const PsBins *self, guint32 track);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTimeline, ps_timeline_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsBins, ps_bins_free)

G_END_DECLS
