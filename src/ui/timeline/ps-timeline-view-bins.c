/* Keeps the bins in step with what is in sight. */

#include "ps-timeline-view-private.h"

#include <math.h>

#define BIN_PIXELS 2
#define SPARE_ROWS 16 /* binned above and below those in sight */
#define SCALE_ROWS 4  /* the first, always binned so that scrolling keeps the scale */

typedef struct
{
  PsTimeline *timeline;
  PsBinning binning;
  GArray *tracks;
  guint8 *picked;
  PsSpans *spans;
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
  ps_clear_later (&request->spans, ps_spans_unref);
  g_free (request->picked);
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

  if (answer->bins == NULL)
    return answer;

  for (guint i = 0; i < request->tracks->len; i++)
    {
      const PsBin *bins = ps_bins_get_track (answer->bins, tracks[i]);

      for (guint32 k = 0; ps_track_shares_scale (&request->timeline->tracks[tracks[i]]) &&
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
  ps_timeline_view_redraw (self);
  ps_timeline_view_announce (self);
}

static gboolean
has_asked (PsTimelineView *self, guint first, guint end)
{
  for (guint row = first; row < end; row++)
    if (!self->asked_tracks[ps_timeline_view_get_track (self, row)])
      return FALSE;
  return TRUE;
}

static void
ask (PsTimelineView *self, Request *request, guint first, guint end)
{
  for (guint row = first; row < MIN (end, self->rows->len); row++)
    {
      guint32 track = ps_timeline_view_get_track (self, row);

      self->asked_tracks[track] = TRUE;
      g_array_append_val (request->tracks, track);
    }
}

/* Bins reach half a screen past each edge, and start on multiples of their length, so that panning
 * neither shows gaps nor shimmers. */
void
ps_timeline_view_ensure_bins (PsTimelineView *self)
{
  static const PsJob job = { run_binning, apply_binning, request_free, request_free };
  double step = ceil (self->span * BIN_PIXELS / ps_timeline_view_get_chart_width (self));
  double asked_left = (double) (self->asked.start - self->timeline->start);
  double left = floor (MAX (self->left - self->span / 2, 0) / step) * step;
  double right = MIN (self->left + self->span * 1.5, ps_timeline_view_get_length (self));
  guint first, end;
  Request *request;

  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  if (self->asked.n_bins > 0 && (double) self->asked.step == step && self->left >= asked_left &&
      self->left + self->span <= asked_left + step * self->asked.n_bins &&
      has_asked (self, 0, self->n_fixed) && has_asked (self, first, end))
    return;

  self->asked = (PsBinning){ self->timeline->start + (guint64) left, step,
                             (right - left) / step + 1, self->function, self->marks };
  memset (self->asked_tracks, FALSE, self->timeline->n_tracks);

  request = g_new0 (Request, 1);
  request->timeline = ps_timeline_ref (self->timeline);
  request->binning = self->asked;
  request->binning.picked = request->picked = g_memdup2 (self->picked, self->timeline->n_tracks);
  if (ps_timeline_view_get_spans (self) != NULL)
    request->binning.spans = request->spans = ps_spans_ref (ps_timeline_view_get_spans (self));
  request->tracks = g_array_new (FALSE, FALSE, sizeof (guint32));
  ask (self, request, 0, self->n_fixed + SCALE_ROWS);
  ask (self, request, first - MIN (first, SPARE_ROWS), end + SPARE_ROWS);
  ps_worker_submit (self->worker, &job, self->selection, request);
}

void
ps_timeline_view_rebin (PsTimelineView *self)
{
  self->asked.n_bins = 0;
  ps_timeline_view_relayout (self);
}
