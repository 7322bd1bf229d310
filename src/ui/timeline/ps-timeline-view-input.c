#include "ps-timeline-view-private.h"

#include <math.h>

#define GESTURE "timeline"
#define HANDLE_REACH 5
#define DRAG_THRESHOLD 3
#define KEY_STEP_PIXELS 16
#define WHEEL_ZOOM 1.3

static double
clamp_time (PsTimelineView *self, double time)
{
  return CLAMP (time, 0, ps_timeline_view_get_length (self));
}

/* To round numbers about two pixels apart, so that a drag can select exactly one second. */
static double
snap (PsTimelineView *self, double time)
{
  double step = ps_timeline_view_get_round_step (self, 1.5);

  return round (time / step) * step;
}

static void
clear_range (PsTimelineView *self)
{
  ps_query_set_time_range (self->query, 0, G_MAXUINT64, NULL);
}

static void
select_range (PsTimelineView *self, double a, double b)
{
  guint64 start = self->timeline->start;

  if (a == b)
    ps_query_set_time_range (self->query, 0, G_MAXUINT64, GESTURE);
  else
    ps_query_set_time_range (self->query, start + (guint64) MIN (a, b),
                             start + (guint64) MAX (a, b), GESTURE);
}

/* Whole processes are named by pid, which keeps the query short. */
static void
write_picks (PsTimelineView *self, const guint8 *picked, guint32 first, guint32 end)
{
  const PsTrack *tracks = self->timeline->tracks;
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self->query));
  gboolean whole = TRUE;

  for (guint32 i = first; i < end; i++)
    if (tracks[i].kind != PS_TRACK_PROCESS)
      whole &=
          tracks[i].process != PS_NONE ? picked[i] == picked[tracks[i].process + 1] : !picked[i];

  if (tracks[first].kind == PS_TRACK_CPU)
    ps_query_spec_remove_filters (spec, PS_FILTER_CPU);
  else
    {
      ps_query_spec_remove_filters (spec, PS_FILTER_PID);
      ps_query_spec_remove_filters (spec, PS_FILTER_TID);
    }

  for (guint32 i = first; i < end; i++)
    {
      if (tracks[i].kind == PS_TRACK_PROCESS && whole && picked[i + 1])
        ps_query_spec_add_number (spec, PS_FILTER_PID, tracks[i].number);
      else if (tracks[i].kind != PS_TRACK_PROCESS && !whole && picked[i])
        ps_query_spec_add_number (
            spec, tracks[i].kind == PS_TRACK_CPU ? PS_FILTER_CPU : PS_FILTER_TID, tracks[i].number);
    }

  ps_query_set_spec (self->query, spec, NULL);
}

/* Picking the only picked one again brings all back, as does the track of all threads. */
void
ps_timeline_view_pick_track (PsTimelineView *self, guint row, gboolean toggle)
{
  const PsTimeline *timeline = self->timeline;
  guint32 track = ps_timeline_view_get_track (self, row);
  guint32 first = !self->by_cpu ? 0 : timeline->first_cpu;
  guint32 end = !self->by_cpu ? timeline->first_cpu : timeline->all;
  g_autofree guint8 *picked = g_new0 (guint8, timeline->n_tracks);
  gboolean was_picked = self->has_picks && self->picked[track];
  gboolean same = self->has_picks;

  if (track > timeline->all)
    return;

  for (guint32 i = first; i < end; i++)
    {
      gboolean hit = i == track || timeline->tracks[i].process == track;

      if (timeline->tracks[i].kind == PS_TRACK_PROCESS)
        continue;

      picked[i] = !toggle ? hit : hit ? !was_picked : self->has_picks && self->picked[i];
      same &= picked[i] == self->picked[i];
    }

  if (same)
    memset (picked, 0, timeline->n_tracks);
  write_picks (self, picked, first, end);
}

static gboolean
is_near (PsTimelineView *self, double x, double time)
{
  return self->has_range && x >= self->label_width - HANDLE_REACH &&
         fabs (x - ps_timeline_view_time_to_x (self, time)) <= HANDLE_REACH;
}

static gboolean
is_in_range (PsTimelineView *self, double x)
{
  double time = ps_timeline_view_x_to_time (self, x);

  return self->has_range && x >= self->label_width && time >= self->range_start &&
         time <= self->range_end;
}

static void
on_drag_begin (PsTimelineView *self, double x, double y, GtkGesture *gesture)
{
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));

  if (self->timeline == NULL || (button != GDK_BUTTON_PRIMARY && button != GDK_BUTTON_MIDDLE))
    {
      gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
      return;
    }

  gtk_widget_grab_focus (GTK_WIDGET (self));
  ps_query_end_gesture (self->query);
  self->drag = button == GDK_BUTTON_MIDDLE ? PS_DRAG_PAN : PS_DRAG_CLICK;
  self->drag_left = self->left;
}

static PsDrag
choose_drag (PsTimelineView *self, double x, double y)
{
  if (is_near (self, x, self->range_end))
    self->anchor_time = self->range_start;
  else if (is_near (self, x, self->range_start))
    self->anchor_time = self->range_end;
  else if (x < self->label_width)
    return PS_DRAG_NONE;
  else if (y < self->ruler_height && is_in_range (self, x))
    {
      self->drag_left = self->range_start;
      self->drag_span = self->range_end - self->range_start;
      return PS_DRAG_MOVE_RANGE;
    }
  else
    self->anchor_time = clamp_time (self, snap (self, ps_timeline_view_x_to_time (self, x)));

  return PS_DRAG_RANGE;
}

static void
on_drag_update (PsTimelineView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double shift = dx / ps_timeline_view_get_chart_width (self) * self->span;
  double x, y, start;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->drag == PS_DRAG_CLICK && fabs (dx) >= DRAG_THRESHOLD)
    {
      self->drag = choose_drag (self, x, y);
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
    }

  switch (self->drag)
    {
    case PS_DRAG_RANGE:
      self->cursor_time = clamp_time (self, snap (self, ps_timeline_view_x_to_time (self, x + dx)));
      if (self->cursor_time != self->anchor_time)
        select_range (self, self->anchor_time, self->cursor_time);
      break;
    case PS_DRAG_MOVE_RANGE:
      start = CLAMP (snap (self, self->drag_left + shift), 0,
                     ps_timeline_view_get_length (self) - self->drag_span);
      select_range (self, start, start + self->drag_span);
      break;
    case PS_DRAG_PAN:
      ps_time_focus_show (self->focus, self->drag_left - shift, self->span);
      break;
    default:
      break;
    }
}

static void
select_at (PsTimelineView *self, double x, double y)
{
  guint row = ps_timeline_view_y_to_row (self, y);
  PsTimelineItem item = { NULL };

  if (row != PS_NONE)
    item = ps_timeline_view_pick_item (self, row, ps_timeline_view_x_to_time (self, x));
  ps_timeline_view_select (self, item);
}

static void
on_secondary_click (PsTimelineView *self, int n_presses, double x, double y)
{
  guint row = ps_timeline_view_y_to_row (self, y);

  if (row == PS_NONE)
    return;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->cursor_row = row;
  if (x >= self->label_width)
    self->cursor_time = clamp_time (self, ps_timeline_view_x_to_time (self, x));
  ps_timeline_view_announce (self);
  ps_timeline_view_show_menu (self, x, y);
}

static void
on_long_press (PsTimelineView *self, double x, double y)
{
  self->drag = PS_DRAG_NONE;
  on_secondary_click (self, 1, x, y);
}

static void
click (PsTimelineView *self, double x, double y, GdkModifierType state)
{
  guint row = ps_timeline_view_y_to_row (self, y);

  if (row != PS_NONE)
    self->cursor_row = row;

  if (x >= self->label_width)
    {
      self->cursor_time = clamp_time (self, snap (self, ps_timeline_view_x_to_time (self, x)));
      if (!is_in_range (self, x))
        clear_range (self);
      select_at (self, x, y);
    }
  else if (row != PS_NONE)
    {
      guint32 track = ps_timeline_view_get_track (self, row);

      if (x < PS_TIMELINE_EXPANDER_WIDTH && self->timeline->tracks[track].kind == PS_TRACK_PROCESS)
        ps_timeline_view_toggle_flag (self, track, PS_TRACK_COLLAPSED);
      else
        ps_timeline_view_pick_track (self, row, (state & GDK_CONTROL_MASK) != 0);
    }

  ps_timeline_view_announce (self);
}

static void
on_drag_end (PsTimelineView *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;

  if (self->drag == PS_DRAG_CLICK && fabs (dy) < 3 * DRAG_THRESHOLD &&
      gtk_gesture_drag_get_start_point (gesture, &x, &y))
    click (self, x, y,
           gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture)));

  self->drag = PS_DRAG_NONE;
  ps_query_end_gesture (self->query);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_cancel (PsTimelineView *self)
{
  self->drag = PS_DRAG_NONE;
}

static void
on_motion (PsTimelineView *self, double x, double y)
{
  const char *cursor = NULL;

  if (self->timeline == NULL)
    return;

  if (self->drag == PS_DRAG_RANGE || is_near (self, x, self->range_start) ||
      is_near (self, x, self->range_end))
    cursor = "col-resize";
  else if (y < self->ruler_height && is_in_range (self, x))
    cursor = "grab";

  self->pointer_x = x;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), cursor);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_leave (PsTimelineView *self)
{
  self->pointer_x = -1;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
on_scroll (PsTimelineView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));

  if (self->timeline == NULL || !(state & GDK_CONTROL_MASK))
    return FALSE;

  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE)
    dy /= 20;
  ps_time_focus_zoom (self->focus, pow (WHEEL_ZOOM, -dy),
                      ps_timeline_view_x_to_time (self, MAX (self->pointer_x, self->label_width)));
  return TRUE;
}

static void
on_pinch_begin (PsTimelineView *self)
{
  self->drag = PS_DRAG_NONE;
  self->drag_span = self->span;
}

static void
on_pinch (PsTimelineView *self, double scale, GtkGesture *gesture)
{
  double x, y;

  if (self->timeline != NULL && scale > 0 && gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    ps_time_focus_zoom (self->focus, scale * self->span / self->drag_span,
                        ps_timeline_view_x_to_time (self, x));
}

/* With @extend the cursor drags an edge of the range, as it does in text. */
static void
move_in_time (PsTimelineView *self, double time, gboolean extend)
{
  if (extend && self->has_range)
    self->anchor_time =
        self->cursor_time == self->range_start ? self->range_end : self->range_start;
  else if (extend)
    self->anchor_time = self->cursor_time;

  self->cursor_time = clamp_time (self, time);
  if (extend)
    select_range (self, self->anchor_time, self->cursor_time);
  else
    ps_query_end_gesture (self->query);

  ps_time_focus_show (self->focus,
                      CLAMP (self->left, self->cursor_time - self->span, self->cursor_time),
                      self->span);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  ps_timeline_view_announce (self);
}

static gboolean
handle_time_key (PsTimelineView *self, guint keyval, GdkModifierType state)
{
  double step =
      ps_timeline_view_get_round_step (self, state & GDK_CONTROL_MASK ? 1.5 : KEY_STEP_PIXELS);
  gboolean extend = (state & GDK_SHIFT_MASK) != 0;

  switch (keyval)
    {
    case GDK_KEY_Left:
      move_in_time (self, (ceil (self->cursor_time / step) - 1) * step, extend);
      return TRUE;
    case GDK_KEY_Right:
      move_in_time (self, (floor (self->cursor_time / step) + 1) * step, extend);
      return TRUE;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      move_in_time (self, keyval == GDK_KEY_Home ? 0 : G_MAXDOUBLE, extend);
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
on_key_pressed (PsTimelineView *self, guint keyval, guint keycode, GdkModifierType state)
{
  guint row = self->cursor_row, first, end;

  if (self->rows->len == 0 || (state & GDK_ALT_MASK))
    return FALSE;

  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  switch (keyval)
    {
    case GDK_KEY_Up:
    case GDK_KEY_Page_Up:
      ps_timeline_view_move_cursor (self, row - MIN (row, keyval == GDK_KEY_Up ? 1 : end - first));
      return TRUE;
    case GDK_KEY_Down:
    case GDK_KEY_Page_Down:
      ps_timeline_view_move_cursor (
          self, MIN (row + (keyval == GDK_KEY_Down ? 1 : end - first), self->rows->len - 1));
      return TRUE;
    case GDK_KEY_space:
      ps_timeline_view_pick_track (self, row, (state & GDK_CONTROL_MASK) != 0);
      return TRUE;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      if (self->timeline->tracks[ps_timeline_view_get_track (self, row)].kind == PS_TRACK_PROCESS)
        ps_timeline_view_toggle_flag (self, ps_timeline_view_get_track (self, row),
                                      PS_TRACK_COLLAPSED);
      else
        ps_timeline_view_select (self, ps_timeline_view_pick_item (self, row, self->cursor_time));
      return TRUE;
    default:
      return handle_time_key (self, keyval, state);
    }
}

static gboolean
on_query_tooltip (PsTimelineView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  g_autofree char *text = NULL;

  if (self->timeline == NULL || self->drag != PS_DRAG_NONE || keyboard)
    return FALSE;

  text = ps_timeline_view_get_tooltip (self, x, y);
  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static void
listen_to (PsTimelineView *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  if (gtk_event_controller_get_widget (controller) == NULL)
    gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

void
ps_timeline_view_init_input (PsTimelineView *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *pinch = gtk_gesture_zoom_new ();
  GtkGesture *secondary = gtk_gesture_click_new ();
  GtkGesture *hold = gtk_gesture_long_press_new ();

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (secondary), GDK_BUTTON_SECONDARY);
  listen_to (self, secondary, "pressed", G_CALLBACK (on_secondary_click));
  gtk_gesture_single_set_touch_only (GTK_GESTURE_SINGLE (hold), TRUE);
  listen_to (self, hold, "pressed", G_CALLBACK (on_long_press));
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);
  listen_to (self, drag, "drag-begin", G_CALLBACK (on_drag_begin));
  listen_to (self, drag, "drag-update", G_CALLBACK (on_drag_update));
  listen_to (self, drag, "drag-end", G_CALLBACK (on_drag_end));
  listen_to (self, drag, "cancel", G_CALLBACK (on_drag_cancel));
  listen_to (self, pinch, "begin", G_CALLBACK (on_pinch_begin));
  listen_to (self, pinch, "scale-changed", G_CALLBACK (on_pinch));
  listen_to (self, motion, "motion", G_CALLBACK (on_motion));
  listen_to (self, motion, "leave", G_CALLBACK (on_leave));
  listen_to (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
             G_CALLBACK (on_scroll));
  listen_to (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key_pressed));
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
}
