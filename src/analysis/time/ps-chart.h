#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A stack chart: the rows of a selection, thread by thread and in time order.
 *
 *   lane    one thread
 *   piece   a row in its lane, with the time that it stands for. Pieces never overlap
 *   call    a stack of functions, as a node of the top-down call graph is
 *   box     neighbouring pieces that are all in one call, with no gap between them
 *
 * Making a chart is a few passes over the rows, so do that in a worker. Finding a box then takes
 * time in the logarithm of its pieces, and so a view costs by the pixel. It is immutable. */

typedef struct
{
  guint32 thread; /* its latest entry in the profile's threads */
  gint16 cpu;     /* of the idle task, which runs on all at once and has a lane on each; or -1 */
  guint32 first, end; /* its pieces */
  guint32 n_rows;     /* one more than the depth of its deepest call */
} PsLane;

/* Calls are numbered depth first, so those below one follow it, up to `end`. Call 0 is the root. */
typedef struct
{
  guint32 parent, end, depth;
  guint32 own;      /* its innermost frame in the program's own code, or else outside the kernel */
  guint32 function; /* PS_NONE for the root */
  gboolean inlined;
} PsChartCall;

#define PS_CHART_LEVELS 6

typedef struct
{
  PsSelection *selection;
  PsLane *lanes; /* those with the most samples first */
  PsChartCall *calls;
  guint32 *rows; /* of each piece, in the selection's `samples` */
  guint32 n_lanes, n_calls, n_pieces;
  PsCost untimed; /* of the rows that have no time, and so no piece */

  guint64 interval; /* the usual time from one sample of a thread to the next */
  /* Each sample stands for a known time. Otherwise it is given `interval`, only to be seen. */
  gboolean is_timed;

  /*< private >*/
  gboolean has_lengths; /* the rows' periods are nanoseconds */
  guint32 *keys;
  guint32 *piece_calls; /* NULL when the keys say */
  guint64 *ends;
  guint64 *period_sums;
  struct _PsKeyRange *levels[PS_CHART_LEVELS];
} PsChart;

typedef struct
{
  guint32 call;
  guint32 first, end; /* its pieces */
  guint64 from, to;
} PsChartBox;

PsChart *ps_chart_new (PsSelection *selection);

/* For another query on the profile of @selection. */
PsChart *ps_chart_new_for_spec (PsSelection *selection,
                                const PsQuerySpec *spec,
                                GCancellable *cancellable,
                                GError **error);
PsChart *ps_chart_ref (PsChart *self);
void ps_chart_unref (PsChart *self);

/* The query of @selection over all of the time, since a view of time shows what could be selected.
 * With @waits it is for wall-clock time where ps_chart_lacks_waits(). */
PsQuerySpec *ps_chart_widen_spec (const PsSelection *selection, gboolean waits);

/* Whether the recording can show waits among the samples of @selection, in wall-clock time. */
gboolean ps_chart_lacks_waits (const PsSelection *selection);
void ps_chart_add_waits (PsQuerySpec *spec);

guint64 ps_chart_get_start (const PsChart *self, guint32 piece);
guint64 ps_chart_get_end (const PsChart *self, guint32 piece);
guint32 ps_chart_get_call (const PsChart *self, guint32 piece);
const PsLane *ps_chart_get_lane (const PsChart *self, guint32 piece);

/* Whether the start and the end of @piece were recorded, as those of a wait are. */
gboolean ps_chart_is_measured (const PsChart *self, guint32 piece);

/* The first piece of @lane that ends after @time, or the lane's `end`. */
guint32 ps_chart_find_time (const PsChart *self, const PsLane *lane, guint64 time);

/* The piece of @row, or PS_NONE. */
guint32 ps_chart_find_row (const PsChart *self, guint32 row);

/* The box that has @piece, at @depth or at the depth of the piece's own call if that is less. */
PsChartBox ps_chart_get_box (const PsChart *self, guint32 piece, guint32 depth);
PsCost ps_chart_get_cost (const PsChart *self, const PsChartBox *box);

/* Appends the boxes of @piece that no earlier piece has given, outermost first. @ends starts as
 * zeros, one for each depth from @first_depth on, and keeps where the last box there ends. */
void ps_chart_list_new_boxes (const PsChart *self,
                              guint32 piece,
                              guint32 first_depth,
                              guint32 end_depth,
                              guint32 *ends,
                              GArray *boxes);

/* Columns of `step` nanoseconds, which start at its multiples, and rows of depth. */
typedef struct
{
  guint64 from, to, step;
  guint32 first_depth, end_depth;
} PsChartGrid;

/* Appends the PsChartBox that each column of @lane starts in, or else its first, in each row. That
 * is every box as wide as a column, and of the narrower ones at most one for each cell. They come
 * once each, by time and then by depth. */
void ps_chart_list_boxes (const PsChart *self, const PsLane *lane, PsChartGrid grid, GArray *boxes);

/* Moves @box to the next or the previous one, in any lane, of a function that has a flag in
 * @functions. Of those in one stack it takes the outermost. It goes round at the end. */
gboolean ps_chart_find_function (const PsChart *self,
                                 const guint8 *functions,
                                 gboolean next,
                                 PsChartBox *box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsChart, ps_chart_unref)

G_END_DECLS
