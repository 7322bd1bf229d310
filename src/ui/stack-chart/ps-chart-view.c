#include "config.h"

#include "ps-chart-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-chart-text.h"
#include "ps-legend.h"
#include "ps-worker.h"

#define BASE PS_FRAME_VIEW (self)

#define FRAME_ROOM 0.05  /* on each side of a frame that is zoomed to, in its lengths */
#define STRETCH_ROOM 1.5 /* an unusual stretch is shown among usual ones */
#define LEAST_SAMPLES 6  /* in sight after zooming to a frame */

G_DEFINE_FINAL_TYPE (PsChartView, ps_chart_view, PS_TYPE_FRAME_VIEW)

double
ps_chart_view_get_offset (PsChartView *self, guint64 time)
{
  guint64 origin = ps_time_focus_get_origin (self->focus);

  return time >= origin ? (double) (time - origin) : -(double) (origin - time);
}

double
ps_chart_view_offset_to_x (PsChartView *self, double offset)
{
  double share =
      (offset - ps_time_focus_get_left (self->focus)) / ps_time_focus_get_span (self->focus);

  return PS_FRAME_MARGIN + round (CLAMP (share, 0, 1) * ps_frame_view_get_width (BASE));
}

double
ps_chart_view_x_to_offset (PsChartView *self, double x)
{
  double share = (x - PS_FRAME_MARGIN) / ps_frame_view_get_width (BASE);

  return ps_time_focus_get_left (self->focus) +
         CLAMP (share, 0, 1) * ps_time_focus_get_span (self->focus);
}

double
ps_chart_view_get_ruler_height (PsChartView *self)
{
  return ps_frame_view_get_row_height (BASE) + 2;
}

double
ps_chart_view_row_to_y (PsChartView *self, guint64 row)
{
  return ps_chart_view_get_ruler_height (self) +
         (double) row * ps_frame_view_get_row_height (BASE) - ps_frame_view_get_scrolled (BASE);
}

const PsLane *
ps_chart_view_find_lane (PsChartView *self, double y, guint32 *depth)
{
  guint64 row = MAX (y - ps_chart_view_row_to_y (self, 0), 0) / ps_frame_view_get_row_height (BASE);
  guint32 low = 0;

  for (guint32 high = self->chart->n_lanes - 1; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->lane_tops[middle + 1] <= row)
        low = middle + 1;
      else
        high = middle;
    }

  *depth = row - self->lane_tops[low];
  return &self->chart->lanes[low];
}

PsChartGrid
ps_chart_view_get_grid (PsChartView *self)
{
  guint64 from =
      ps_time_focus_get_origin (self->focus) + (guint64) ps_time_focus_get_left (self->focus);
  double span = ps_time_focus_get_span (self->focus);

  return (PsChartGrid){ from, from + (guint64) span,
                        MAX (span / ps_frame_view_get_width (BASE), 1) };
}

graphene_rect_t
ps_chart_view_get_box_bounds (PsChartView *self, const PsLane *lane, const PsChartBox *box)
{
  double start = ps_chart_view_get_offset (self, box->from),
         end = ps_chart_view_get_offset (self, box->to);
  double left = ps_time_focus_get_left (self->focus);
  double from = ps_chart_view_offset_to_x (self, start), to = ps_chart_view_offset_to_x (self, end);
  gboolean in_sight = end >= left && start <= left + ps_time_focus_get_span (self->focus);
  guint64 row = self->lane_tops[lane - self->chart->lanes] + self->chart->calls[box->call].depth;

  /* A pixel stays free between rows, and between boxes that can spare it. */
  return GRAPHENE_RECT_INIT (from, ps_chart_view_row_to_y (self, row),
                             MAX (to - from - (to - from > 2), in_sight),
                             ps_frame_view_get_row_height (BASE) - 1);
}

static double
ps_chart_view_get_height (PsFrameView *view)
{
  PsChartView *self = PS_CHART_VIEW (view);

  if (self->chart == NULL)
    return 0;
  return ps_chart_view_get_ruler_height (self) + PS_FRAME_MARGIN +
         (double) self->lane_tops[self->chart->n_lanes] * ps_frame_view_get_row_height (view);
}

static guint
ps_chart_view_list_keys (PsFrameView *view, PsFlameKey *keys)
{
  PsChartView *self = PS_CHART_VIEW (view);
  guint n = self->n_keys;

  memcpy (keys, self->keys[ps_style_is_dark ()], n * sizeof *keys);
  return n + ps_unusual_list_keys (self->unusual, ps_style_is_dark (), keys + n);
}

static gboolean
ps_chart_view_get_bounds (PsFrameView *view, PsSpot spot, graphene_rect_t *bounds)
{
  PsChartView *self = PS_CHART_VIEW (view);
  const PsChartBox *box = &self->spots[spot];

  if (box->end > 0)
    *bounds = ps_chart_view_get_box_bounds (self, ps_chart_get_lane (self->chart, box->first), box);
  return box->end > 0;
}

static char *
ps_chart_view_describe (PsFrameView *view, PsSpot spot, gboolean details)
{
  PsChartView *self = PS_CHART_VIEW (view);

  if (self->spots[spot].end == 0)
    return NULL;
  return ps_chart_format_box (self->chart, &self->spots[spot],
                              ps_time_focus_get_origin (self->focus), details);
}

static guint32
ps_chart_view_get_function (PsFrameView *view, const PsProfile *profile)
{
  PsChartView *self = PS_CHART_VIEW (view);
  const PsChartBox *cursor = &self->spots[PS_SPOT_CURSOR];

  return cursor->end > 0 ? self->chart->calls[cursor->call].function : PS_NONE;
}

void
ps_chart_view_choose (PsChartView *self, PsChartBox box, guint32 piece)
{
  const PsSelection *selection = self->chart->selection;

  self->spots[PS_SPOT_CURSOR] = box;
  self->selected = piece;

  self->is_busy = TRUE;
  ps_time_focus_select (self->focus, selection->samples, self->chart->rows[piece]);
  self->is_busy = FALSE;
}

static gboolean
ps_chart_view_choose_hovered (PsFrameView *view)
{
  PsChartView *self = PS_CHART_VIEW (view);
  PsChartBox before = self->spots[PS_SPOT_CURSOR], box = self->spots[PS_SPOT_HOVERED];

  ps_chart_view_choose (self, box, self->hovered_piece);
  return before.call != box.call || before.first != box.first;
}

static void
show_time (PsChartView *self, double left, double span)
{
  double before[] = { ps_time_focus_get_left (self->focus), ps_time_focus_get_span (self->focus) };

  g_array_append_vals (self->history, before, 1);
  ps_time_focus_show (self->focus, left, span);
}

static void
zoom_to_box (PsChartView *self, const PsChartBox *box, double room)
{
  double length = (double) (box->to - box->from);
  double span = MAX (length * (1 + 2 * room), LEAST_SAMPLES * (double) self->chart->interval);

  show_time (self, ps_chart_view_get_offset (self, box->from) - (span - length) / 2, span);
}

static gboolean
ps_chart_view_can_zoom (PsFrameView *view, PsZoom zoom)
{
  PsChartView *self = PS_CHART_VIEW (view);

  if (zoom == PS_ZOOM_TO_CURSOR)
    return self->spots[PS_SPOT_CURSOR].end > 0;
  return ps_time_focus_is_zoomed (self->focus) || (zoom == PS_ZOOM_BACK && self->history->len > 0);
}

static void
ps_chart_view_zoom (PsFrameView *view, PsZoom zoom)
{
  PsChartView *self = PS_CHART_VIEW (view);
  double before[] = { 0, G_MAXDOUBLE };

  if (zoom == PS_ZOOM_TO_CURSOR)
    zoom_to_box (self, &self->spots[PS_SPOT_CURSOR], FRAME_ROOM);
  else if (zoom == PS_ZOOM_ALL)
    show_time (self, 0, G_MAXDOUBLE);
  else
    {
      if (self->history->len > 0)
        {
          memcpy (before, self->history->data + (self->history->len - 1) * sizeof before,
                  sizeof before);
          g_array_set_size (self->history, self->history->len - 1);
        }
      ps_time_focus_show (self->focus, before[0], before[1]);
    }
}

void
ps_chart_view_go_to_unusual (PsChartView *self, gboolean next)
{
  const PsChartBox *cursor = &self->spots[PS_SPOT_CURSOR];
  guint32 n = self->unusual != NULL ? self->unusual->n_stretches : 0, at = 0;
  guint64 time = ps_chart_view_get_grid (self).from;
  const PsStretch *stretch;
  PsChartBox box;

  if (n == 0)
    return;

  /* On from the stretch that has the cursor, or else from the left edge. */
  while (at < n && (cursor->first < self->unusual->stretches[at].box.first ||
                    cursor->end > self->unusual->stretches[at].box.end || cursor->end == 0))
    at++;
  if (at < n)
    at += next;
  else
    for (at = 0; at < n && self->unusual->stretches[at].box.from < time;)
      at++;

  /* Delays are gone to only when there is nothing else. */
  for (at += next ? 0 : n - 1;
       self->unusual->stretches[at % n].is_preempted && self->unusual->n_causes > 1;)
    at = at % n + (next ? 1 : n - 1);

  stretch = &self->unusual->stretches[at % n];
  box = stretch->culprit;
  zoom_to_box (self, &stretch->box, STRETCH_ROOM);
  ps_chart_view_choose (self, box, box.first);
  ps_frame_view_emit_chosen (BASE);
}

void
ps_chart_view_select_frame_time (PsChartView *self)
{
  const PsChartBox *cursor = &self->spots[PS_SPOT_CURSOR];

  /* The sample at the very start belongs to the frame before. */
  if (cursor->end > 0)
    ps_query_set_time_range (self->query,
                             cursor->from + (cursor->from < cursor->to &&
                                             !ps_chart_is_measured (self->chart, cursor->first)),
                             cursor->to, NULL);
}

static void
on_selected (PsChartView *self)
{
  guint32 row;

  if (self->is_busy || self->chart == NULL)
    return;

  row = ps_time_focus_find_selected (self->focus, self->chart->selection->samples);
  self->selected = row != PS_NONE ? ps_chart_find_row (self->chart, row) : PS_NONE;
  if (self->selected != PS_NONE)
    self->spots[PS_SPOT_CURSOR] = ps_chart_get_box (self->chart, self->selected, G_MAXUINT32);
  ps_frame_view_update (BASE, self->selected != PS_NONE);
}

/* The scrollbar counts in pixels, which gives wheels and touchpads their usual pace. */
static void
sync_scrollbar (PsChartView *self)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self));
  double width = ps_frame_view_get_width (BASE),
         scale = width / ps_time_focus_get_span (self->focus);
  double upper = ps_time_focus_is_zoomed (self->focus)
                     ? ps_time_focus_get_length (self->focus) * scale
                     : width;

  if (adjustment == NULL)
    return;

  self->is_busy = TRUE;
  gtk_adjustment_configure (adjustment, ps_time_focus_get_left (self->focus) * scale, 0, upper,
                            width / 10, width * 0.9, width);
  self->is_busy = FALSE;
}

static void
on_moved (PsChartView *self)
{
  self->spots[PS_SPOT_HOVERED].end = 0;
  sync_scrollbar (self);
  ps_frame_view_update (BASE, FALSE);
}

static void
on_scrollbar_moved (PsChartView *self, GtkAdjustment *adjustment)
{
  double span = ps_time_focus_get_span (self->focus);

  if (!self->is_busy)
    ps_time_focus_show (
        self->focus, gtk_adjustment_get_value (adjustment) * span / ps_frame_view_get_width (BASE),
        span);
}

static void
on_scrollbar_set (PsChartView *self)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self));

  if (adjustment != NULL)
    g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (on_scrollbar_moved), self,
                             G_CONNECT_SWAPPED);
}

void
ps_chart_view_set_chart (PsChartView *self, PsChart *chart)
{
  ps_clear_later (&self->unusual, ps_unusual_unref);
  ps_clear_later (&self->chart, ps_chart_unref);
  g_clear_pointer (&self->lane_tops, g_free);
  self->spots[PS_SPOT_CURSOR].end = self->spots[PS_SPOT_HOVERED].end = 0;
  self->selected = PS_NONE;
  self->n_keys = 0;
  self->chart = chart;

  if (chart == NULL)
    g_array_set_size (self->history, 0);
  else
    {
      self->lane_tops = g_new0 (guint64, chart->n_lanes + 1);
      for (guint32 i = 0; i < chart->n_lanes; i++)
        self->lane_tops[i + 1] = self->lane_tops[i] + chart->lanes[i].n_rows;
      for (int dark = FALSE; dark <= TRUE; dark++)
        self->n_keys = ps_chart_list_keys (chart, dark, self->keys[dark]);
    }

  on_selected (self);
  on_moved (self);
}

void
ps_chart_view_set_unusual (PsChartView *self, PsUnusual *unusual)
{
  ps_clear_later (&self->unusual, ps_unusual_unref);
  self->unusual = unusual;
  ps_frame_view_update (BASE, FALSE);
}

static void
ps_chart_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  GTK_WIDGET_CLASS (ps_chart_view_parent_class)->size_allocate (widget, width, height, baseline);
  sync_scrollbar (PS_CHART_VIEW (widget));
}

static void
ps_chart_view_finalize (GObject *object)
{
  PsChartView *self = PS_CHART_VIEW (object);

  ps_clear_later (&self->unusual, ps_unusual_unref);
  ps_clear_later (&self->chart, ps_chart_unref);
  g_free (self->lane_tops);
  g_array_unref (self->history);
  g_object_unref (self->focus);
  g_object_unref (self->query);

  G_OBJECT_CLASS (ps_chart_view_parent_class)->finalize (object);
}

static void
ps_chart_view_class_init (PsChartViewClass *klass)
{
  PsFrameViewClass *view_class = PS_FRAME_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_chart_view_finalize;
  GTK_WIDGET_CLASS (klass)->size_allocate = ps_chart_view_size_allocate;
  view_class->title = _ ("Stack chart");
  view_class->get_height = ps_chart_view_get_height;
  view_class->draw = ps_chart_view_draw;
  view_class->draw_over = ps_chart_view_draw_over;
  view_class->list_keys = ps_chart_view_list_keys;
  view_class->get_bounds = ps_chart_view_get_bounds;
  view_class->describe = ps_chart_view_describe;
  view_class->get_function = ps_chart_view_get_function;
  view_class->hover = ps_chart_view_hover;
  view_class->choose_hovered = ps_chart_view_choose_hovered;
  view_class->move = ps_chart_view_move;
  view_class->can_zoom = ps_chart_view_can_zoom;
  view_class->zoom = ps_chart_view_zoom;
}

static void
ps_chart_view_init (PsChartView *self)
{
  self->selected = PS_NONE;
  self->history = g_array_new (FALSE, FALSE, 2 * sizeof (double));
  ps_frame_view_set_hanging (BASE, TRUE);
  ps_chart_view_init_input (self);
  g_signal_connect (self, "notify::hadjustment", G_CALLBACK (on_scrollbar_set), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  _ ("Stack chart. The arrow keys move between frames, Enter zooms "
                                     "in, and N goes to the next unusual stretch."),
                                  -1);
}

PsChartView *
ps_chart_view_new (PsSession *session)
{
  PsChartView *self = g_object_new (PS_TYPE_CHART_VIEW, NULL);

  self->query = g_object_ref (ps_session_get_query (session));
  self->focus = g_object_ref (ps_time_focus_get (session));
  g_signal_connect_object (self->focus, "moved", G_CALLBACK (on_moved), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->focus, "selected", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->query, "changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  return self;
}
