#pragma once

#include "ps-rewrite.h"

G_BEGIN_DECLS

/* A query put to a profile: which samples it keeps, and their cost for each distinct path after the
 * transforms. Trees, function lists and flame graphs are all sums over this. It is immutable, so
 * any thread may read it. */
typedef struct
{
  PsProfile *profile;
  PsQuerySpec *spec;
  const PsSamples *samples; /* the profile's `samples` or `wall_clock` */
  guint32 event;            /* PS_NONE for all events, and for wall-clock time */
  PsUnit unit;              /* of ps_selection_value() */
  const guint64 *periods;   /* the column that PsCost.period sums: `period` or `weight` */
  PsCost total;             /* of the event */
  PsCost matched;           /* of what the query keeps */

  const PsStackTable *paths; /* after the transforms */
  const PsCost *self;        /* for each of those paths */
  PsCost *totals;            /* the same with all that lies below it */
  const guint32 *path_map;   /* from the profile's paths to those, or PS_NONE when dropped */

  guint32 first_row, end_row; /* no row outside these is kept */

  /*< private >*/
  PsRewrite rewrite;
  guint64 least_period, most_period; /* bounds of `periods` for the event */
  GBytes *recorded;  /* the PsCost of each of the profile's paths, before any is dropped */
  GBytes *whole;     /* the same for all rows of the event, if that has been needed */
  PsCost *own_self;  /* NULL when `recorded` will do */
  guint8 *path_kept; /* NULL when no path with samples is dropped */
  guint8 *thread_kept, *cpu_kept; /* NULL when all are */
  guint64 *clipped;               /* of each wall-clock row, the part that is in the time range */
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

/* Whether the query keeps @row of `samples`. */
static inline gboolean
ps_selection_keeps (const PsSelection *self, guint32 row)
{
  const PsSamples *samples = self->samples;

  return row >= self->first_row && row < self->end_row &&
         (self->event == PS_NONE || samples->event[row] == self->event) &&
         (self->thread_kept == NULL || self->thread_kept[samples->thread[row]]) &&
         (self->cpu_kept == NULL || self->cpu_kept[(guint16) samples->cpu[row]]) &&
         (self->clipped == NULL || self->clipped[row] > 0) &&
         self->path_map[samples->path[row]] != PS_NONE;
}

/* The kept rows, as rising guint32. */
GArray *ps_selection_list_rows (const PsSelection *self);

/* Gives all kept rows to @func, a batch at a time, on several threads and in no order. @worker is
 * as in ps_parallel_for(). */
typedef void (*PsRowsFunc) (const guint32 *rows, guint n, guint worker, gpointer data);

void ps_selection_foreach_rows (const PsSelection *self, PsRowsFunc func, gpointer data);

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

/* From 0 to 1: of `total`, or of `matched` when the query is relative. */
double ps_selection_share (const PsSelection *self, PsCost cost);

/* For each of `paths`, whether @function is on it. Free with g_free(). */
guint8 *ps_selection_mark_function (const PsSelection *self, guint32 function);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSelection, ps_selection_unref)

G_END_DECLS
