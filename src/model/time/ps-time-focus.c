#include "ps-time-focus.h"

#include "ps-timeline.h"

#define MIN_SPAN 2000.0

struct _PsTimeFocus
{
  GObject parent_instance;

  PsSession *session;
  const PsProfile *profile; /* that the rest is about */
  guint64 origin;
  double length, left, span;
  const PsSamples *samples;
  guint32 row;
};

G_DEFINE_FINAL_TYPE (PsTimeFocus, ps_time_focus, G_TYPE_OBJECT)

static guint moved_signal, selected_signal;

/* Views may hear of a new profile before this object does, so every entry point looks. */
static PsTimeFocus *
follow_profile (PsTimeFocus *self)
{
  const PsProfile *profile = self->session != NULL ? ps_session_get_profile (self->session) : NULL;
  guint64 end = 1;

  if (profile == self->profile)
    return self;

  self->profile = profile;
  self->origin = 0;
  if (profile != NULL)
    ps_timeline_find_extent (profile, &self->origin, &end);
  self->left = 0;
  self->span = self->length = (double) (end - self->origin);
  self->samples = NULL;
  self->row = PS_NONE;
  return self;
}

static void
ps_time_focus_finalize (GObject *object)
{
  g_clear_weak_pointer (&PS_TIME_FOCUS (object)->session);

  G_OBJECT_CLASS (ps_time_focus_parent_class)->finalize (object);
}

static void
ps_time_focus_class_init (PsTimeFocusClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_time_focus_finalize;

  moved_signal = g_signal_new ("moved", PS_TYPE_TIME_FOCUS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  selected_signal = g_signal_new ("selected", PS_TYPE_TIME_FOCUS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void
ps_time_focus_init (PsTimeFocus *self)
{
  self->span = self->length = 1;
  self->row = PS_NONE;
}

PsTimeFocus *
ps_time_focus_get (PsSession *session)
{
  PsTimeFocus *self = g_object_get_data (G_OBJECT (session), "time-focus");

  if (self == NULL)
    {
      self = g_object_new (PS_TYPE_TIME_FOCUS, NULL);
      g_set_weak_pointer (&self->session, session);
      g_object_set_data_full (G_OBJECT (session), "time-focus", self, g_object_unref);
      g_signal_connect_object (session, "changed", G_CALLBACK (follow_profile), self,
                               G_CONNECT_SWAPPED);
    }

  return self;
}

guint64
ps_time_focus_get_origin (PsTimeFocus *self)
{
  return follow_profile (self)->origin;
}

double
ps_time_focus_get_length (PsTimeFocus *self)
{
  return follow_profile (self)->length;
}

double
ps_time_focus_get_left (PsTimeFocus *self)
{
  return follow_profile (self)->left;
}

double
ps_time_focus_get_span (PsTimeFocus *self)
{
  return follow_profile (self)->span;
}

gboolean
ps_time_focus_is_zoomed (PsTimeFocus *self)
{
  follow_profile (self);
  return self->span < self->length;
}

static double
clamp_span (PsTimeFocus *self, double span)
{
  return MIN (MAX (span, MIN_SPAN), self->length);
}

void
ps_time_focus_show (PsTimeFocus *self, double left, double span)
{
  span = clamp_span (follow_profile (self), span);
  left = CLAMP (left, 0, self->length - span);
  if (left == self->left && span == self->span)
    return;

  self->left = left;
  self->span = span;
  g_signal_emit (self, moved_signal, 0);
}

void
ps_time_focus_zoom (PsTimeFocus *self, double factor, double time)
{
  double span;

  follow_profile (self);
  span = clamp_span (self, self->span / factor);
  ps_time_focus_show (self, time - (time - self->left) / self->span * span, span);
}

void
ps_time_focus_reveal (PsTimeFocus *self, double from, double to)
{
  double span, margin;

  follow_profile (self);
  if (from >= self->left && to <= self->left + self->span)
    return;

  span = MAX (self->span, (to - from) * 1.1);
  margin = MIN (span / 10, (span - (to - from)) / 2);
  ps_time_focus_show (self, from < self->left ? from - margin : to + margin - span, span);
}

void
ps_time_focus_select (PsTimeFocus *self, const PsSamples *samples, guint32 row)
{
  const PsProfile *profile = follow_profile (self)->profile;

  /* The rows of a path go with the query that made them. */
  if (row != PS_NONE && samples != &profile->samples && samples != &profile->wall_clock)
    {
      row = ps_timeline_match_row (profile, samples, row, &profile->wall_clock);
      samples = &profile->wall_clock;
    }

  if (row == PS_NONE)
    samples = NULL;
  g_return_if_fail (samples == NULL || row < samples->n);
  if (samples == self->samples && row == self->row)
    return;

  self->samples = samples;
  self->row = row;
  g_signal_emit (self, selected_signal, 0);
}

const PsSamples *
ps_time_focus_get_selected (PsTimeFocus *self, guint32 *row)
{
  *row = follow_profile (self)->row;
  return self->samples;
}

guint32
ps_time_focus_find_selected (PsTimeFocus *self, const PsSamples *samples)
{
  const PsSamples *own = follow_profile (self)->samples;

  if (own == NULL || own == samples)
    return self->row;
  return ps_timeline_match_row (self->profile, own, self->row, samples);
}
