#pragma once

#include "ps-chart-view.h"
#include "ps-time-focus.h"

G_BEGIN_DECLS

/* Below the ruler, each lane has a row for its name, which is the root's, and a row for each depth.
 */
struct _PsChartView
{
  PsFrameView parent_instance;

  PsQuery *query;
  PsTimeFocus *focus;
  PsChart *chart;
  PsUnusual *unusual;
  guint64 *lane_tops; /* the first row of each lane, and then the number of rows */
  PsFlameKey keys[2][PS_FLAME_MAX_KEYS]; /* light and dark */
  guint n_keys;

  PsChartBox spots[2]; /* by PsSpot; `end` is zero for none */
  guint32 hovered_piece;
  guint32 selected; /* the piece of the selected sample, or PS_NONE */
  GArray *history;  /* pairs of doubles: the left and the span before each zoom */

  gboolean is_busy; /* changing the focus or the scrollbar, so their signals are no news */
  double pointer_x, pinched_span;
  double drag_time; /* negative until a drag has moved far enough */
};

/* Times are time stamps, or as doubles count from the origin. */
double ps_chart_view_get_offset (PsChartView *self, guint64 time);
double ps_chart_view_offset_to_x (PsChartView *self, double offset);
double ps_chart_view_x_to_offset (PsChartView *self, double x);

double ps_chart_view_get_ruler_height (PsChartView *self);
double ps_chart_view_row_to_y (PsChartView *self, guint64 row);

/* The lane at @y, which may lie outside the lanes, and in @depth its row there. */
const PsLane *ps_chart_view_find_lane (PsChartView *self, double y, guint32 *depth);

/* A column for each pixel in sight, with no rows yet. */
PsChartGrid ps_chart_view_get_grid (PsChartView *self);

graphene_rect_t
ps_chart_view_get_box_bounds (PsChartView *self, const PsLane *lane, const PsChartBox *box);

/* Puts the cursor on @box and selects the sample of @piece. */
void ps_chart_view_choose (PsChartView *self, PsChartBox box, guint32 piece);

void ps_chart_view_draw (PsFrameView *view, GtkSnapshot *snapshot);
void ps_chart_view_draw_over (PsFrameView *view, GtkSnapshot *snapshot);

void ps_chart_view_init_input (PsChartView *self);
gboolean ps_chart_view_hover (PsFrameView *view, double x, double y);
gboolean ps_chart_view_move (PsFrameView *view, PsMove move, guint steps);

G_END_DECLS
