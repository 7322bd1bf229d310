#pragma once

#include "ps-critical-path.h"
#include "ps-event-choice.h"
#include "ps-rewrite.h"
#include "ps-spans.h"
#include "ps-waiter.h"

G_BEGIN_DECLS

/* A query put to a profile: which samples it keeps, and their cost for each distinct path after the
 * transforms. Trees, function lists and flame graphs are all sums over this. It is immutable, so
 * any thread may read it. */
typedef struct
{
  PsProfile *profile;
  PsQuerySpec *spec;
  const PsSamples *samples; /* the profile's `samples` or `wall_clock`, or the critical path's */
  PsCriticalPath *critical_path; /* NULL unless that is the cost */
  PsSpans *spans;                /* NULL unless the query has some */
  char *note;                    /* what a reader of this cost should know, translated; or NULL */
  /* The first of those that are summed: see ps_selection_has_event(). It is PS_NONE, and the name
   * NULL, for all events, wall-clock time and the critical path. */
  guint32 event;
  gboolean sums_cores;
  char *event_name;
  char *event_key;        /* the value of PsQuerySpec.event that chooses the same */
  PsUnit unit;            /* of ps_selection_value() */
  const guint64 *periods; /* the column that PsCost.period sums */
  PsCost total;           /* of the event */
  PsCost matched;         /* of what the query keeps */

  const PsStackTable *paths; /* after the transforms */
  const PsCost *self;        /* for each of those paths */
  PsCost *totals;            /* the same with all that lies below it */
  const guint32 *path_map;   /* from the profile's paths to those, or PS_NONE when dropped */

  GArray *times;                     /* PsTimeRange, rising, in nanoseconds */
  guint64 time_start, time_end;      /* around all of the query's time ranges */
  guint32 first_row, end_row;        /* no row outside these is kept */
  guint64 least_period, most_period; /* bounds of `periods` for the event */

  /* What ps_selection_keeps() asks, for passes that take a column at a time. Each has a flag for
   * every id, or is NULL when no row fails it. */
  guint8 *event_kept, *thread_kept, *cpu_kept, *path_kept, *row_kept;

  /*< private >*/
  PsRewrite rewrite;
  PsStackTable cut_paths; /* when the query takes frames off the rewritten ones */
  GBytes *recorded;       /* the PsCost of each of the profile's paths, before any is dropped */
  GBytes *whole;          /* the same for all rows of the event, if that has been needed */
  PsCost *own_self;       /* NULL when `recorded` will do */
  guint64 *own_periods;   /* when they are clipped to the times, or shared among threads */
  guint8 *idle_rows;      /* of `wall_clock`, when some are left out */
} PsSelection;

/* Fails with G_OPTION_ERROR for an unknown event or a bad pattern. */
PsSelection *ps_selection_new (PsProfile *profile,
                               const PsQuerySpec *spec,
                               GCancellable *cancellable,
                               GError **error);
/* The same, for the profile of @before. When the two differ only in what they do with stacks, it
 * does not go through the samples again, nor does it repeat transforms. */
PsSelection *ps_selection_new_after (const PsSelection *before,
                                     const PsQuerySpec *spec,
                                     GCancellable *cancellable,
                                     GError **error);
PsSelection *ps_selection_ref (PsSelection *self);
void ps_selection_unref (PsSelection *self);

/* Whether the cost has the samples of @event in it. */
static inline gboolean
ps_selection_has_event (const PsSelection *self, guint32 event)
{
  return self->event == PS_NONE || self->event == event ||
         (self->sums_cores && self->profile->events[event].whole == self->event);
}

/* Whether the query keeps @row of `samples`. */
static inline gboolean
ps_selection_keeps (const PsSelection *self, guint32 row)
{
  const PsSamples *samples = self->samples;

  return row >= self->first_row && row < self->end_row &&
         (self->event_kept == NULL || self->event_kept[samples->event[row]]) &&
         (self->thread_kept == NULL || self->thread_kept[samples->thread[row]]) &&
         (self->cpu_kept == NULL || self->cpu_kept[(guint16) samples->cpu[row]]) &&
         (self->row_kept == NULL || self->row_kept[row]) &&
         self->path_map[samples->path[row]] != PS_NONE;
}

/* The kept rows, as rising guint32. */
GArray *ps_selection_list_rows (const PsSelection *self);

/* Gives all kept rows to @func, a batch at a time, on several threads and in no order. @worker is
 * as in ps_parallel_for(). */
typedef void (*PsRowsFunc) (const guint32 *rows, guint n, guint worker, gpointer data);

void ps_selection_foreach_rows (const PsSelection *self, PsRowsFunc func, gpointer data);

/* The cost of each of the profile's paths in each of @n_groups, one group after the other. @groups
 * has one for each of the profile's threads, and is NULL for a single group. Paths that the query
 * drops have their cost too. Free with g_free(). */
PsCost *ps_selection_tally (const PsSelection *self,
                            const guint32 *groups,
                            guint32 n_groups,
                            GCancellable *cancellable);

static inline void
ps_cost_add (PsCost *sum, PsCost more)
{
  sum->samples += more.samples;
  sum->period += more.period;
}

static inline PsCost
ps_selection_row_cost (const PsSelection *self, guint32 row)
{
  return (PsCost){ 1, self->periods[row] };
}

/* The number to rank and show @cost by, in `unit`. */
static inline guint64
ps_selection_value (const PsSelection *self, PsCost cost)
{
  return self->unit == PS_UNIT_SAMPLES ? cost.samples : cost.period;
}

/* The one of `paths` whose function has the self cost of @path in a flat list. That is @path, but
 * for a wait it is the function that waited. */
guint32 ps_selection_find_charged (const PsSelection *self, guint32 path);

/* From 0 to 1: of `total`, or of `matched` when the query is relative. */
double ps_selection_share (const PsSelection *self, PsCost cost);

/* For each of `paths`, whether @function is on it. Free with g_free(). */
guint8 *ps_selection_mark_function (const PsSelection *self, guint32 function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSelection, ps_selection_unref)

G_END_DECLS
