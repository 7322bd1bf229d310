#include "ps-chart-view-private.h"

#include <math.h>

#include "ps-chart-text.h"
#include "ps-compat.h"
#include "ps-legend.h"
#include "ps-raster.h"
#include "ps-time-format.h"

#define BASE PS_FRAME_VIEW (self)

#define TICK_PIXELS 100
#define SAMPLE_PIXELS 6 /* between samples, from which on each is marked */
#define SAMPLE_MARK_HEIGHT 4
#define SLIVER_FADE 0.2f
#define LEAST_UNUSUAL_WIDTH 3
#define N_FILLS 512

typedef struct
{
  PsChartView *view;
  GtkSnapshot *frames;
  PsRaster raster;
  GArray *boxes;
  gboolean dark;
  GdkRGBA foreground, background;

  /* A colour takes a hash of the name, and most boxes are of a few calls. The root has none. */
  struct
  {
    guint32 call;
    PsColor color;
  } fills[N_FILLS];
} Painter;

static void
fill (GtkSnapshot *snapshot, GdkRGBA color, double x, double y, double width, double height)
{
  if (width > 0 && height > 0)
    gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y, width, height));
}

static PsColor
get_fill (Painter *painter, guint32 call)
{
  PsChartView *self = painter->view;

  if (painter->fills[call % N_FILLS].call != call)
    {
      PsFlameFrame frame = ps_chart_get_frame (self->chart, call);

      painter->fills[call % N_FILLS].call = call;
      painter->fills[call % N_FILLS].color = ps_frame_view_get_fill (
          BASE, self->chart->calls[call].function,
          ps_flame_color (frame.kind, frame.name, frame.inlined, painter->dark), FALSE);
    }

  return painter->fills[call % N_FILLS].color;
}

/* A box under a pixel wide stands for all that are there, so it is paler. */
static void
draw_box (Painter *painter, const PsLane *lane, const PsChartBox *box, guint64 step)
{
  PsChartView *self = painter->view;
  graphene_rect_t bounds = ps_chart_view_get_box_bounds (self, lane, box);
  PsColor color = get_fill (painter, box->call);
  PsFlameFrame frame;
  GdkRGBA rgba;

  if (bounds.size.width >= PS_FRAME_LABELLED_WIDTH)
    {
      frame = ps_chart_get_frame (self->chart, box->call);
      ps_frame_view_draw_frame (BASE, painter->frames, &frame,
                                self->chart->calls[box->call].function, color, &bounds);
      return;
    }

  if (box->to - box->from < step)
    color = ps_color_mix (color, ps_flame_background (painter->dark), SLIVER_FADE);
  rgba = ps_color_to_rgba (color);
  ps_raster_fill (&painter->raster, &bounds, &rgba);
}

/* A notch under the innermost frame of each sample, at the moment when it was taken. */
static void
draw_samples (Painter *painter, const PsLane *lane, const PsChartGrid *grid)
{
  PsChartView *self = painter->view;
  const PsChart *chart = self->chart;
  guint64 top = self->lane_tops[lane - chart->lanes], time = grid->from - 1;

  for (guint32 piece; (piece = ps_chart_find_time (chart, lane, time)) < lane->end &&
                      (time = ps_chart_get_end (chart, piece)) <= grid->to;
       time += grid->step)
    if (!ps_chart_is_measured (chart, piece))
      fill (painter->frames, ps_rgba_fade (painter->foreground, 0.6f),
            ps_chart_view_offset_to_x (self, ps_chart_view_get_offset (self, time)) - 2,
            ps_chart_view_row_to_y (
                self, top + chart->calls[ps_chart_get_call (chart, piece)].depth + 1) -
                1,
            1, SAMPLE_MARK_HEIGHT);
}

static void
draw_unusual (Painter *painter, const PsLane *lane, const PsChartGrid *grid, double y)
{
  PsChartView *self = painter->view;
  double done = 0;

  for (guint32 i = 0; self->unusual != NULL && i < self->unusual->n_stretches; i++)
    {
      const PsChartBox *box = &self->unusual->stretches[i].box;
      GdkRGBA color = ps_color_to_rgba (
          ps_unusual_color (self->unusual->stretches[i].is_preempted, painter->dark));
      graphene_rect_t bounds;

      if (box->first < lane->first || box->first >= lane->end || box->to < grid->from ||
          box->from > grid->to)
        continue;

      bounds = ps_chart_view_get_box_bounds (self, lane, box);
      if (bounds.origin.x + bounds.size.width > done)
        fill (painter->frames, color, bounds.origin.x, y,
              MAX (bounds.size.width, LEAST_UNUSUAL_WIDTH), 4);
      /* A narrow one would be lost among its neighbours. */
      if (bounds.origin.x + bounds.size.width > done &&
          bounds.size.width < PS_FRAME_LABELLED_WIDTH && !self->unusual->stretches[i].is_preempted)
        fill (painter->frames, ps_rgba_fade (color, 0.4f), bounds.origin.x, y,
              MAX (bounds.size.width, LEAST_UNUSUAL_WIDTH),
              ps_chart_view_row_to_y (self, self->lane_tops[lane - self->chart->lanes + 1]) - y);
      done = bounds.origin.x + bounds.size.width;
    }
}

/* It stays in sight for as long as its lane does. */
static void
draw_heading (Painter *painter, const PsLane *lane, const PsChartGrid *grid)
{
  PsChartView *self = painter->view;
  const guint64 *tops = &self->lane_tops[lane - self->chart->lanes];
  double width = gtk_widget_get_width (GTK_WIDGET (self)),
         height = ps_frame_view_get_row_height (BASE);
  double y = CLAMP (ps_chart_view_get_ruler_height (self), ps_chart_view_row_to_y (self, tops[0]),
                    ps_chart_view_row_to_y (self, tops[1] - 1));
  g_autofree char *name = ps_chart_format_lane (self->chart, lane);

  fill (painter->frames, painter->background, 0, y, width, height);
  fill (painter->frames, ps_rgba_fade (painter->foreground, 0.06f), 0, y, width, height - 1);
  draw_unusual (painter, lane, grid, y + height - 5);
  ps_frame_view_draw_label (
      BASE, painter->frames, &(PsFlameFrame){ name },
      &GRAPHENE_RECT_INIT (PS_FRAME_MARGIN, y - 1, width - 2 * PS_FRAME_MARGIN, height - 1),
      &painter->foreground);
}

static double
get_tick_step (PsChartView *self)
{
  return ps_round_time_step (ps_time_focus_get_span (self->focus) / ps_frame_view_get_width (BASE) *
                             TICK_PIXELS);
}

static void
draw_ticks (PsChartView *self, GtkSnapshot *snapshot, GdkRGBA color, double height, gboolean labels)
{
  double step = get_tick_step (self), left = ps_time_focus_get_left (self->focus);
  GdkRGBA dim = ps_rgba_fade (color, 0.7f);

  for (guint64 tick = ceil (left / step);
       (double) tick * step < left + ps_time_focus_get_span (self->focus); tick++)
    {
      double x = ps_chart_view_offset_to_x (self, (double) tick * step);
      g_autofree char *text = labels ? ps_format_time ((double) tick * step, step) : NULL;

      fill (snapshot, ps_rgba_fade (color, labels ? 0.2f : 0.07f), x, 0, 1, height);
      if (labels && x + TICK_PIXELS * 0.7 < gtk_widget_get_width (GTK_WIDGET (self)))
        ps_frame_view_draw_label (BASE, snapshot, &(PsFlameFrame){ text },
                                  &GRAPHENE_RECT_INIT (x, 0, 2 * TICK_PIXELS, height), &dim);
    }
}

void
ps_chart_view_draw (PsFrameView *view, GtkSnapshot *snapshot)
{
  PsChartView *self = PS_CHART_VIEW (view);
  double height = gtk_widget_get_height (GTK_WIDGET (self)),
         ruler = ps_chart_view_get_ruler_height (self);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (PsChartBox));
  Painter painter = { self, gtk_snapshot_new (), .boxes = boxes, .dark = ps_style_is_dark () };
  PsChartGrid grid = ps_chart_view_get_grid (self);
  guint32 first_depth, last_depth;
  const PsLane *first = ps_chart_view_find_lane (self, ruler, &first_depth);
  const PsLane *last = ps_chart_view_find_lane (self, height, &last_depth);
  g_autoptr (GskRenderNode) frames = NULL;

  ps_widget_get_color (GTK_WIDGET (self), &painter.foreground);
  painter.background = ps_color_to_rgba (ps_flame_background (painter.dark));
  ps_raster_init (&painter.raster, GTK_WIDGET (self));

  for (const PsLane *lane = first; lane <= last; lane++)
    {
      grid.first_depth = lane == first ? MAX (first_depth, 1) : 1;
      grid.end_depth = lane == last ? last_depth + 1 : G_MAXUINT32;
      g_array_set_size (boxes, 0);
      ps_chart_list_boxes (self->chart, lane, grid, boxes);
      for (guint i = 0; i < boxes->len; i++)
        draw_box (&painter, lane, &g_array_index (boxes, PsChartBox, i), grid.step);
      if (self->chart->interval >= SAMPLE_PIXELS * grid.step)
        draw_samples (&painter, lane, &grid);
    }

  for (const PsLane *lane = first; lane <= last; lane++)
    draw_heading (&painter, lane, &grid);

  draw_ticks (self, snapshot, painter.foreground, height, FALSE);
  ps_raster_finish (&painter.raster, snapshot);
  frames = gtk_snapshot_free_to_node (painter.frames);
  gtk_snapshot_append_node (snapshot, frames);
}

static void
draw_range (PsChartView *self, GtkSnapshot *snapshot, GdkRGBA background, GdkRGBA accent)
{
  const PsQuerySpec *spec = ps_query_get_spec (self->query);
  double width = gtk_widget_get_width (GTK_WIDGET (self)),
         height = gtk_widget_get_height (GTK_WIDGET (self));
  double from = ps_chart_view_offset_to_x (self, ps_chart_view_get_offset (self, spec->time_start));
  double to = ps_chart_view_offset_to_x (self, ps_chart_view_get_offset (self, spec->time_end));
  double ruler = ps_chart_view_get_ruler_height (self);

  if (spec->time_start == 0 && spec->time_end == G_MAXUINT64)
    return;

  fill (snapshot, ps_rgba_fade (background, 0.55f), 0, ruler, from, height);
  fill (snapshot, ps_rgba_fade (background, 0.55f), to, ruler, width - to, height);
  fill (snapshot, ps_rgba_fade (accent, 0.2f), from, 0, to - from, ruler);
  if (from > PS_FRAME_MARGIN && from < width - PS_FRAME_MARGIN)
    fill (snapshot, accent, from - 1, 0, 1, height);
  if (to > PS_FRAME_MARGIN && to < width - PS_FRAME_MARGIN)
    fill (snapshot, accent, to, 0, 1, height);
}

/* The selected sample is marked on the ruler, and down its own stack. */
static void
draw_selected (PsChartView *self, GtkSnapshot *snapshot, GdkRGBA accent)
{
  const PsLane *lane = ps_chart_get_lane (self->chart, self->selected);
  PsChartBox piece = { ps_chart_get_call (self->chart, self->selected),
                       .from = ps_chart_get_start (self->chart, self->selected),
                       .to = ps_chart_get_end (self->chart, self->selected) };
  graphene_rect_t bounds = ps_chart_view_get_box_bounds (self, lane, &piece);
  double ruler = ps_chart_view_get_ruler_height (self);
  double top =
      MAX (ps_chart_view_row_to_y (self, self->lane_tops[lane - self->chart->lanes]), ruler);

  fill (snapshot, accent, bounds.origin.x, ruler - 3, bounds.size.width, 3);
  fill (snapshot, ps_rgba_fade (accent, bounds.size.width > 2 ? 0.16f : 0.8f), bounds.origin.x, top,
        bounds.size.width, bounds.origin.y + bounds.size.height - top);
}

void
ps_chart_view_draw_over (PsFrameView *view, GtkSnapshot *snapshot)
{
  PsChartView *self = PS_CHART_VIEW (view);
  double width = gtk_widget_get_width (GTK_WIDGET (self)),
         ruler = ps_chart_view_get_ruler_height (self);
  GdkRGBA background = ps_color_to_rgba (ps_flame_background (ps_style_is_dark ())), color, accent;

  ps_widget_get_color (GTK_WIDGET (self), &color);
  ps_widget_get_accent (GTK_WIDGET (self), &accent);

  fill (snapshot, background, 0, 0, width, ruler);
  draw_ticks (self, snapshot, color, ruler, TRUE);
  draw_range (self, snapshot, background, accent);
  if (self->selected != PS_NONE)
    draw_selected (self, snapshot, accent);
}
