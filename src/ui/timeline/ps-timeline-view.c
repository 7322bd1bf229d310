#include "ps-timeline-view-private.h"

#include <adwaita.h>
#include <math.h>

#include "ps-time-format.h"

#define ROW_PADDING 8
#define MAX_GROWTH 4 /* of a row, when there is room */
#define LABEL_DIGITS 26
#define LABEL_SHARE 0.36 /* of the width, at most */
#define RIGHT_MARGIN 10

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_FINAL_TYPE_WITH_CODE (PsTimelineView,
                               ps_timeline_view,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

double
ps_timeline_view_get_chart_width (PsTimelineView *self)
{
  return MAX (1, gtk_widget_get_width (GTK_WIDGET (self)) - self->label_width - RIGHT_MARGIN);
}

double
ps_timeline_view_time_to_x (PsTimelineView *self, double time)
{
  return self->label_width +
         (time - self->left) / self->span * ps_timeline_view_get_chart_width (self);
}

double
ps_timeline_view_x_to_time (PsTimelineView *self, double x)
{
  return self->left +
         (x - self->label_width) / ps_timeline_view_get_chart_width (self) * self->span;
}

double
ps_timeline_view_row_to_y (PsTimelineView *self, guint row)
{
  return self->ruler_height + (double) row * self->row_height -
         (row < self->n_fixed ? 0 : round (self->scrolled));
}

guint
ps_timeline_view_y_to_row (PsTimelineView *self, double y)
{
  double row = (y - self->ruler_height) / self->row_height;

  if (row >= self->n_fixed)
    row += round (self->scrolled) / self->row_height;
  return y >= self->ruler_height && row < self->rows->len ? (guint) row : PS_NONE;
}

static double
get_tracks_height (PsTimelineView *self)
{
  return MAX (0, gtk_widget_get_height (GTK_WIDGET (self)) - self->ruler_height);
}

void
ps_timeline_view_get_rows_in_sight (PsTimelineView *self, guint *first, guint *end)
{
  *end = MIN ((self->scrolled + get_tracks_height (self)) / self->row_height + 1, self->rows->len);
  *first = MIN (self->scrolled / self->row_height + self->n_fixed, *end);
}

double
ps_timeline_view_get_round_step (PsTimelineView *self, double pixels)
{
  return ps_round_time_step (pixels * self->span / ps_timeline_view_get_chart_width (self));
}

void
ps_timeline_view_redraw (PsTimelineView *self)
{
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The horizontal adjustment is in pixels, since a scrolled window takes its wheel steps from that.
 */
void
ps_timeline_view_relayout (PsTimelineView *self)
{
  double height = get_tracks_height (self), width, content;
  int least = self->line_height + ROW_PADDING;

  self->label_width = MIN (self->digit_width * LABEL_DIGITS,
                           gtk_widget_get_width (GTK_WIDGET (self)) * LABEL_SHARE);
  self->row_height = CLAMP (height / MAX (self->rows->len, 1), least, least * MAX_GROWTH);
  self->n_fixed = MIN (self->n_pinned, MAX (height / self->row_height - 1, 0));
  width = ps_timeline_view_get_chart_width (self);
  content = MAX ((double) self->rows->len * self->row_height, height);

  ps_timeline_view_redraw (self);
  if (self->timeline == NULL || height == 0)
    return;

  self->scrolled = CLAMP (self->scrolled, 0, content - height);
  self->configuring = TRUE;
  if (self->adjustments[GTK_ORIENTATION_VERTICAL] != NULL)
    gtk_adjustment_configure (self->adjustments[GTK_ORIENTATION_VERTICAL], self->scrolled, 0,
                              content, self->row_height, height * 0.9, height);
  if (self->adjustments[GTK_ORIENTATION_HORIZONTAL] != NULL)
    gtk_adjustment_configure (
        self->adjustments[GTK_ORIENTATION_HORIZONTAL], self->left / self->span * width, 0,
        ps_timeline_view_get_length (self) / self->span * width, width / 10, width * 0.9, width);
  self->configuring = FALSE;
  ps_timeline_view_ensure_bins (self);
}

static void
on_scrolled (PsTimelineView *self, GtkAdjustment *adjustment)
{
  double value = gtk_adjustment_get_value (adjustment);

  if (self->configuring || self->timeline == NULL)
    return;

  if (adjustment == self->adjustments[GTK_ORIENTATION_HORIZONTAL])
    {
      ps_time_focus_show (self->focus, value / ps_timeline_view_get_chart_width (self) * self->span,
                          self->span);
      return;
    }

  self->scrolled = value;
  ps_timeline_view_redraw (self);
  ps_timeline_view_ensure_bins (self);
}

static void
on_moved (PsTimelineView *self)
{
  self->left = ps_time_focus_get_left (self->focus);
  self->span = ps_time_focus_get_span (self->focus);
  if (self->timeline != NULL)
    ps_timeline_view_list_rows (self);
}

static gboolean
passes (const PsIdMap *numbers, gint32 number)
{
  return numbers->n == 0 || ps_id_map_get (numbers, (guint32) number) != PS_NONE;
}

/* A process counts as picked when any of its threads is. */
static void
read_picks (PsTimelineView *self, const GArray *filters)
{
  g_auto (PsIdMap) pids = { 0 };
  g_auto (PsIdMap) tids = { 0 };
  g_auto (PsIdMap) cpus = { 0 };

  for (guint i = 0; i < filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (filters, PsFilter, i);
      PsIdMap *numbers = filter->kind == PS_FILTER_PID   ? &pids
                         : filter->kind == PS_FILTER_TID ? &tids
                         : filter->kind == PS_FILTER_CPU ? &cpus
                                                         : NULL;

      if (numbers != NULL)
        ps_id_map_set (numbers, (guint32) filter->number, 0);
    }

  self->has_picks = self->by_cpu ? cpus.n > 0 : pids.n + tids.n > 0;
  for (guint32 i = 0; i < self->timeline->n_tracks; i++)
    {
      const PsTrack *track = &self->timeline->tracks[i];

      if (track->kind == PS_TRACK_CPU)
        self->picked[i] = passes (&cpus, track->number);
      else if (i >= self->timeline->all)
        self->picked[i] = TRUE;
      else
        self->picked[i] = track->kind == PS_TRACK_THREAD && passes (&pids, track->pid) &&
                          passes (&tids, track->number);

      if (track->process != PS_NONE)
        self->picked[track->process] |= self->picked[i];
    }
}

static void
read_query (PsTimelineView *self)
{
  const PsQuerySpec *spec = ps_query_get_spec (self->query);
  const PsTimeline *timeline = self->timeline;

  self->has_range = timeline != NULL && (spec->time_start > 0 || spec->time_end < G_MAXUINT64);
  if (timeline != NULL)
    {
      g_autofree guint8 *before = g_memdup2 (self->picked, timeline->n_tracks + 1);
      gboolean had_picks = self->has_picks;

      self->range_start = ps_timeline_view_from_stamp (self, spec->time_start);
      self->range_end = ps_timeline_view_from_stamp (self, spec->time_end);
      read_picks (self, spec->filters);
      if (had_picks != self->has_picks || memcmp (before, self->picked, timeline->n_tracks) != 0)
        ps_timeline_view_rebin (self);
    }

  gtk_widget_queue_draw (GTK_WIDGET (self));
  ps_timeline_view_announce (self);
  g_signal_emit_by_name (self, "changed");
}

void
ps_timeline_view_set_session (PsTimelineView *self, PsSession *session)
{
  self->query = g_object_ref (ps_session_get_query (session));
  self->focus = g_object_ref (ps_time_focus_get (session));
  g_signal_connect_object (self->query, "changed", G_CALLBACK (read_query), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->focus, "moved", G_CALLBACK (on_moved), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->focus, "selected", G_CALLBACK (ps_timeline_view_follow_selected),
                           self, G_CONNECT_SWAPPED);
}

static void
clear_data (PsTimelineView *self)
{
  ps_clear_later (&self->bins, ps_bins_free);
  ps_clear_later (&self->timeline, ps_timeline_unref);
  ps_clear_later (&self->selection, ps_selection_unref);
  g_clear_pointer (&self->flags, g_free);
  g_clear_pointer (&self->track_rows, g_free);
  g_clear_pointer (&self->asked_tracks, g_free);
  g_clear_pointer (&self->picked, g_free);
}

void
ps_timeline_view_set_data (PsTimelineView *self,
                           PsTimeline *timeline,
                           PsSelection *selection,
                           guint32 function)
{
  self->function = function;
  if (timeline != NULL && timeline == self->timeline)
    {
      ps_clear_later (&self->selection, ps_selection_unref);
      self->selection = ps_selection_ref (selection);
      ps_timeline_view_rebin (self);
      return;
    }

  ps_worker_cancel (self->worker);
  clear_data (self);
  g_array_set_size (self->rows, 0);
  self->drag = PS_DRAG_NONE;
  self->scrolled = self->cursor_time = self->anchor_time = 0;
  self->cursor_row = self->n_pinned = self->n_fixed = self->asked.n_bins = 0;

  if (timeline != NULL)
    {
      self->timeline = ps_timeline_ref (timeline);
      self->selection = ps_selection_ref (selection);
      self->picked = g_new0 (guint8, timeline->n_tracks + 1);
      self->knows_path = ps_critical_path_is_known (timeline->profile);
      self->flags = ps_timeline_new_flags (timeline);
      self->track_rows = g_new (guint32, timeline->n_tracks);
      self->asked_tracks = g_new0 (guint8, timeline->n_tracks);
    }

  on_moved (self);
  read_query (self);
  ps_timeline_view_follow_selected (self);
  ps_timeline_view_redraw (self);
}

void
ps_timeline_view_set_function (PsTimelineView *self, guint32 function)
{
  if (function == self->function)
    return;

  self->function = function;
  ps_timeline_view_rebin (self);
}

void
ps_timeline_view_set_path (PsTimelineView *self, PsCriticalPath *path)
{
  if (path == self->path)
    return;

  ps_clear_later (&self->path, ps_critical_path_unref);
  self->path = path != NULL ? ps_critical_path_ref (path) : NULL;
  ps_timeline_view_redraw (self);
  ps_timeline_view_announce (self);
}

void
ps_timeline_view_set_spans (PsTimelineView *self, PsSpans *spans)
{
  if (spans == self->spans)
    return;

  ps_clear_later (&self->spans, ps_spans_unref);
  self->spans = spans != NULL ? ps_spans_ref (spans) : NULL;
  ps_timeline_view_rebin (self);
}

void
ps_timeline_view_set_by_cpu (PsTimelineView *self, gboolean by_cpu)
{
  self->by_cpu = by_cpu;
  self->scrolled = 0;
  self->cursor_row = 0;
  if (self->timeline != NULL)
    ps_timeline_view_list_rows (self);
  read_query (self);
}

static void
measure_font (PsTimelineView *self)
{
  g_autoptr (PangoLayout) sample = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");
  int width, height;

  pango_layout_get_pixel_size (sample, &width, &height);
  self->line_height = height;
  self->digit_width = width;
  self->ruler_height = height + 5;
}

static void
ps_timeline_view_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  PsTimelineView *self = PS_TIMELINE_VIEW (widget);
  int line_height = self->line_height;

  GTK_WIDGET_CLASS (ps_timeline_view_parent_class)->css_changed (widget, change);
  measure_font (self);
  ps_timeline_view_redraw (self);
  if (line_height != self->line_height)
    gtk_widget_queue_allocate (widget);
}

static void
ps_timeline_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  ps_timeline_view_relayout (PS_TIMELINE_VIEW (widget));
}

static void
ps_timeline_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  PsTimelineView *self = PS_TIMELINE_VIEW (object);

  if (id >= PROP_HSCROLL_POLICY)
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
  else
    g_value_set_object (value, self->adjustments[id - PROP_HADJUSTMENT]);
}

static void
ps_timeline_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsTimelineView *self = PS_TIMELINE_VIEW (object);
  guint index = id - PROP_HADJUSTMENT;

  if (id >= PROP_HSCROLL_POLICY)
    return;

  if (self->adjustments[index] != NULL)
    g_signal_handlers_disconnect_by_data (self->adjustments[index], self);
  g_set_object (&self->adjustments[index], g_value_get_object (value));
  if (self->adjustments[index] != NULL)
    g_signal_connect_object (self->adjustments[index], "value-changed", G_CALLBACK (on_scrolled),
                             self, G_CONNECT_SWAPPED);
}

static void
ps_timeline_view_finalize (GObject *object)
{
  PsTimelineView *self = PS_TIMELINE_VIEW (object);

  ps_worker_free (self->worker);
  clear_data (self);
  for (guint i = 0; i < G_N_ELEMENTS (self->adjustments); i++)
    g_clear_object (&self->adjustments[i]);
  g_clear_object (&self->query);
  g_clear_object (&self->focus);
  ps_clear_later (&self->spans, ps_spans_unref);
  g_clear_object (&self->actions);
  ps_clear_later (&self->path, ps_critical_path_unref);
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  g_array_unref (self->rows);

  G_OBJECT_CLASS (ps_timeline_view_parent_class)->finalize (object);
}

static void
ps_timeline_view_class_init (PsTimelineViewClass *klass)
{
  static const char *const scrollable[] = { "hadjustment", "vadjustment", "hscroll-policy",
                                            "vscroll-policy" };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->finalize = ps_timeline_view_finalize;
  object_class->get_property = ps_timeline_view_get_property;
  object_class->set_property = ps_timeline_view_set_property;
  widget_class->snapshot = ps_timeline_view_snapshot;
  widget_class->css_changed = ps_timeline_view_css_changed;
  widget_class->size_allocate = ps_timeline_view_size_allocate;

  for (guint i = 0; i < G_N_ELEMENTS (scrollable); i++)
    g_object_class_override_property (object_class, PROP_HADJUSTMENT + i, scrollable[i]);
  g_signal_new ("legend-changed", PS_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("changed", PS_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "timelineview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
ps_timeline_view_init (PsTimelineView *self)
{
  self->function = PS_NONE;
  self->marks = PS_MARKS_OTHER;
  self->pointer_x = -1;
  self->worker = ps_worker_new (self);
  self->rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_object_set (self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, "has-tooltip", TRUE,
                NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "view");
  gtk_widget_set_direction (GTK_WIDGET (self), GTK_TEXT_DIR_LTR);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (ps_timeline_view_redraw), NULL);

  ps_timeline_view_init_input (self);
  measure_font (self);
  ps_timeline_view_relayout (self);
  ps_timeline_view_announce (self);
}
