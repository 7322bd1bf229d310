#pragma once

#include "ps-timeline-view.h"
#include "ps-worker.h"

G_BEGIN_DECLS

#define PS_TIMELINE_EXPANDER_WIDTH 22

typedef enum
{
  PS_DRAG_NONE,
  PS_DRAG_CLICK, /* has not moved far enough to be anything else */
  PS_DRAG_RANGE,
  PS_DRAG_MOVE_RANGE,
  PS_DRAG_PAN,
} PsDrag;

typedef struct
{
  GdkRGBA text, accent, background;
  GdkRGBA series[PS_N_SERIES];
  GdkRGBA lost, mark, plot, path, span;
} Palette;

/* Times here are nanoseconds since the timeline's start, which a double holds exactly. */
struct _PsTimelineView
{
  GtkWidget parent_instance;

  PsQuery *query;
  PsTimeFocus *focus;
  GSimpleActionGroup *actions;
  PsTimeline *timeline;
  PsSelection *selection;
  guint32 function;
  gboolean by_cpu, by_start;
  PsMarks marks;
  gboolean hides_spans;
  PsSpans *spans;       /* the query's, or NULL */
  gboolean knows_path;  /* the recording has what a critical path needs */
  PsCriticalPath *path; /* while that is the cost */

  GArray *rows;        /* guint32: the tracks that are listed */
  guint n_pinned;      /* the first of those */
  guint8 *flags;       /* PsTrackFlags, for each track */
  guint32 *track_rows; /* for each track, its row or PS_NONE */
  guint8 *picked;      /* for each track, whether the query keeps it */
  gboolean has_picks;
  guint cursor_row;
  double cursor_time, anchor_time;
  gboolean selecting; /* the view itself is selecting an item */

  double left, span; /* the time in sight, as `focus` has it */
  gboolean has_range;
  double range_start, range_end;

  PsWorker *worker;
  PsBins *bins;
  double peak; /* of a bin of one thread or CPU: the value that fills a track */
  /* What was last asked of the worker; `n_bins` is zero when that is out of date. */
  PsBinning asked;
  guint8 *asked_tracks;

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  gboolean configuring;
  double scrolled;
  int line_height, digit_width;
  int row_height, ruler_height, label_width;
  guint n_fixed;          /* the pinned rows that there is room to keep in sight */
  GskRenderNode *picture; /* all but the range and the cursors */

  PsDrag drag;
  double drag_left, drag_span; /* what the drag or the pinch started from */
  double pointer_x;            /* negative when the pointer is elsewhere */
};

static inline double
ps_timeline_view_get_length (PsTimelineView *self)
{
  return (double) (self->timeline->end - self->timeline->start);
}

static inline gboolean
ps_track_shares_scale (const PsTrack *track)
{
  return track->kind == PS_TRACK_THREAD || track->kind == PS_TRACK_CPU;
}

static inline guint32
ps_timeline_view_get_track (PsTimelineView *self, guint row)
{
  return g_array_index (self->rows, guint32, row);
}

static inline double
ps_timeline_view_from_stamp (PsTimelineView *self, guint64 stamp)
{
  return (double) (CLAMP (stamp, self->timeline->start, self->timeline->end) -
                   self->timeline->start);
}

static inline guint64
ps_timeline_view_to_stamp (PsTimelineView *self, double time)
{
  return self->timeline->start + (guint64) CLAMP (time, 0, ps_timeline_view_get_length (self));
}

/* Those that are drawn, or NULL. */
static inline PsSpans *
ps_timeline_view_get_spans (PsTimelineView *self)
{
  if (self->hides_spans || self->by_cpu)
    return NULL;
  return self->spans != NULL ? self->spans : self->timeline->spans;
}

double ps_timeline_view_get_chart_width (PsTimelineView *self);
double ps_timeline_view_time_to_x (PsTimelineView *self, double time);
double ps_timeline_view_x_to_time (PsTimelineView *self, double x);
double ps_timeline_view_row_to_y (PsTimelineView *self, guint row);
guint ps_timeline_view_y_to_row (PsTimelineView *self, double y); /* or PS_NONE */

/* Of those that scroll. */
void ps_timeline_view_get_rows_in_sight (PsTimelineView *self, guint *first, guint *end);

/* The least of 1, 2 or 5 times a power of ten nanoseconds that is @pixels wide. */
double ps_timeline_view_get_round_step (PsTimelineView *self, double pixels);

/* The row of @track, or else that of its process; or PS_NONE. */
guint ps_timeline_view_find_row (PsTimelineView *self, guint32 track);

/* The track under the keyboard's cursor, or PS_NONE. */
guint32 ps_timeline_view_get_cursor_track (PsTimelineView *self);

PsTimelineItem ps_timeline_view_pick_item (PsTimelineView *self, guint row, double time);
const PsSpan *ps_timeline_view_pick_span (PsTimelineView *self, guint row, double time);
PsTimelineItem ps_timeline_view_get_selected (PsTimelineView *self);

void ps_timeline_view_select (PsTimelineView *self, PsTimelineItem item);
void ps_timeline_view_follow_selected (PsTimelineView *self);

/* The track to mark @item on. */
guint32 ps_timeline_view_get_item_track (PsTimelineView *self, PsTimelineItem item);

void ps_timeline_view_redraw (PsTimelineView *self);

/* These follow a change of the size, of the rows to list, and of what the bins hold. */
void ps_timeline_view_relayout (PsTimelineView *self);
void ps_timeline_view_list_rows (PsTimelineView *self);
void ps_timeline_view_rebin (PsTimelineView *self);

/* Asks for the bins in sight, unless that has been done. */
void ps_timeline_view_ensure_bins (PsTimelineView *self);

void ps_timeline_view_move_cursor (PsTimelineView *self, guint row);
void ps_timeline_view_toggle_flag (PsTimelineView *self, guint32 track, PsTrackFlags flag);

/* Lists @track, and moves the cursor there. */
void ps_timeline_view_reveal_track (PsTimelineView *self, guint32 track);

/* Makes the query keep only the track of @row, or with @toggle that one beside the others. */
void ps_timeline_view_pick_track (PsTimelineView *self, guint row, gboolean toggle);
void ps_timeline_view_show_menu (PsTimelineView *self, double x, double y);

void ps_timeline_view_init_input (PsTimelineView *self);
gboolean ps_timeline_view_drops_samples (PsTimelineView *self);

/* The values at the bottom and at the top of @track, which has bins. */
void ps_timeline_view_get_scale (PsTimelineView *self, guint32 track, double *least, double *most);
void ps_timeline_view_append_charts (PsTimelineView *self,
                                     GtkSnapshot *snapshot,
                                     const Palette *palette);
/* The part of `path` at @time, or NULL; and the row that it is drawn on, or PS_NONE. */
const PsSegment *ps_timeline_view_find_segment (PsTimelineView *self, double time);
guint ps_timeline_view_get_segment_row (PsTimelineView *self, const PsSegment *segment);

/* Draws `path`, in the view's coordinates. */
void ps_timeline_view_draw_path (PsTimelineView *self, cairo_t *cr, const Palette *palette);
void ps_timeline_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot);

char *ps_timeline_name_track (const PsTimeline *timeline, guint32 id);
char *ps_timeline_describe_track (const PsTimeline *timeline, guint32 id);

/* A value on the scale of a track that has its own. */
char *ps_timeline_view_format_scale (PsTimelineView *self, guint32 id, double value);
char *ps_timeline_view_get_tooltip (PsTimelineView *self, double x, double y);
void ps_timeline_view_update_actions (PsTimelineView *self);

/* Brings the accessible name and the actions up to date. */
void ps_timeline_view_announce (PsTimelineView *self);

G_END_DECLS
