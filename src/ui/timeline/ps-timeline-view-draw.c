#include "config.h"

#include "ps-timeline-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-compat.h"
#include "ps-format.h"
#include "ps-legend.h"
#include "ps-time-format.h"

#define TICK_PIXELS 90
#define THREAD_INDENT 10
#define NUMBER_DIGITS 20 /* labels that are narrower have no room for a number */
#define LEGEND_NAME_CHARS 24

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
  gdk_rgba_parse (&palette.plot, dark ? "#4cb782" : "#26a269");
  gdk_rgba_parse (&palette.path, dark ? "#dc8add" : "#9141ac");
  gdk_rgba_parse (&palette.span, dark ? "#5bc8af" : "#12806a");
  return palette;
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

  if (self->path != NULL && !self->by_cpu)
    ps_legend_add (legend, PS_SWATCH_LINE, &palette.path, _ ("Critical path"));
  if (self->path != NULL && !self->by_cpu && self->path->gap > 0)
    ps_legend_add (legend, PS_SWATCH_HATCHED, &palette.path, _ ("Gap in the path"));

  if (self->function != PS_NONE)
    {
      g_autofree char *name = ps_format_short_name (
          ps_timeline_get_function_name (timeline, self->function), LEGEND_NAME_CHARS);

      ps_legend_add (legend, PS_SWATCH_FILL, &palette.series[PS_SERIES_FUNCTION], name);
    }

  ps_legend_add (legend, PS_SWATCH_FILL, &palette.series[PS_SERIES_KEPT],
                 timeline->has_waits ? _ ("Running") : _ ("Other code"));
  if (ps_timeline_view_drops_samples (self))
    ps_legend_add (legend, PS_SWATCH_FILL, &palette.series[PS_SERIES_RUNNING], _ ("Filtered out"));

  if (timeline->has_waits && !self->by_cpu)
    {
      ps_legend_add (legend, PS_SWATCH_HATCHED, &palette.series[PS_SERIES_PREEMPTED],
                     _ ("Waiting for a CPU"));
      ps_legend_add (legend, PS_SWATCH_LINE, &palette.series[PS_SERIES_BLOCKED], _ ("Blocked"));
    }

  if (ps_timeline_view_get_spans (self) != NULL)
    ps_legend_add (legend, PS_SWATCH_LINE, &palette.span, _ ("Spans"));
  if (timeline->marks & self->marks)
    ps_legend_add (legend, PS_SWATCH_DIAMOND, &palette.mark, _ ("Events"));
  if (timeline->has_lost || timeline->has_throttled)
    ps_legend_add (legend, PS_SWATCH_TRIANGLE, &palette.lost, describe_losses (timeline));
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
append_pin (PsTimelineView *self, GtkSnapshot *snapshot, double middle, const GdkRGBA *color)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      gtk_icon_theme_get_for_display (gtk_widget_get_display (widget)), "ps-pin-symbolic", NULL, 16,
      gtk_widget_get_scale_factor (widget), GTK_TEXT_DIR_LTR, 0);

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (3, floor (middle) - 8));
  gtk_symbolic_paintable_snapshot_symbolic (GTK_SYMBOLIC_PAINTABLE (icon), snapshot, 16, 16, color,
                                            1);
  gtk_snapshot_restore (snapshot);
}

/* What the top of a track stands for, where it has a scale of its own. */
static void
append_scale (PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, guint row)
{
  guint32 id = ps_timeline_view_get_track (self, row);
  double top = ps_timeline_view_row_to_y (self, row), least, most;
  g_autofree char *text = NULL;
  g_autoptr (PangoLayout) layout = NULL;
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  int width, height;

  if (self->bins == NULL || ps_bins_get_track (self->bins, id) == NULL ||
      ps_track_shares_scale (&self->timeline->tracks[id]) ||
      (id <= self->timeline->all && !self->bins->is_cpu_time))
    return;

  ps_timeline_view_get_scale (self, id, &least, &most);
  text = ps_timeline_view_format_scale (self, id, most);
  layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  pango_attr_list_insert (attributes, pango_attr_scale_new (0.9));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_get_pixel_size (layout, &width, &height);
  fill (snapshot, ps_rgba_fade (palette->background, 0.8f), self->label_width, top, width + 6,
        height);
  append_text (snapshot, layout, self->label_width + 3, top + height / 2.0,
               ps_rgba_fade (palette->text, 0.75f));
}

static void
append_label (PsTimelineView *self, GtkSnapshot *snapshot, const Palette *palette, guint row)
{
  guint32 id = ps_timeline_view_get_track (self, row);
  const PsTrack *track = &self->timeline->tracks[id];
  double top = ps_timeline_view_row_to_y (self, row), middle = top + self->row_height / 2.0;
  double x = PS_TIMELINE_EXPANDER_WIDTH +
             (track->process != PS_NONE && row >= self->n_pinned ? THREAD_INDENT : 0);
  g_autofree char *text = ps_timeline_name_track (self->timeline, id);
  gboolean collapsed = (self->flags[id] & PS_TRACK_COLLAPSED) != 0;
  g_autofree char *digits =
      id >= self->timeline->first_cpu || self->label_width < self->digit_width * NUMBER_DIGITS
          ? NULL
          : g_strdup_printf ("%d", track->number);
  g_autoptr (PangoLayout) name = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  g_autoptr (PangoLayout) number = gtk_widget_create_pango_layout (GTK_WIDGET (self), digits);
  GdkRGBA color = ps_rgba_fade (palette->text, self->picked[id] ? 1 : 0.55f);
  int number_width;

  if (self->has_picks && self->picked[id] && id < self->timeline->all &&
      (track->kind != PS_TRACK_PROCESS || collapsed))
    {
      fill (snapshot, ps_rgba_fade (palette->accent, 0.16f), 0, top, self->label_width,
            self->row_height);
      fill (snapshot, palette->accent, 0, top, 3, self->row_height);
    }

  if (track->kind == PS_TRACK_PROCESS || track->kind == PS_TRACK_ALL)
    {
      g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

      pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
      pango_layout_set_attributes (name, attributes);
    }

  if (track->kind == PS_TRACK_PROCESS)
    append_expander (snapshot, middle, collapsed, &color);
  else if (row < self->n_pinned)
    append_pin (self, snapshot, middle, &color);

  pango_layout_get_pixel_size (number, &number_width, NULL);
  pango_layout_set_auto_dir (name, FALSE);
  pango_layout_set_ellipsize (name, PANGO_ELLIPSIZE_MIDDLE);
  pango_layout_set_width (name, (self->label_width - x - number_width - 14) * PANGO_SCALE);
  append_text (snapshot, name, x, middle, color);
  append_text (snapshot, number, self->label_width - number_width - 8, middle,
               ps_rgba_fade (palette->text, 0.55f));
  fill (snapshot, ps_rgba_fade (palette->text, row + 1 == self->n_pinned ? 0.35f : 0.08f), 0,
        top + self->row_height - 1, gtk_widget_get_width (GTK_WIDGET (self)), 1);
  append_scale (self, snapshot, palette, row);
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
      g_autofree char *text = ps_format_time ((double) tick * step, step);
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

/* Rows that scroll pass under those that do not. */
static void
push_row_clip (PsTimelineView *self, GtkSnapshot *snapshot, guint row)
{
  double top = self->ruler_height + (row < self->n_fixed ? 0 : self->n_fixed * self->row_height);

  gtk_snapshot_push_clip (snapshot,
                          &GRAPHENE_RECT_INIT (0, top, gtk_widget_get_width (GTK_WIDGET (self)),
                                               gtk_widget_get_height (GTK_WIDGET (self))));
}

static GskRenderNode *
draw_picture (PsTimelineView *self, const Palette *palette, int width, int height)
{
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  guint first, end;

  append_ruler (self, snapshot, palette, width, height);

  if (self->bins != NULL)
    ps_timeline_view_append_charts (self, snapshot, palette);

  for (guint row = 0; row < self->n_fixed; row++)
    append_label (self, snapshot, palette, row);
  push_row_clip (self, snapshot, self->n_fixed);
  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  for (guint row = first; row < end; row++)
    append_label (self, snapshot, palette, row);
  gtk_snapshot_pop (snapshot);

  if (self->rows->len == 0)
    {
      g_autoptr (PangoLayout) layout =
          gtk_widget_create_pango_layout (GTK_WIDGET (self), _ ("No tracks"));

      append_text (snapshot, layout, PS_TIMELINE_EXPANDER_WIDTH,
                   self->ruler_height + self->line_height, ps_rgba_fade (palette->text, 0.55f));
    }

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
  push_row_clip (self, snapshot, self->cursor_row);
  gtk_snapshot_append_border (snapshot, &outline, (float[]){ 2, 2, 2, 2 },
                              (GdkRGBA[]){ color, color, color, color });
  gtk_snapshot_pop (snapshot);

  if (x >= self->label_width && x < width)
    fill (snapshot, palette->text, x, 0, 1, height);
}

/* A frame on its track, and a line through all of them that finds it when that is out of sight. */
static void
append_selected (PsTimelineView *self,
                 GtkSnapshot *snapshot,
                 const Palette *palette,
                 PsTimelineItem item)
{
  PsTimeRange time = ps_timeline_get_item_time (self->timeline, item);
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  double from = ps_timeline_view_time_to_x (self, ps_timeline_view_from_stamp (self, time.start));
  double to = ps_timeline_view_time_to_x (self, ps_timeline_view_from_stamp (self, time.end));
  guint row = ps_timeline_view_find_row (self, ps_timeline_view_get_item_track (self, item));
  GdkRGBA color = palette->text;
  GskRoundedRect frame;

  if (to < self->label_width || from > width)
    return;

  from = round (MAX (from, self->label_width));
  to = MAX (round (MIN (to, width + 4)), from + 1);
  fill (snapshot, ps_rgba_fade (color, to - from > 3 ? 0.06f : 0.4f), from, self->ruler_height,
        to - from, gtk_widget_get_height (GTK_WIDGET (self)));
  fill (snapshot, color, from - 1, self->ruler_height - 4, to - from + 2, 3);
  if (row == PS_NONE)
    return;

  gsk_rounded_rect_init_from_rect (&frame,
                                   &GRAPHENE_RECT_INIT (from - 3,
                                                        ps_timeline_view_row_to_y (self, row),
                                                        to - from + 6, self->row_height),
                                   3);
  push_row_clip (self, snapshot, row);
  gtk_snapshot_append_border (snapshot, &frame, (float[]){ 2, 2, 2, 2 },
                              (GdkRGBA[]){ color, color, color, color });
  gtk_snapshot_pop (snapshot);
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
  if (ps_timeline_view_get_selected (self).samples != NULL)
    append_selected (self, snapshot, &palette, ps_timeline_view_get_selected (self));
  if (self->pointer_x >= self->label_width && self->drag == PS_DRAG_NONE)
    fill (snapshot, ps_rgba_fade (palette.text, 0.4f), round (self->pointer_x), 0, 1, height);
  if (gtk_widget_has_visible_focus (widget) && self->rows->len > 0)
    append_cursor (self, snapshot, &palette, width, height);
}
