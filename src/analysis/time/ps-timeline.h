#pragma once

#include "ps-selection.h"
#include "ps-spans.h"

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
  PS_TRACK_ALL,   /* the sum of all threads but the idle task */
  PS_TRACK_EVENT, /* the cost of one event, whichever the query has chosen */
  PS_TRACK_FIELD, /* the values of a number in that event's payload */
} PsTrackKind;

/* The samples that can be drawn as marks: those of tracepoints and BPF output. */
typedef enum
{
  PS_MARKS_SCHEDULER = 1 << 0,
  PS_MARKS_OTHER = 1 << 1,
} PsMarks;

typedef struct
{
  PsTrackKind kind;
  const char *name; /* NULL for a CPU and for all threads */
  gint32 number;    /* its pid, tid, CPU or event */
  gint32 pid;
  guint32 process;   /* its track; PS_NONE for all but the threads of a process that has several */
  guint32 n_threads; /* of a process */
  guint64 samples;
  guint64 first, last; /* the signs of life of a thread or a process */
} PsTrack;

typedef struct _PsPlots PsPlots;

typedef struct
{
  PsProfile *profile;
  guint64 start, end; /* of the recording; `end` is later */
  /* Processes with their threads, the busiest first; from `first_cpu` on the CPUs by number; the
   * track `all`; and then each event with its fields. */
  PsTrack *tracks;
  guint32 n_tracks, first_cpu, all;
  guint32 *thread_tracks; /* for each of the profile's threads */
  guint32 *cpu_tracks;    /* by the CPU as guint16 */
  gboolean has_waits, has_lost, has_throttled;
  PsMarks marks;  /* the kinds that there are */
  PsSpans *spans; /* of the first evident pair of events; or NULL */

  /*< private >*/
  guint32 *by_start; /* the tracks before `first_cpu`, in another order */
  PsIdMap tid_tracks;
  guint32 main_event; /* that tells how busy a thread was; PS_NONE when there are no samples */
  gboolean has_clock; /* running time was sampled */
  GArray *runs;
  guint32 *waits;      /* rows of `wall_clock`, by track and then by time */
  guint32 *first_wait; /* into those, for each thread's track and one more */
  guint8 *mark_kinds;  /* PsMarks, for each event */
  PsPlots *plots;
} PsTimeline;

PsTimeline *ps_timeline_new (PsProfile *profile);
PsTimeline *ps_timeline_ref (PsTimeline *self);
void ps_timeline_unref (PsTimeline *self);

const char *ps_timeline_get_function_name (const PsTimeline *self, guint32 function);
const char *ps_timeline_get_event_name (const PsTimeline *self, guint32 event);
PsUnit ps_timeline_get_event_unit (const PsTimeline *self, guint32 event);
const PsTask *ps_timeline_get_task (const PsTimeline *self, guint32 task);

/* PS_NONE for a task of which nothing was recorded, and for PS_NONE. */
guint32 ps_timeline_get_task_track (const PsTimeline *self, guint32 task);

/* The `start` and `end` that a timeline of @profile has. */
void ps_timeline_find_extent (const PsProfile *profile, guint64 *start, guint64 *end);

/* The time stamp that the window's clocks count from: the `start` of a timeline. */
guint64 ps_timeline_find_origin (const PsProfile *profile);

/* The row of @to that is the same sample or wait as @row of @from, or PS_NONE. Each is one of the
 * profile's tables or the rows of a critical path. A wait matches the sample that it began with. */
guint32 ps_timeline_match_row (const PsProfile *profile,
                               const PsSamples *from,
                               guint32 row,
                               const PsSamples *to);

/* Whether @profile has samples at more than one time. */
gboolean ps_timeline_suits (const PsProfile *profile);

/* Whether @row of @samples, which is any table that ps_timeline_match_row() takes, is a wait, and
 * not a sample. */
gboolean ps_timeline_is_wait (const PsProfile *profile, const PsSamples *samples, guint32 row);

/* Whether it is time of which the records were lost. That counts as a wait, but is not drawn. */
gboolean ps_timeline_is_gap (const PsProfile *profile, const PsSamples *samples, guint32 row);

/* A sample or a wait. `samples` is NULL for none. */
typedef struct
{
  const PsSamples *samples;
  guint32 row;
} PsTimelineItem;

/* The time that @item stands for, which may be an instant. */
PsTimeRange ps_timeline_get_item_time (const PsTimeline *self, PsTimelineItem item);

/* What @track did at @time, give or take @reach: of the waits and the samples of @selection's event
 * there, one with the stack that took most of the time. What the filters keep comes first. The cost
 * grows with the number of samples within reach. */
PsTimelineItem ps_timeline_pick (const PsTimeline *self,
                                 const PsSelection *selection,
                                 guint32 track,
                                 guint64 time,
                                 guint64 reach);

/* The same kind of item that comes next after @time, or last before it, and that filters keep. */
PsTimelineItem ps_timeline_step (const PsTimeline *self,
                                 const PsSelection *selection,
                                 guint32 track,
                                 guint64 time,
                                 gboolean forward);

/* The innermost of @spans that lies on @track within @reach of @time, or NULL. */
const PsSpan *ps_timeline_pick_span (
    const PsTimeline *self, const PsSpans *spans, guint32 track, guint64 time, guint64 reach);

typedef enum
{
  PS_TRACK_COLLAPSED = 1 << 0,
  PS_TRACK_HIDDEN = 1 << 1,
  PS_TRACK_PINNED = 1 << 2,
  PS_TRACK_UNMATCHED = 1 << 3, /* set by ps_timeline_search() */
} PsTrackFlags;

/* The PsTrackFlags that each track starts with. Free with g_free(). */
guint8 *ps_timeline_new_flags (const PsTimeline *self);

/* Looks for @text in the names and numbers of the tracks. A process matches for all of its threads,
 * and is listed and opened for any of them. */
void ps_timeline_search (const PsTimeline *self, const char *text, guint8 *flags);

/* Replaces @rows by the tracks to show for the time in @sight, and returns how many of them, at the
 * start, are pinned. Those are always listed. */
guint ps_timeline_list (const PsTimeline *self,
                        const guint8 *flags,
                        gboolean by_cpu,
                        gboolean by_start,
                        PsTimeRange sight,
                        GArray *rows);

typedef enum
{
  PS_SERIES_RUNNING,   /* the cost of the event, whatever the filters */
  PS_SERIES_KEPT,      /* the part of that which the filters keep */
  PS_SERIES_FUNCTION,  /* the part of that with the function on the stack */
  PS_SERIES_PREEMPTED, /* waiting for a CPU; nanoseconds, as those that follow are */
  PS_SERIES_BLOCKED,
  PS_SERIES_FUNCTION_WAITING, /* the part of both with the function on the stack */
  PS_SERIES_DROPPED_WAITING,  /* the part of both that the filters drop */
  PS_N_SERIES,
} PsSeries;

typedef struct
{
  double values[PS_N_SERIES];
  double least, most; /* of a field, where `marks` is not zero */
  guint32 lost;       /* records that the kernel dropped */
  guint32 marks;      /* tracepoint and BPF samples */
  guint16 mark_event; /* of the last of those */
  guint8 throttled;
  /* A bit for each depth of nesting: a span lies here, one that is kept does, and one starts here.
   */
  guint8 spans, kept_spans, span_starts;
} PsBin;

typedef struct
{
  guint64 start;
  guint64 step; /* nanoseconds in a bin; not zero */
  guint32 n_bins;
  guint32 function; /* or PS_NONE */
  PsMarks marks;
  /* For each thread's track, whether the tracks of events and fields keep it; NULL for all. It is
   * not kept in the result, and nor are the spans, which may be NULL too. */
  const guint8 *picked;
  const PsSpans *spans;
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

/* The first time that a field is asked for, this reads its event's records.
 *
 * Bins @tracks for the event, filters and transforms of @selection. NULL when it is cancelled. */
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
