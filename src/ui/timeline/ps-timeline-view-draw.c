#include "config.h"

#include "ps-timeline-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-compat.h"
#include "ps-format.h"
#include "ps-legend.h"

#define TICK_PIXELS 90
#define TRACK_PADDING 2
#define THREAD_INDENT 10
#define MARK_SIZE 7
#define RULER_MARK_HEIGHT 4 /* fits under the times */
#define LEGEND_NAME_CHARS 24

typedef struct
{
  GdkRGBA text, accent, background;
  GdkRGBA series[PS_N_SERIES];
  GdkRGBA lost, mark;
} Palette;

static Palette
get_palette (PsTimelineView *self)
{
  gboolean dark = ps_style_is_dark ();
  Palette palette;

  ps_widget_get_color (GTK_WIDGET (self), &palette.text);
  ps_widget_get_accent (GTK_WIDGET (self), &palette.accent);
  gdk_rgba_parse (&palette.background, dark ? "#1e1e1e" : "#ffffff");
  /* The selected function differs from the rest in lightness, and not only in hue. */
  gdk_rgba_parse (&palette.series[PS_SERIES_RUNNING], dark ? "#45444a" : "#dcdbd9");
  gdk_rgba_parse (&palette.series[PS_SERIES_KEPT], dark ? "#2f5d99" : "#a3c8f3");
  gdk_rgba_parse (&palette.series[PS_SERIES_FUNCTION], dark ? "#8fbcf2" : "#2a6fc9");
  gdk_rgba_parse (&palette.series[PS_SERIES_PREEMPTED], dark ? "#c9605a" : "#f08c82");
  gdk_rgba_parse (&palette.series[PS_SERIES_BLOCKED], dark ? "#6f8893" : "#8fa3ac");
  palette.series[PS_SERIES_FUNCTION_WAITING] = palette.series[PS_SERIES_FUNCTION];
  gdk_rgba_parse (&palette.lost, dark ? "#ff7b63" : "#c01c28");
  gdk_rgba_parse (&palette.mark, dark ? "#f8c05c" : "#a85d00");
  return palette;
}

static gboolean
drops_samples (const PsSelection *selection)
{
  return selection->matched.samples < selection->total.samples;
}

static const char *
describe_losses (const PsTimeline *timeline)
{
  if (!timeline->has_throttled)
    return _ ("Lost");
  return timeline->has_lost ? _ ("Lost or throttled") : _ ("Throttled");
}

void
ps_timeline_view_fill_legend (PsTimelineView *self, GtkBox *legend)
{
  Palette palette = get_palette (self);
  const PsTimeline *timeline = self->timeline;

  ps_legend_clear (legend);
  if (timeline == NULL)
    return;

  if (self->function != PS_NONE)
    {
      g_autofree char *name = ps_format_short_name (
          ps_timeline_get_function_name (timeline, self->function), LEGEND_NAME_CHARS);

      ps_legend_add (legend, PS_SWATCH_FILL, &palette.series[PS_SERIES_FUNCTION], name);
    }

  ps_legend_add (legend, PS_SWATCH_FILL, &palette.series[PS_SERIES_KEPT],
                 timeline->has_waits ? _ ("Running") : _ ("Other code"));
  if (drops_samples (self->selection))
    ps_legend_add (legend, PS_SWATCH_FILL, &palette.series[PS_SERIES_RUNNING], _ ("Filtered out"));

  if (timeline->has_waits && !self->by_cpu)
    {
      ps_legend_add (legend, PS_SWATCH_HATCHED, &palette.series[PS_SERIES_PREEMPTED],
                     _ ("Preempted"));
      ps_legend_add (legend, PS_SWATCH_LINE, &palette.series[PS_SERIES_BLOCKED], _ ("Blocked"));
    }

  if (timeline->has_marks)
    ps_legend_add (legend, PS_SWATCH_DIAMOND, &palette.mark, _ ("Events"));
  if (timeline->has_lost || timeline->has_throttled)
    ps_legend_add (legend, PS_SWATCH_TRIANGLE, &palette.lost, describe_losses (timeline));
}

/* The bins that are in sight, and where they are. */
typedef struct
{
  cairo_t *cr;
  const Palette *palette;
  guint32 first, end;
  double origin, pitch; /* in pixels */
  double step;
} Chart;

static inline double
get_edge (const Chart *chart, guint32 bin)
{
  return round (chart->origin + chart->pitch * bin);
}

static void
draw_bars (const Chart *chart,
           const PsBin *bins,
           PsSeries series,
           double bottom,
           double height,
           double peak)
{
  gdk_cairo_set_source_rgba (chart->cr, &chart->palette->series[series]);
  for (guint32 i = chart->first; i < chart->end; i++)
    {
      double value = bins[i].values[series];
      /* Whatever ran at all gets a pixel. */
      double bar = CLAMP (round (value / peak * height), 1, height);

      if (value > 0)
        cairo_rectangle (chart->cr, get_edge (chart, i), bottom - bar,
                         MAX (get_edge (chart, i + 1) - get_edge (chart, i), 1), bar);
    }
  cairo_fill (chart->cr);
}

/* Preemption hangs from the top, as running stands on the bottom. Blocking is a line. */
static void
draw_waits (const Chart *chart, const PsBin *bins, double top, double height)
{
  for (guint32 i = chart->first; i < chart->end; i++)
    {
      const double *values = bins[i].values;
      double x = get_edge (chart, i), width = get_edge (chart, i + 1) - x;
      double preempted = round (MIN (values[PS_SERIES_PREEMPTED] / chart->step, 1) * height);
      gboolean in_function = values[PS_SERIES_FUNCTION_WAITING] * 2 >
                             values[PS_SERIES_PREEMPTED] + values[PS_SERIES_BLOCKED];

      if (preempted > 0)
        {
          gdk_cairo_set_source_rgba (chart->cr, &chart->palette->series[PS_SERIES_PREEMPTED]);
          ps_swatch_draw (chart->cr, PS_SWATCH_HATCHED, x, top, width, preempted);
        }

      if (values[PS_SERIES_BLOCKED] > chart->step / 4)
        {
          gdk_cairo_set_source_rgba (
              chart->cr, &chart->palette->series[in_function ? PS_SERIES_FUNCTION_WAITING
                                                             : PS_SERIES_BLOCKED]);
          ps_swatch_draw (chart->cr, PS_SWATCH_LINE, x, top, width, height);
        }
    }
}

static void
draw_marks (const Chart *chart, const PsBin *bins, double top, double height)
{
  double mark_end = -G_MAXDOUBLE, loss_end = -G_MAXDOUBLE;

  for (guint32 i = chart->first; i < chart->end; i++)
    {
      double x = get_edge (chart, i) + 0.5 - MARK_SIZE / 2.0;

      if (bins[i].marks > 0 && x >= mark_end)
        {
          gdk_cairo_set_source_rgba (chart->cr, &chart->palette->mark);
          ps_swatch_draw (chart->cr, PS_SWATCH_DIAMOND, x, top, MARK_SIZE, height);
          mark_end = x + MARK_SIZE;
        }

      if ((bins[i].lost > 0 || bins[i].throttled) && x >= loss_end)
        {
          gdk_cairo_set_source_rgba (chart->cr, &chart->palette->lost);
          ps_swatch_draw (chart->cr, PS_SWATCH_TRIANGLE, x - 1, top, MARK_SIZE + 2, height);
          loss_end = x + MARK_SIZE;
        }
    }
}

static void
draw_track (PsTimelineView *self, const Chart *chart, guint row)
{
  guint32 track = ps_timeline_view_get_track (self, row);
  const PsBin *bins = ps_bins_get_track (self->bins, track);
  double top = ps_timeline_view_row_to_y (self, row) + TRACK_PADDING;
  double height = self->row_height - TRACK_PADDING - 1, peak = self->peak;

  if (bins == NULL)
    return;

  for (guint32 i = 0;
       self->timeline->tracks[track].kind == PS_TRACK_PROCESS && i < self->bins->binning.n_bins;
       i++)
    peak = MAX (peak, bins[i].values[PS_SERIES_RUNNING]);

  if (self->timeline->has_waits)
    draw_waits (chart, bins, top, height);

  if (!self->picked[track] || drops_samples (self->selection))
    draw_bars (chart, bins, PS_SERIES_RUNNING, top + height, height, peak);
  if (self->picked[track])
    {
      draw_bars (chart, bins, PS_SERIES_KEPT, top + height, height, peak);
      draw_bars (chart, bins, PS_SERIES_FUNCTION, top + height, height, peak);
    }

  draw_marks (chart, bins, top - 1, MARK_SIZE);
}

static void
draw_charts (PsTimelineView *self, cairo_t *cr, const Palette *palette)
{
  const PsBinning *binning = &self->bins->binning;
  double start = (double) (binning->start - self->timeline->start), step = (double) binning->step;
  double width = ps_timeline_view_get_chart_width (self);
  Chart chart = {
    .cr = cr,
    .palette = palette,
    .first = CLAMP ((self->left - start) / step, 0, binning->n_bins),
    .end = CLAMP ((self->left + self->span - start) / step + 1, 0, binning->n_bins),
    .origin = ps_timeline_view_time_to_x (self, start),
    .pitch = step / self->span * width,
    .step = step,
  };
  guint first, end;

  /* Bins from a much wider view would be past what cairo can count. New ones are on their way. */
  if (chart.pitch > 100 * width)
    return;

  draw_marks (&chart, self->bins->losses, self->ruler_height - RULER_MARK_HEIGHT,
              RULER_MARK_HEIGHT);
  cairo_rectangle (cr, self->label_width, self->ruler_height, width,
                   gtk_widget_get_height (GTK_WIDGET (self)));
  cairo_clip (cr);

  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  for (guint row = first; row < end; row++)
    draw_track (self, &chart, row);
}

/* Thousands of bars go into one texture, which every renderer then only has to copy while the
 * range is dragged over it. */
static void
append_charts (
    PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, int width, int height)
{
  int scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width * scale, height * scale);
  cairo_t *cr = cairo_create (surface);
  gsize stride = cairo_image_surface_get_stride (surface);
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GBytes) bytes = NULL;

  cairo_scale (cr, scale, scale);
  draw_charts (self, cr, palette);
  cairo_destroy (cr);
  cairo_surface_flush (surface);

  bytes =
      g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * height * scale,
                                  (GDestroyNotify) cairo_surface_destroy, surface);
  if (cairo_surface_status (surface) != CAIRO_STATUS_SUCCESS)
    return;

  texture =
      gdk_memory_texture_new (width * scale, height * scale, GDK_MEMORY_DEFAULT, bytes, stride);
  gtk_snapshot_append_texture (snapshot, texture, &GRAPHENE_RECT_INIT (0, 0, width, height));
}

static void
fill (GtkSnapshot *snapshot, GdkRGBA color, double x, double y, double width, double height)
{
  if (width > 0 && height > 0)
    gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (x, y, width, height));
}

/* Centred on @middle. */
static void
append_text (GtkSnapshot *snapshot, PangoLayout *layout, double x, double middle, GdkRGBA color)
{
  int height;

  pango_layout_get_pixel_size (layout, NULL, &height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot,
                          &GRAPHENE_POINT_INIT (round (x), floor (middle - height / 2.0)));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

static void
append_expander (GtkSnapshot *snapshot, double middle, gboolean collapsed, const GdkRGBA *color)
{
  double x = PS_TIMELINE_EXPANDER_WIDTH / 2.0;
  cairo_t *cr =
      gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (x - 6, floor (middle) - 6, 12, 12));

  cairo_translate (cr, x, floor (middle));
  if (collapsed)
    cairo_rotate (cr, -G_PI / 2);
  cairo_move_to (cr, -4, -2);
  cairo_line_to (cr, 0, 2);
  cairo_line_to (cr, 4, -2);
  cairo_set_line_width (cr, 1.6);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  gdk_cairo_set_source_rgba (cr, color);
  cairo_stroke (cr);
  cairo_destroy (cr);
}

static void
append_label (PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, guint row)
{
  guint32 id = ps_timeline_view_get_track (self, row);
  const PsTrack *track = &self->timeline->tracks[id];
  double top = ps_timeline_view_row_to_y (self, row), middle = top + self->row_height / 2.0;
  double x = PS_TIMELINE_EXPANDER_WIDTH + (track->process != PS_NONE ? THREAD_INDENT : 0);
  g_autofree char *text =
      track->kind == PS_TRACK_CPU ? ps_timeline_describe_track (track) : g_strdup (track->name);
  g_autofree char *digits =
      track->kind == PS_TRACK_CPU ? NULL : g_strdup_printf ("%d", track->number);
  g_autoptr (PangoLayout) name = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  g_autoptr (PangoLayout) number = gtk_widget_create_pango_layout (GTK_WIDGET (self), digits);
  GdkRGBA color = ps_rgba_fade (palette->text, self->picked[id] ? 1 : 0.55f);
  int number_width;

  if (self->has_picks && self->picked[id] &&
      (track->kind != PS_TRACK_PROCESS || self->collapsed[id]))
    {
      fill (snapshot, ps_rgba_fade (palette->accent, 0.16f), 0, top, self->label_width,
            self->row_height);
      fill (snapshot, palette->accent, 0, top, 3, self->row_height);
    }

  if (track->kind == PS_TRACK_PROCESS)
    {
      g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

      pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
      pango_layout_set_attributes (name, attributes);
      append_expander (snapshot, middle, self->collapsed[id], &color);
    }

  pango_layout_get_pixel_size (number, &number_width, NULL);
  pango_layout_set_auto_dir (name, FALSE);
  pango_layout_set_ellipsize (name, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_width (name, (self->label_width - x - number_width - 14) * PANGO_SCALE);
  append_text (snapshot, name, x, middle, color);
  append_text (snapshot, number, self->label_width - number_width - 8, middle,
               ps_rgba_fade (palette->text, 0.55f));
  fill (snapshot, ps_rgba_fade (palette->text, 0.08f), 0, top + self->row_height - 1,
        gtk_widget_get_width (GTK_WIDGET (self)), 1);
}

static void
append_ruler (
    PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, int width, int height)
{
  double step = ps_timeline_view_get_round_step (self, TICK_PIXELS + (self->span < 1e7 ? 30 : 0));
  GdkRGBA line = ps_rgba_fade (palette->text, 0.15f);

  for (guint64 tick = ceil (self->left / step); (double) tick * step <= self->left + self->span;
       tick++)
    {
      double x = round (ps_timeline_view_time_to_x (self, (double) tick * step));
      g_autofree char *text = ps_timeline_format_time ((double) tick * step, step);
      g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
      int text_width;

      pango_layout_get_pixel_size (layout, &text_width, NULL);
      if (x > self->label_width)
        fill (snapshot, ps_rgba_fade (line, 0.7f), x, 0, 1, height);
      if (x + 4 + text_width < width)
        append_text (snapshot, layout, x + 4, self->ruler_height / 2.0,
                     ps_rgba_fade (palette->text, 0.7f));
    }

  fill (snapshot, line, 0, self->ruler_height - 1, width, 1);
  fill (snapshot, line, self->label_width - 1, 0, 1, height);
}

static GskRenderNode *
draw_picture (PsTimelineView *self, const Palette *palette, int width, int height)
{
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  guint first, end;

  append_ruler (self, snapshot, palette, width, height);

  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, self->ruler_height, width, height));
  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  for (guint row = first; row < end; row++)
    append_label (self, snapshot, palette, row);
  gtk_snapshot_pop (snapshot);

  if (self->bins != NULL)
    append_charts (self, snapshot, palette, width, height);
  return gtk_snapshot_free_to_node (snapshot);
}

static void
append_handle (
    PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, double x, int height)
{
  GskRoundedRect grip;

  fill (snapshot, palette->accent, x - 1, 0, 2, height);
  gsk_rounded_rect_init_from_rect (&grip, &GRAPHENE_RECT_INIT (x - 3, 2, 6, self->ruler_height - 5),
                                   3);
  gtk_snapshot_push_rounded_clip (snapshot, &grip);
  gtk_snapshot_append_color (snapshot, &palette->accent, &grip.bounds);
  gtk_snapshot_pop (snapshot);
}

static void
append_range (
    PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, int width, int height)
{
  double edges[] = { round (ps_timeline_view_time_to_x (self, self->range_start)),
                     round (ps_timeline_view_time_to_x (self, self->range_end)) };
  double from = CLAMP (edges[0], self->label_width, width),
         to = CLAMP (edges[1], self->label_width, width);
  GdkRGBA veil = ps_rgba_fade (palette->background, 0.62f);

  fill (snapshot, veil, self->label_width, self->ruler_height, from - self->label_width, height);
  fill (snapshot, veil, to, self->ruler_height, width - to, height);
  fill (snapshot, ps_rgba_fade (palette->accent, 0.2f), from, 0, to - from, self->ruler_height);

  for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
    if (edges[i] >= self->label_width && edges[i] <= width)
      append_handle (self, snapshot, palette, edges[i], height);
}

static void
append_cursor (
    PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, int width, int height)
{
  double x = round (ps_timeline_view_time_to_x (self, self->cursor_time));
  GdkRGBA color = ps_rgba_fade (palette->accent, 0.7f);
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (
      &outline,
      &GRAPHENE_RECT_INIT (0, ps_timeline_view_row_to_y (self, self->cursor_row), width,
                           self->row_height),
      4);
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, self->ruler_height, width, height));
  gtk_snapshot_append_border (snapshot, &outline, (float[]){ 2, 2, 2, 2 },
                              (GdkRGBA[]){ color, color, color, color });
  gtk_snapshot_pop (snapshot);

  if (x >= self->label_width && x < width)
    fill (snapshot, palette->text, x, 0, 1, height);
}

void
ps_timeline_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsTimelineView *self = PS_TIMELINE_VIEW (widget);
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  Palette palette;

  if (self->timeline == NULL || width <= self->label_width || height == 0)
    return;

  palette = get_palette (self);
  if (self->picture == NULL)
    self->picture = draw_picture (self, &palette, width, height);
  gtk_snapshot_append_node (snapshot, self->picture);

  if (self->has_range)
    append_range (self, snapshot, &palette, width, height);
  if (self->pointer_x >= self->label_width && self->drag == PS_DRAG_NONE)
    fill (snapshot, ps_rgba_fade (palette.text, 0.4f), round (self->pointer_x), 0, 1, height);
  if (gtk_widget_has_visible_focus (widget) && self->rows->len > 0)
    append_cursor (self, snapshot, &palette, width, height);
}
