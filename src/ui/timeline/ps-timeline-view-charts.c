/* The bars, waits and marks of the tracks. */

#include "ps-timeline-view-private.h"

#include <math.h>

#include "ps-legend.h"

#define TRACK_PADDING 2
#define MARK_SIZE 7
#define RULER_MARK_HEIGHT 4 /* fits under the times */
#define SPAN_HEIGHT 3
#define DROPPED_ALPHA 0.3f

gboolean
ps_timeline_view_drops_samples (PsTimelineView *self)
{
  return self->selection->matched.samples < self->selection->total.samples;
}

/* A sum of threads has room for those that wait for a CPU, on top of those that run. */
void
ps_timeline_view_get_scale (PsTimelineView *self, guint32 track, double *least, double *most)
{
  const PsBin *bins = ps_bins_get_track (self->bins, track);
  gboolean is_plot = track > self->timeline->all,
           counts_threads = !is_plot && self->bins->is_cpu_time;
  double step = (double) self->bins->binning.step;

  *least = 0;
  *most = is_plot ? 0 : self->peak;
  if (ps_track_shares_scale (&self->timeline->tracks[track]))
    return;

  for (const PsBin *bin = bins; bin < bins + self->bins->binning.n_bins; bin++)
    {
      *least = MIN (*least, bin->least);
      *most = MAX (*most, bin->most + bin->values[PS_SERIES_RUNNING] +
                              (counts_threads ? bin->values[PS_SERIES_PREEMPTED] : 0));
    }

  /* Periods that overlap a little do not make another thread. */
  if (counts_threads)
    *most = MAX (ceil (*most / step - 0.25), 1) * step;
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
           const GdkRGBA *color,
           double bottom,
           double height,
           double peak)
{
  gdk_cairo_set_source_rgba (chart->cr, color);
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

static void
set_wait_color (const Chart *chart, const PsBin *bin, PsSeries series, gboolean picked)
{
  double half = (bin->values[PS_SERIES_PREEMPTED] + bin->values[PS_SERIES_BLOCKED]) / 2;
  GdkRGBA color = chart->palette->series[series];

  if (!picked || bin->values[PS_SERIES_DROPPED_WAITING] > half)
    color = ps_rgba_fade (color, DROPPED_ALPHA);
  else if (series == PS_SERIES_BLOCKED && bin->values[PS_SERIES_FUNCTION_WAITING] > half)
    color = chart->palette->series[PS_SERIES_FUNCTION_WAITING];
  gdk_cairo_set_source_rgba (chart->cr, &color);
}

/* Waiting for a CPU stands on the running, where that is time too, or else hangs from the top.
 * Blocking is a line. */
static void
draw_waits (const Chart *chart,
            const PsBin *bins,
            double top,
            double height,
            double full,
            gboolean stacks,
            gboolean picked)
{
  for (guint32 i = chart->first; i < chart->end; i++)
    {
      const double *values = bins[i].values;
      double x = get_edge (chart, i), width = get_edge (chart, i + 1) - x;
      double ready = round (MIN (values[PS_SERIES_PREEMPTED] / full, 1) * height);
      double below = stacks ? round (values[PS_SERIES_RUNNING] / full * height) : height;

      if (ready > 0)
        {
          set_wait_color (chart, &bins[i], PS_SERIES_PREEMPTED, picked);
          ps_swatch_draw (chart->cr, PS_SWATCH_HATCHED, x, top + MAX (height - below - ready, 0),
                          width, ready);
        }

      if (values[PS_SERIES_BLOCKED] > chart->step / 4)
        {
          set_wait_color (chart, &bins[i], PS_SERIES_BLOCKED, picked);
          ps_swatch_draw (chart->cr, PS_SWATCH_LINE, x, top, width, height);
        }
    }
}

/* Each bar reaches from zero to the values that are furthest from it. */
static void
draw_field (
    const Chart *chart, const PsBin *bins, double top, double height, double least, double most)
{
  double factor = most > least ? height / (most - least) : 0;

  gdk_cairo_set_source_rgba (chart->cr, &chart->palette->plot);
  for (guint32 i = chart->first; i < chart->end; i++)
    {
      double bottom = round ((MIN (bins[i].least, 0) - least) * factor);
      double bar = MAX (round ((MAX (bins[i].most, 0) - least) * factor) - bottom, 1);

      if (bins[i].marks > 0)
        cairo_rectangle (chart->cr, get_edge (chart, i), top + height - bottom - bar,
                         MAX (get_edge (chart, i + 1) - get_edge (chart, i), 1), bar);
    }
  cairo_fill (chart->cr);
}

/* Spans hang from the top, each below the one that it lies within. The last of @n_lanes has all
 * that are deeper. Where several start side by side, there is no room to part them. */
static void
draw_spans (const Chart *chart, const PsBin *bins, double top, guint n_lanes)
{
  GdkRGBA colors[] = { ps_rgba_fade (chart->palette->span, DROPPED_ALPHA), chart->palette->span };

  for (guint pass = 0; pass < 2 * n_lanes; pass++)
    {
      guint lane = pass / 2, kept = pass % 2, mask = (lane + 1 < n_lanes ? 1U : 0xffU) << lane;

      for (guint32 i = chart->first; i < chart->end; i++)
        {
          gboolean parts = i > 0 && (bins[i].span_starts & mask) && (bins[i - 1].spans & mask) &&
                           !(bins[i - 1].span_starts & mask);
          double x = get_edge (chart, i) + (parts ? 1 : 0);

          if ((kept ? bins[i].kept_spans : bins[i].spans & ~bins[i].kept_spans) & mask)
            cairo_rectangle (chart->cr, x, top + lane * (SPAN_HEIGHT + 1),
                             get_edge (chart, i + 1) - x, SPAN_HEIGHT);
        }
      gdk_cairo_set_source_rgba (chart->cr, &colors[kept]);
      cairo_fill (chart->cr);
    }
}

static guint
count_lanes (const PsBin *bins, guint32 n, double height)
{
  guint depths = 0;

  for (guint32 i = 0; i < n; i++)
    depths |= bins[i].spans;
  return depths != 0 ? MIN (g_bit_storage (depths), MAX (height / 2.5 / (SPAN_HEIGHT + 1), 1)) : 0;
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
  double height = self->row_height - TRACK_PADDING - 1, bottom = top + height, least, peak;
  PsTrackKind kind = self->timeline->tracks[track].kind;
  const GdkRGBA *colors = chart->palette->series;
  gboolean is_time = self->bins->is_cpu_time, picked = self->picked[track];
  guint n_lanes;

  if (bins == NULL)
    return;

  ps_timeline_view_get_scale (self, track, &least, &peak);
  if (kind == PS_TRACK_FIELD)
    {
      draw_field (chart, bins, top, height, least, peak);
      return;
    }

  n_lanes = count_lanes (bins, self->bins->binning.n_bins, height);
  if (n_lanes > 0)
    draw_spans (chart, bins, top, n_lanes);
  top += n_lanes * (SPAN_HEIGHT + 1);
  height = bottom - top;

  if (self->timeline->has_waits && (is_time || kind == PS_TRACK_THREAD))
    draw_waits (chart, bins, top, height, is_time ? peak : chart->step, is_time, picked);

  if (!picked || kind == PS_TRACK_EVENT || ps_timeline_view_drops_samples (self))
    draw_bars (chart, bins, PS_SERIES_RUNNING, &colors[PS_SERIES_RUNNING], bottom, height, peak);
  if (picked)
    {
      draw_bars (chart, bins, PS_SERIES_KEPT,
                 kind == PS_TRACK_EVENT ? &chart->palette->plot : &colors[PS_SERIES_KEPT], bottom,
                 height, peak);
      draw_bars (chart, bins, PS_SERIES_FUNCTION, &colors[PS_SERIES_FUNCTION], bottom, height,
                 peak);
    }

  if (ps_track_shares_scale (&self->timeline->tracks[track]) ||
      (self->flags[track] & PS_TRACK_COLLAPSED))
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

  for (guint row = 0; row < self->n_fixed; row++)
    draw_track (self, &chart, row);

  cairo_rectangle (cr, self->label_width, self->ruler_height + self->n_fixed * self->row_height,
                   width, gtk_widget_get_height (GTK_WIDGET (self)));
  cairo_clip (cr);
  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  for (guint row = first; row < end; row++)
    draw_track (self, &chart, row);
}

/* Thousands of bars go into one texture, which every renderer then only has to copy while the
 * range is dragged over it. */
void
ps_timeline_view_append_charts (PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self)),
      height = gtk_widget_get_height (GTK_WIDGET (self));
  int scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width * scale, height * scale);
  cairo_t *cr = cairo_create (surface);
  gsize stride = cairo_image_surface_get_stride (surface);
  g_autoptr (GdkTexture) texture = NULL;
  g_autoptr (GBytes) bytes = NULL;

  cairo_scale (cr, scale, scale);
  cairo_save (cr);
  draw_charts (self, cr, palette);
  cairo_restore (cr);
  if (self->path != NULL && !self->by_cpu)
    ps_timeline_view_draw_path (self, cr, palette);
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
