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

/* Times here are nanoseconds since the timeline's start, which a double holds exactly. */
struct _PsTimelineView
{
  GtkWidget parent_instance;

  PsQuery *query;
  PsTimeline *timeline;
  PsSelection *selection;
  guint32 function;
  gboolean by_cpu;

  GArray *rows;      /* guint32: the tracks that are listed */
  guint8 *collapsed; /* for each track */
  guint8 *picked;    /* for each track, whether the query keeps it */
  gboolean has_picks;
  guint cursor_row;
  double cursor_time, anchor_time;

  double left, span; /* the time in sight */
  gboolean has_range;
  double range_start, range_end;

  PsWorker *worker;
  PsBins *bins;
  double peak; /* of a bin of one thread or CPU: the value that fills a track */
  /* What was last asked of the worker; `n_bins` is zero when that is out of date. */
  PsBinning asked;
  guint asked_first_row, asked_end_row;

  GtkAdjustment *adjustments[2]; /* by GtkOrientation */
  gboolean configuring;
  double scrolled;
  int row_height, ruler_height, label_width;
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

static inline guint32
ps_timeline_view_get_track (PsTimelineView *self, guint row)
{
  return g_array_index (self->rows, guint32, row);
}

double ps_timeline_view_get_chart_width (PsTimelineView *self);
double ps_timeline_view_time_to_x (PsTimelineView *self, double time);
double ps_timeline_view_x_to_time (PsTimelineView *self, double x);
double ps_timeline_view_row_to_y (PsTimelineView *self, guint row);
guint ps_timeline_view_y_to_row (PsTimelineView *self, double y); /* or PS_NONE */
void ps_timeline_view_get_rows_in_sight (PsTimelineView *self, guint *first, guint *end);

/* The least of 1, 2 or 5 times a power of ten nanoseconds that is @pixels wide. */
double ps_timeline_view_get_round_step (PsTimelineView *self, double pixels);

void ps_timeline_view_show_time (PsTimelineView *self, double left, double span);
void ps_timeline_view_zoom_at (PsTimelineView *self, double factor, double time);
void ps_timeline_view_move_cursor (PsTimelineView *self, guint row);
void ps_timeline_view_toggle_collapsed (PsTimelineView *self, guint32 track);

void ps_timeline_view_init_input (PsTimelineView *self);
void ps_timeline_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot);

/* @time with the digits that tell times @step apart. */
char *ps_timeline_format_time (double time, double step);
char *ps_timeline_describe_track (const PsTrack *track);
char *ps_timeline_view_get_tooltip (PsTimelineView *self, double x, double y);
void ps_timeline_view_announce (PsTimelineView *self);

G_END_DECLS
