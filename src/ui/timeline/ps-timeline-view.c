#include "ps-timeline-view-private.h"

#include <adwaita.h>
#include <math.h>

#define BIN_PIXELS 2
#define MIN_SPAN 2000.0  /* nanoseconds */
#define SPARE_ROWS 16    /* binned above and below those in sight */
#define SCALE_ROWS 4     /* the busiest, always binned so that scrolling keeps the scale */
#define MAX_EXPANDED 200 /* with more threads than this, only the busiest process starts open */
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
  return self->ruler_height + (double) row * self->row_height - round (self->scrolled);
}

guint
ps_timeline_view_y_to_row (PsTimelineView *self, double y)
{
  double row = (y - self->ruler_height + round (self->scrolled)) / self->row_height;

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
  *first = MIN (self->scrolled / self->row_height, *end);
}

double
ps_timeline_view_get_round_step (PsTimelineView *self, double pixels)
{
  double least = MAX (1, pixels * self->span / ps_timeline_view_get_chart_width (self));
  double power = pow (10, floor (log10 (least)));

  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void
redraw (PsTimelineView *self)
{
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

typedef struct
{
  PsTimeline *timeline;
  PsBinning binning;
  GArray *tracks;
  PsBins *bins;
  double peak;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  ps_clear_later (&request->timeline, ps_timeline_unref);
  g_clear_pointer (&request->tracks, g_array_unref);
  g_clear_pointer (&request->bins, ps_bins_free);
  g_free (request);
}

static gpointer
run_binning (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  const guint32 *tracks = (const guint32 *) request->tracks->data;
  Request *answer = g_new0 (Request, 1);

  answer->bins = ps_bins_new (request->timeline, selection, request->binning, tracks,
                              request->tracks->len, cancellable);

  for (guint i = 0; answer->bins != NULL && i < request->tracks->len; i++)
    {
      const PsBin *bins = ps_bins_get_track (answer->bins, tracks[i]);

      for (guint32 k = 0; request->timeline->tracks[tracks[i]].kind != PS_TRACK_PROCESS &&
                          k < request->binning.n_bins;
           k++)
        answer->peak = MAX (answer->peak, bins[k].values[PS_SERIES_RUNNING]);
    }

  /* Time has a natural full height. Periods that overlap a little must not stretch it. */
  if (answer->bins->is_cpu_time &&
      (request->timeline->has_waits || answer->peak > (double) request->binning.step))
    answer->peak = (double) request->binning.step;
  return answer;
}

static void
apply_binning (gpointer owner, gpointer result, const GError *error)
{
  PsTimelineView *self = owner;
  Request *answer = result;

  ps_clear_later (&self->bins, ps_bins_free);
  self->bins = g_steal_pointer (&answer->bins);
  self->peak = answer->peak;
  request_free (answer);
  redraw (self);
}

/* Bins reach half a screen past each edge, and start on multiples of their length, so that panning
 * neither shows gaps nor shimmers. */
static void
ensure_bins (PsTimelineView *self)
{
  static const PsJob job = { run_binning, apply_binning, request_free, request_free };
  double step = ceil (self->span * BIN_PIXELS / ps_timeline_view_get_chart_width (self));
  double asked_left = (double) (self->asked.start - self->timeline->start);
  double left = floor (MAX (self->left - self->span / 2, 0) / step) * step;
  double right = MIN (self->left + self->span * 1.5, ps_timeline_view_get_length (self));
  guint first, end;
  Request *request;

  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  if (self->asked.n_bins > 0 && (double) self->asked.step == step &&
      first >= self->asked_first_row && end <= self->asked_end_row && self->left >= asked_left &&
      self->left + self->span <= asked_left + step * self->asked.n_bins)
    return;

  self->asked = (PsBinning){ self->timeline->start + (guint64) left, step,
                             (right - left) / step + 1, self->function };
  self->asked_first_row = first - MIN (first, SPARE_ROWS);
  self->asked_end_row = MIN (end + SPARE_ROWS, self->rows->len);

  request = g_new0 (Request, 1);
  request->timeline = ps_timeline_ref (self->timeline);
  request->binning = self->asked;
  request->tracks = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_array_append_vals (request->tracks, &g_array_index (self->rows, guint32, self->asked_first_row),
                       self->asked_end_row - self->asked_first_row);
  g_array_append_vals (request->tracks, self->rows->data, MIN (SCALE_ROWS, self->rows->len));
  ps_worker_submit (self->worker, &job, self->selection, request);
}

/* The horizontal adjustment is in pixels, since a scrolled window takes its wheel steps from that.
 */
static void
relayout (PsTimelineView *self)
{
  double height = get_tracks_height (self), width = ps_timeline_view_get_chart_width (self);
  double content = MAX ((double) self->rows->len * self->row_height, height);

  redraw (self);
  if (self->timeline == NULL || self->rows->len == 0 || height == 0)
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
  ensure_bins (self);
}

static void
rebin (PsTimelineView *self)
{
  self->asked.n_bins = 0;
  relayout (self);
}

static void
on_scrolled (PsTimelineView *self, GtkAdjustment *adjustment)
{
  if (self->configuring || self->timeline == NULL || self->rows->len == 0)
    return;

  if (adjustment == self->adjustments[GTK_ORIENTATION_VERTICAL])
    self->scrolled = gtk_adjustment_get_value (adjustment);
  else
    self->left = gtk_adjustment_get_value (adjustment) / ps_timeline_view_get_chart_width (self) *
                 self->span;

  redraw (self);
  ensure_bins (self);
}

static double
clamp_span (PsTimelineView *self, double span)
{
  return MIN (MAX (span, MIN_SPAN), ps_timeline_view_get_length (self));
}

void
ps_timeline_view_show_time (PsTimelineView *self, double left, double span)
{
  self->span = clamp_span (self, span);
  self->left = CLAMP (left, 0, ps_timeline_view_get_length (self) - self->span);
  relayout (self);
  g_signal_emit_by_name (self, "changed");
}

void
ps_timeline_view_zoom_at (PsTimelineView *self, double factor, double time)
{
  double span = clamp_span (self, self->span / factor);

  ps_timeline_view_show_time (self, time - (time - self->left) / self->span * span, span);
}

void
ps_timeline_view_zoom (PsTimelineView *self, double factor)
{
  double center = self->has_range ? (self->range_start + self->range_end) / 2 : self->cursor_time;

  if (self->timeline == NULL)
    return;

  if (center <= self->left || center >= self->left + self->span)
    center = self->left + self->span / 2;
  ps_timeline_view_zoom_at (self, factor, center);
}

void
ps_timeline_view_zoom_to_range (PsTimelineView *self)
{
  double length = self->range_end - self->range_start;

  if (self->has_range)
    ps_timeline_view_show_time (self, self->range_start - length / 20, length * 1.1);
}

gboolean
ps_timeline_view_is_zoomed (PsTimelineView *self)
{
  return self->timeline != NULL && self->span < ps_timeline_view_get_length (self);
}

void
ps_timeline_view_move_cursor (PsTimelineView *self, guint row)
{
  double top = (double) row * self->row_height;

  self->cursor_row = row;
  self->scrolled =
      MIN (MAX (self->scrolled, top + self->row_height - get_tracks_height (self)), top);
  relayout (self);
  ps_timeline_view_announce (self);
}

static void
list_rows (PsTimelineView *self)
{
  const PsTimeline *timeline = self->timeline;
  gboolean by_cpu = self->by_cpu && timeline->first_cpu < timeline->n_tracks;

  g_array_set_size (self->rows, 0);
  for (guint32 i = by_cpu ? timeline->first_cpu : 0;
       i < (by_cpu ? timeline->n_tracks : timeline->first_cpu); i++)
    if (timeline->tracks[i].process == PS_NONE || !self->collapsed[timeline->tracks[i].process])
      g_array_append_val (self->rows, i);

  self->cursor_row = MIN (self->cursor_row, MAX (self->rows->len, 1) - 1);
  rebin (self);
  ps_timeline_view_announce (self);
}

void
ps_timeline_view_toggle_collapsed (PsTimelineView *self, guint32 track)
{
  self->collapsed[track] = !self->collapsed[track];
  list_rows (self);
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

      self->range_start =
          (double) (CLAMP (spec->time_start, timeline->start, timeline->end) - timeline->start);
      self->range_end =
          (double) (CLAMP (spec->time_end, timeline->start, timeline->end) - timeline->start);
      read_picks (self, spec->filters);
      if (had_picks != self->has_picks || memcmp (before, self->picked, timeline->n_tracks) != 0)
        redraw (self);
    }

  gtk_widget_queue_draw (GTK_WIDGET (self));
  ps_timeline_view_announce (self);
  g_signal_emit_by_name (self, "changed");
}

void
ps_timeline_view_set_query (PsTimelineView *self, PsQuery *query)
{
  self->query = g_object_ref (query);
  g_signal_connect_object (query, "changed", G_CALLBACK (read_query), self, G_CONNECT_SWAPPED);
}

static void
clear_data (PsTimelineView *self)
{
  ps_clear_later (&self->bins, ps_bins_free);
  ps_clear_later (&self->timeline, ps_timeline_unref);
  ps_clear_later (&self->selection, ps_selection_unref);
  g_clear_pointer (&self->collapsed, g_free);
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
      rebin (self);
      return;
    }

  ps_worker_cancel (self->worker);
  clear_data (self);
  g_array_set_size (self->rows, 0);
  self->drag = PS_DRAG_NONE;
  self->scrolled = self->left = self->cursor_time = self->anchor_time = 0;
  self->cursor_row = 0;

  if (timeline != NULL)
    {
      self->timeline = ps_timeline_ref (timeline);
      self->selection = ps_selection_ref (selection);
      self->span = ps_timeline_view_get_length (self);
      self->picked = g_new0 (guint8, timeline->n_tracks + 1);
      self->collapsed = g_new0 (guint8, timeline->n_tracks + 1);
      memset (self->collapsed + 1, timeline->first_cpu > MAX_EXPANDED, timeline->n_tracks);
      list_rows (self);
    }

  redraw (self);
  read_query (self);
}

void
ps_timeline_view_set_function (PsTimelineView *self, guint32 function)
{
  if (function == self->function)
    return;

  self->function = function;
  rebin (self);
}

void
ps_timeline_view_set_by_cpu (PsTimelineView *self, gboolean by_cpu)
{
  self->by_cpu = by_cpu;
  self->scrolled = 0;
  self->cursor_row = 0;
  if (self->timeline != NULL)
    list_rows (self);
  read_query (self);
}

static void
measure_font (PsTimelineView *self)
{
  g_autoptr (PangoLayout) sample = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");
  int width, height;

  pango_layout_get_pixel_size (sample, &width, &height);
  self->row_height = height + 8;
  self->ruler_height = height + 5;
  self->label_width = width * 26;
}

static void
ps_timeline_view_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  PsTimelineView *self = PS_TIMELINE_VIEW (widget);
  int row_height = self->row_height;

  GTK_WIDGET_CLASS (ps_timeline_view_parent_class)->css_changed (widget, change);
  measure_font (self);
  redraw (self);
  if (row_height != self->row_height)
    gtk_widget_queue_allocate (widget);
}

static void
ps_timeline_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  relayout (PS_TIMELINE_VIEW (widget));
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
  g_signal_new ("changed", PS_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "timelineview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
ps_timeline_view_init (PsTimelineView *self)
{
  self->function = PS_NONE;
  self->pointer_x = -1;
  self->worker = ps_worker_new (self);
  self->rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_object_set (self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, "has-tooltip", TRUE,
                NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "view");
  gtk_widget_set_direction (GTK_WIDGET (self), GTK_TEXT_DIR_LTR);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (redraw), NULL);

  ps_timeline_view_init_input (self);
  measure_font (self);
  ps_timeline_view_announce (self);
}
