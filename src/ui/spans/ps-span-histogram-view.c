#include "config.h"

#include "ps-span-histogram-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-compat.h"
#include "ps-format.h"

#define BARS_HEIGHT 64
#define LEAST_BAR 3 /* so that one slow span among a million still shows */
#define TICK 3
#define LABEL_GAP 12

struct _PsSpanHistogramView
{
  GtkWidget parent_instance;

  PsSpanHistogram histogram;
  guint cursor, anchor; /* bins: the one that has the keys, and the other end of the range */
  gboolean dragging;
};

G_DEFINE_FINAL_TYPE (PsSpanHistogramView, ps_span_histogram_view, GTK_TYPE_WIDGET)

static guint range_chosen;

static char *
describe_bin (PsSpanHistogramView *self, guint bin)
{
  const PsSpanHistogram *histogram = &self->histogram;
  g_autofree char *from = ps_format_duration (histogram->edges[bin]);
  g_autofree char *to = ps_format_duration (histogram->edges[bin + 1]);
  g_autofree char *count = ps_format_count (histogram->counts[bin]);

  /* Translators: two durations and a number. */
  return g_strdup_printf (
      ngettext ("%s to %s: %s span", "%s to %s: %s spans", histogram->counts[bin]), from, to,
      count);
}

static void
move_cursor (PsSpanHistogramView *self, int bin)
{
  g_autofree char *text = NULL;

  self->cursor = CLAMP (bin, 0, MAX ((int) self->histogram.n_bins - 1, 0));
  text = self->histogram.n_bins > 0 ? describe_bin (self, self->cursor) : g_strdup (_ ("No spans"));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static int
find_bin (PsSpanHistogramView *self, double x)
{
  int n = (int) self->histogram.n_bins;
  int bin = (int) floor (x * n / MAX (gtk_widget_get_width (GTK_WIDGET (self)), 1));

  return CLAMP (bin, 0, MAX (n - 1, 0));
}

/* A range that reaches an end of the chart stays open there. */
static void
choose_range (PsSpanHistogramView *self)
{
  guint first = MIN (self->anchor, self->cursor), end = MAX (self->anchor, self->cursor) + 1;

  g_signal_emit (self, range_chosen, 0, first > 0 ? self->histogram.edges[first] : 0,
                 end < self->histogram.n_bins ? self->histogram.edges[end] : 0);
}

static void
on_drag_begin (PsSpanHistogramView *self, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->dragging = TRUE;
  self->anchor = find_bin (self, x);
  move_cursor (self, (int) self->anchor);
}

static void
on_drag_update (PsSpanHistogramView *self, double dx, double dy, GtkGestureDrag *drag)
{
  double x;

  gtk_gesture_drag_get_start_point (drag, &x, NULL);
  move_cursor (self, find_bin (self, x + dx));
}

static void
on_drag_end (PsSpanHistogramView *self, double dx, double dy, GtkGestureDrag *drag)
{
  self->dragging = FALSE;
  on_drag_update (self, dx, dy, drag);
  choose_range (self);
}

static gboolean
on_key (PsSpanHistogramView *self, guint key, guint code, GdkModifierType state)
{
  int at = (int) self->cursor;

  if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;

  switch (key)
    {
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      move_cursor (self, key == GDK_KEY_Left ? at - 1 : at + 1);
      break;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      move_cursor (self, key == GDK_KEY_Home ? 0 : PS_MOST_SPAN_BINS);
      break;
    case GDK_KEY_space:
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      self->anchor = self->cursor;
      choose_range (self);
      return TRUE;
    case GDK_KEY_Escape:
      g_signal_emit (self, range_chosen, 0, (guint64) 0, (guint64) 0);
      return TRUE;
    default:
      return FALSE;
    }

  if (state & GDK_SHIFT_MASK)
    choose_range (self);
  else
    self->anchor = self->cursor;
  return TRUE;
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  PsSpanHistogramView *self = PS_SPAN_HISTOGRAM_VIEW (widget);
  g_autofree char *bin = describe_bin (self, keyboard ? (int) self->cursor : find_bin (self, x));
  g_autofree char *text = g_strconcat (bin, "\n", _ ("Drag to keep a range of lengths"), NULL);

  gtk_tooltip_set_text (tooltip, text);
  return self->histogram.n_bins > 0;
}

static float
get_edge_x (PsSpanHistogramView *self, guint edge)
{
  return roundf ((float) edge * (float) gtk_widget_get_width (GTK_WIDGET (self)) /
                 (float) self->histogram.n_bins);
}

static void
fill (GtkSnapshot *snapshot, GdkRGBA color, float alpha, graphene_rect_t area)
{
  color.alpha *= alpha;
  gtk_snapshot_append_color (snapshot, &color, &area);
}

static void
draw_bar (PsSpanHistogramView *self,
          GtkSnapshot *snapshot,
          guint bin,
          guint32 count,
          GdkRGBA color,
          float alpha)
{
  float x = get_edge_x (self, bin), width = MAX (get_edge_x (self, bin + 1) - x - 2, 1);
  float height =
      MAX (roundf (BARS_HEIGHT * (float) count / (float) self->histogram.tallest), LEAST_BAR);

  if (count > 0)
    fill (snapshot, color, alpha, GRAPHENE_RECT_INIT (x + 1, BARS_HEIGHT - height, width, height));
}

/* Each label starts at its edge, and is left out when it would touch the one before. */
static void
draw_axis (PsSpanHistogramView *self, GtkSnapshot *snapshot, GdkRGBA color)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), NULL);
  float width = (float) gtk_widget_get_width (GTK_WIDGET (self)), free_from = 0;

  fill (snapshot, color, 0.25f, GRAPHENE_RECT_INIT (0, BARS_HEIGHT, width, 1));
  color.alpha *= 0.7f;
  for (guint i = 0; i < self->histogram.n_bins; i++)
    {
      g_autofree char *text = ps_format_duration (self->histogram.edges[i]);
      float x = get_edge_x (self, i);
      int text_width;

      pango_layout_set_text (layout, text, -1);
      pango_layout_get_pixel_size (layout, &text_width, NULL);
      if (x < free_from || x + (float) text_width > width)
        continue;

      fill (snapshot, color, 0.6f, GRAPHENE_RECT_INIT (x, BARS_HEIGHT + 1, 1, TICK));
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, BARS_HEIGHT + 1 + TICK));
      gtk_snapshot_append_layout (snapshot, layout, &color);
      gtk_snapshot_restore (snapshot);
      free_from = x + (float) text_width + LABEL_GAP;
    }
}

static void
ps_span_histogram_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsSpanHistogramView *self = PS_SPAN_HISTOGRAM_VIEW (widget);
  GdkRGBA color, accent;

  if (self->histogram.n_bins == 0)
    return;

  ps_widget_get_color (widget, &color);
  ps_widget_get_accent (widget, &accent);
  if (self->dragging || gtk_widget_has_visible_focus (widget))
    {
      float from = get_edge_x (self, MIN (self->anchor, self->cursor));
      float to = get_edge_x (self, MAX (self->anchor, self->cursor) + 1);

      fill (snapshot, accent, 0.2f, GRAPHENE_RECT_INIT (from, 0, to - from, BARS_HEIGHT));
    }

  for (guint i = 0; i < self->histogram.n_bins; i++)
    {
      draw_bar (self, snapshot, i, self->histogram.counts[i], color, 0.3f);
      draw_bar (self, snapshot, i, self->histogram.kept[i], accent, 1);
    }
  draw_axis (self, snapshot, color);
}

static void
ps_span_histogram_view_measure (GtkWidget *widget,
                                GtkOrientation orientation,
                                int for_size,
                                int *minimum,
                                int *natural,
                                int *minimum_baseline,
                                int *natural_baseline)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "0");
  int line;

  pango_layout_get_pixel_size (layout, NULL, &line);
  *minimum = *natural =
      orientation == GTK_ORIENTATION_VERTICAL ? BARS_HEIGHT + 1 + TICK + line : PS_MOST_SPAN_BINS;
}

static void
ps_span_histogram_view_class_init (PsSpanHistogramViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->snapshot = ps_span_histogram_view_snapshot;
  widget_class->measure = ps_span_histogram_view_measure;
  widget_class->query_tooltip = query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "spanhistogram");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  range_chosen = g_signal_new ("range-chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                               NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_UINT64, G_TYPE_UINT64);
}

static void
ps_span_histogram_view_init (PsSpanHistogramView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();

  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Histogram of span lengths. Arrow keys move between bars, Enter keeps one, Shift and an "
         "arrow keep several, and Escape keeps all."),
      -1);

  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
  gtk_widget_add_controller (widget, keys);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
}

void
ps_span_histogram_view_show (PsSpanHistogramView *self, const PsSpanHistogram *histogram)
{
  self->histogram = *histogram;
  move_cursor (self, (int) self->cursor);
  if (self->anchor >= histogram->n_bins)
    self->anchor = self->cursor;
}
