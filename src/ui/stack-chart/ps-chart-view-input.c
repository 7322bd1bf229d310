/* What the chart does with the pointer and the keys, beyond what any view of frames does. */

#include "ps-chart-view-private.h"

#include <math.h>

#define BASE PS_FRAME_VIEW (self)

#define WHEEL_ZOOM 1.3
#define PIXELS_PER_NOTCH 20
#define KEY_ZOOM 2.0
#define KEY_PAN 0.25
#define DRAG_PIXELS 6

/* The piece that is drawn in the column at @x, or PS_NONE. */
static guint32
find_piece (PsChartView *self, const PsLane *lane, double x)
{
  guint64 step = ps_chart_view_get_grid (self).step;
  guint64 time =
      ps_time_focus_get_origin (self->focus) + (guint64) ps_chart_view_x_to_offset (self, x);
  guint32 piece = ps_chart_find_time (self->chart, lane, time -= time % step);

  return piece < lane->end && ps_chart_get_start (self->chart, piece) < time + step ? piece
                                                                                    : PS_NONE;
}

gboolean
ps_chart_view_hover (PsFrameView *view, double x, double y)
{
  PsChartView *self = PS_CHART_VIEW (view);
  PsChartBox before = self->spots[PS_SPOT_HOVERED], box = { 0 };
  double ruler = ps_chart_view_get_ruler_height (self);

  if (x >= 0)
    self->pointer_x = x;

  if (self->chart != NULL && x >= 0 && y >= ruler)
    {
      guint32 depth;
      const PsLane *lane = ps_chart_view_find_lane (self, y, &depth);
      guint32 piece = self->hovered_piece = find_piece (self, lane, x);
      /* The name of a lane that is scrolled partly out covers a row. */
      gboolean is_covered =
          depth > 0 && y < ruler + ps_frame_view_get_row_height (view) &&
          ps_chart_view_row_to_y (self, self->lane_tops[lane - self->chart->lanes]) < ruler;

      if (piece != PS_NONE && !is_covered &&
          self->chart->calls[ps_chart_get_call (self->chart, piece)].depth >= depth)
        box = ps_chart_get_box (self->chart, piece, depth);
    }

  self->spots[PS_SPOT_HOVERED] = box;
  return box.end != before.end || box.call != before.call;
}

static guint32
get_depth (PsChartView *self, const PsChartBox *box)
{
  return self->chart->calls[box->call].depth;
}

/* Those of one row that are in sight and lie between @from and @to. */
static GArray *
list_row (PsChartView *self, const PsLane *lane, guint32 depth, guint64 from, guint64 to)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (PsChartBox));
  PsChartGrid grid = ps_chart_view_get_grid (self);

  grid = (PsChartGrid){ MAX (grid.from, from), MIN (grid.to, to), grid.step, depth, depth + 1 };
  if (grid.from < grid.to)
    ps_chart_list_boxes (self->chart, lane, grid, boxes);
  return boxes;
}

/* The first piece from @piece on, in steps of @step and within @within, that reaches @depth. */
static gboolean
find_deep (PsChartView *self,
           guint32 piece,
           int step,
           const PsChartBox *within,
           guint32 depth,
           PsChartBox *box)
{
  for (; piece >= within->first && piece < within->end; piece += step)
    if (self->chart->calls[ps_chart_get_call (self->chart, piece)].depth >= depth)
      {
        *box = ps_chart_get_box (self->chart, piece, depth);
        return TRUE;
      }
  return FALSE;
}

/* The widest in sight, or else the first. */
static gboolean
move_to_callee (PsChartView *self, const PsLane *lane, PsChartBox *box)
{
  PsChartBox caller = *box;
  guint32 depth = get_depth (self, box) + 1;
  g_autoptr (GArray) boxes = list_row (self, lane, depth, caller.from, caller.to);
  gboolean found = FALSE;

  for (guint i = 0; i < boxes->len; i++)
    {
      const PsChartBox *callee = &g_array_index (boxes, PsChartBox, i);

      if (callee->first >= caller.first && callee->end <= caller.end &&
          (!found || callee->to - callee->from > box->to - box->from))
        {
          *box = *callee;
          found = TRUE;
        }
    }

  return found || find_deep (self, caller.first, 1, &caller, depth, box);
}

/* The nearest of a pixel or more in sight, or else the very next. */
static gboolean
move_sideways (PsChartView *self, const PsLane *lane, gboolean right, PsChartBox *box)
{
  guint32 depth = get_depth (self, box);
  guint64 step = ps_chart_view_get_grid (self).step;
  g_autoptr (GArray) boxes =
      list_row (self, lane, depth, right ? box->to : 0, right ? G_MAXUINT64 : box->from);

  for (guint i = 0; i < boxes->len; i++)
    {
      const PsChartBox *other = &g_array_index (boxes, PsChartBox, right ? i : boxes->len - 1 - i);

      if ((right ? other->first >= box->end : other->end <= box->first) &&
          other->to - other->from >= step)
        {
          *box = *other;
          return TRUE;
        }
    }

  return find_deep (self, right ? box->end : box->first - 1, right ? 1 : -1,
                    &(PsChartBox){ 0, lane->first, lane->end }, depth, box);
}

/* The root of @lane, at @time or as near as it has one. */
static PsChartBox
find_root (PsChartView *self, const PsLane *lane, guint64 time)
{
  guint32 piece = ps_chart_find_time (self->chart, lane, time);

  return ps_chart_get_box (self->chart, MIN (piece, lane->end - 1), 0);
}

/* A single step goes on to the lane above or below. */
static gboolean
move_in_depth (PsChartView *self, const PsLane *lane, gboolean deeper, guint steps, PsChartBox *box)
{
  guint32 depth = get_depth (self, box), index = lane - self->chart->lanes + (deeper ? 1 : -1);
  gboolean moved = !deeper && depth > 0;

  if (moved)
    *box = ps_chart_get_box (self->chart, box->first, depth - MIN (steps, depth));
  for (guint i = 0; deeper && i < steps && move_to_callee (self, lane, box); i++)
    moved = TRUE;

  if (moved || steps > 1 || index >= self->chart->n_lanes)
    return moved;

  *box = find_root (self, &self->chart->lanes[index],
                    MAX (box->from, ps_chart_view_get_grid (self).from));
  return TRUE;
}

gboolean
ps_chart_view_move (PsFrameView *view, PsMove move, guint steps)
{
  PsChartView *self = PS_CHART_VIEW (view);
  const PsFlameSearch *search = ps_frame_view_get_search (view);
  PsChartGrid grid = ps_chart_view_get_grid (self);
  PsChartBox box = self->spots[PS_SPOT_CURSOR];
  gboolean moved = box.end == 0;
  const PsLane *lane;
  guint32 piece;

  if (moved)
    box = find_root (self, &self->chart->lanes[0], grid.from);
  lane = ps_chart_get_lane (self->chart, box.first);

  if (move == PS_MOVE_LEFT || move == PS_MOVE_RIGHT)
    moved |= move_sideways (self, lane, move == PS_MOVE_RIGHT, &box);
  else if (move == PS_MOVE_TO_ROOT || move == PS_MOVE_FROM_ROOT)
    moved |= move_in_depth (self, lane, move == PS_MOVE_FROM_ROOT, steps, &box);
  else
    moved = search != NULL && ps_chart_find_function (self->chart, search->functions,
                                                      move == PS_MOVE_NEXT_MATCH, &box);
  if (!moved)
    return FALSE;

  if (box.to <= grid.from || box.from >= grid.to)
    {
      double span = ps_time_focus_get_span (self->focus);

      ps_time_focus_show (self->focus, ps_chart_view_get_offset (self, box.from) - span / 3, span);
    }

  piece = ps_chart_find_time (self->chart, ps_chart_get_lane (self->chart, box.first),
                              ps_chart_view_get_grid (self).from);
  ps_chart_view_choose (self, box, CLAMP (piece, box.first, box.end - 1));
  return TRUE;
}

static gboolean
on_key_pressed (PsChartView *self, guint keyval, guint keycode, GdkModifierType state)
{
  const PsChartBox *cursor = &self->spots[PS_SPOT_CURSOR];
  double left = ps_time_focus_get_left (self->focus), span = ps_time_focus_get_span (self->focus);
  double middle =
      cursor->end > 0
          ? ps_chart_view_get_offset (self, cursor->from + (cursor->to - cursor->from) / 2)
          : -1;

  if (middle < left || middle > left + span)
    middle = left + span / 2;

  if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  if (keyval == GDK_KEY_plus || keyval == GDK_KEY_equal || keyval == GDK_KEY_KP_Add)
    ps_time_focus_zoom (self->focus, KEY_ZOOM, middle);
  else if (keyval == GDK_KEY_minus || keyval == GDK_KEY_KP_Subtract)
    ps_time_focus_zoom (self->focus, 1 / KEY_ZOOM, middle);
  else if ((keyval == GDK_KEY_Left || keyval == GDK_KEY_Right) && (state & GDK_SHIFT_MASK))
    ps_time_focus_show (self->focus, left + span * (keyval == GDK_KEY_Left ? -KEY_PAN : KEY_PAN),
                        span);
  else
    return FALSE;
  return TRUE;
}

static gboolean
on_scroll (PsChartView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  if (!(gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller)) &
        GDK_CONTROL_MASK))
    return FALSE;

  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE)
    dy /= PIXELS_PER_NOTCH;
  ps_time_focus_zoom (self->focus, pow (WHEEL_ZOOM, -dy),
                      ps_chart_view_x_to_offset (self, self->pointer_x));
  return TRUE;
}

static void
on_pinch_begin (PsChartView *self)
{
  self->pinched_span = ps_time_focus_get_span (self->focus);
}

static void
on_pinch (PsChartView *self, double scale, GtkGesture *gesture)
{
  double x, y;

  if (scale > 0 && gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    ps_time_focus_zoom (self->focus,
                        scale * ps_time_focus_get_span (self->focus) / self->pinched_span,
                        ps_chart_view_x_to_offset (self, x));
}

static void
on_drag_begin (PsChartView *self)
{
  self->drag_time = -1;
}

/* A finger scrolls, unless it starts on the ruler. */
static void
on_drag_update (PsChartView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  GdkDevice *device = gtk_gesture_get_device (GTK_GESTURE (gesture));
  guint64 origin = ps_time_focus_get_origin (self->focus);
  double x, y, time;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->chart == NULL || (self->drag_time < 0 && fabs (dx) < DRAG_PIXELS) ||
      (gdk_device_get_source (device) == GDK_SOURCE_TOUCHSCREEN &&
       y > ps_chart_view_get_ruler_height (self)))
    return;

  if (self->drag_time < 0)
    self->drag_time = ps_chart_view_x_to_offset (self, x);
  gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);

  time = ps_chart_view_x_to_offset (self, x + dx);
  ps_query_set_time_range (self->query, origin + (guint64) MIN (time, self->drag_time),
                           origin + (guint64) MAX (time, self->drag_time), "stack-chart");
}

static void
on_drag_end (PsChartView *self)
{
  ps_query_end_gesture (self->query);
}

void
ps_chart_view_init_input (PsChartView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
  GtkGesture *pinch = gtk_gesture_zoom_new (), *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);

  gtk_widget_add_controller (widget, keys);
  gtk_widget_add_controller (widget, scroll);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (pinch));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
}
