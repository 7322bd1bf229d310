/* What the timeline says in words: times, tooltips and the name that screen readers speak. */

#include "config.h"

#include "ps-timeline-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-format.h"
#include "ps-time-format.h"
#include "ps-timeline-item-text.h"

#define MARK_REACH 2 /* bins either side of the pointer */

char *
ps_timeline_name_track (const PsTimeline *timeline, guint32 id)
{
  const PsTrack *track = &timeline->tracks[id];

  switch (track->kind)
    {
    case PS_TRACK_CPU:
      return g_strdup_printf (_ ("CPU %d"), track->number);
    case PS_TRACK_ALL:
      return g_strdup (_ ("All Processes"));
    case PS_TRACK_FIELD:
      /* Translators: a field, and the event that has it. */
      return g_strdup_printf (C_ ("field", "%s of %s"), track->name,
                              ps_timeline_get_event_name (timeline, track->number));
    default:
      return g_strdup (track->name);
    }
}

char *
ps_timeline_describe_track (const PsTimeline *timeline, guint32 id)
{
  const PsTrack *track = &timeline->tracks[id];

  if (id >= timeline->first_cpu)
    return ps_timeline_name_track (timeline, id);
  if (track->kind == PS_TRACK_THREAD)
    return g_strdup_printf (_ ("%s, thread %d"), track->name, track->number);
  return g_strdup_printf (ngettext ("%s, process %d with %u thread",
                                    "%s, process %d with %u threads", track->n_threads),
                          track->name, track->number, track->n_threads);
}

char *
ps_timeline_view_describe_range (PsTimelineView *self)
{
  return self->has_range ? ps_format_time_range (self->range_start, self->range_end) : NULL;
}

static void G_GNUC_PRINTF (2, 3) add_line (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append_c (text, '\n');
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

char *
ps_timeline_view_format_scale (PsTimelineView *self, guint32 id, double value)
{
  const PsTrack *track = &self->timeline->tracks[id];

  if (track->kind == PS_TRACK_FIELD)
    return g_strdup_printf (value == round (value) && fabs (value) < 1e15 ? "%'.0f" : "%g", value);
  if (track->kind == PS_TRACK_EVENT)
    return ps_format_value (value, ps_timeline_get_event_unit (self->timeline, track->number));
  if (!self->bins->is_cpu_time)
    return ps_format_value (value, self->bins->unit);

  value /= (double) self->bins->binning.step;
  return g_strdup_printf (ngettext ("up to %.0f thread", "up to %.0f threads", lround (value)),
                          value);
}

static char *
format_value (const PsBins *bins, const PsTrack *track, const PsBin *bin, PsSeries series)
{
  if (!ps_track_shares_scale (track) && (bins->is_cpu_time || series >= PS_SERIES_PREEMPTED))
    /* Translators: an average number of threads. */
    return g_strdup_printf (_ ("%.1f threads"), bin->values[series] / (double) bins->binning.step);
  if (bins->is_cpu_time || series >= PS_SERIES_PREEMPTED)
    return ps_format_share (bin->values[series] / (double) bins->binning.step);
  return ps_format_value (bin->values[series], bins->unit);
}

static void
describe_plot (PsTimelineView *self, GString *text, guint32 id, const PsBin *bin)
{
  gboolean is_field = self->timeline->tracks[id].kind == PS_TRACK_FIELD;
  g_autofree char *step = ps_format_duration (self->bins->binning.step);
  g_autofree char *least = ps_timeline_view_format_scale (self, id, bin->least);
  g_autofree char *most =
      ps_timeline_view_format_scale (self, id, is_field ? bin->most : bin->values[PS_SERIES_KEPT]);

  if (!is_field)
    add_line (text, C_ ("timeline", "%s in %s"), most, step);
  else if (bin->marks > 0 && bin->least < bin->most)
    add_line (text, _ ("Values from %s to %s"), least, most);
  else if (bin->marks > 0)
    add_line (text, _ ("Value: %s"), most);
}

static void
describe_activity (PsTimelineView *self, GString *text, const PsTrack *track, const PsBin *bin)
{
  const PsBins *bins = self->bins;
  g_autofree char *running = format_value (bins, track, bin, PS_SERIES_RUNNING);
  g_autofree char *preempted = format_value (bins, track, bin, PS_SERIES_PREEMPTED);
  g_autofree char *blocked = format_value (bins, track, bin, PS_SERIES_BLOCKED);
  g_autofree char *function = format_value (bins, track, bin, PS_SERIES_FUNCTION);
  g_autofree char *step = ps_format_duration (bins->binning.step);

  /* A wait that fills the bin is described as an item. */
  if (track->kind == PS_TRACK_THREAD &&
      MAX (bin->values[PS_SERIES_PREEMPTED], bin->values[PS_SERIES_BLOCKED]) >=
          (double) bins->binning.step)
    return;

  if (bins->is_cpu_time)
    add_line (text, _ ("Running: %s"), running);
  else
    /* Translators: a cost and a duration, as in "3.2 M cycles in 10 ms". */
    add_line (text, C_ ("timeline", "%s in %s"), running, step);

  if (bin->values[PS_SERIES_PREEMPTED] > 0)
    add_line (text, _ ("Waiting for a CPU: %s"), preempted);
  if (bin->values[PS_SERIES_BLOCKED] > 0)
    add_line (text, _ ("Blocked: %s"), blocked);

  if (bin->values[PS_SERIES_FUNCTION] > 0)
    {
      g_autofree char *name = ps_format_short_name (
          ps_timeline_get_function_name (self->timeline, bins->binning.function), 40);

      /* Translators: a function and its cost. */
      add_line (text, _ ("In %s: %s"), name, function);
    }
}

static void
describe_marks (PsTimelineView *self, GString *text, const PsBin *bins, guint32 index)
{
  guint64 lost = 0, marks = 0;
  gboolean throttled = FALSE;
  guint16 event = 0;

  for (guint32 i = index - MIN (index, MARK_REACH);
       i <= index + MARK_REACH && i < self->bins->binning.n_bins; i++)
    {
      lost += bins[i].lost;
      marks += bins[i].marks;
      throttled |= bins[i].throttled;
      event = bins[i].marks > 0 ? bins[i].mark_event : event;
    }

  if (marks > 0)
    {
      g_autofree char *count = ps_format_count (marks);

      add_line (text, ngettext ("%s event: %s", "%s events, the last of them %s", marks), count,
                ps_timeline_get_event_name (self->timeline, event));
    }

  if (lost > 0)
    {
      g_autofree char *count = ps_format_count (lost);

      add_line (text,
                ngettext ("%s record was lost before this point",
                          "%s records were lost before this point", lost),
                count);
    }

  if (throttled)
    add_line (text, "%s", _ ("The kernel throttled sampling here"));
}

static void
describe_moment (PsTimelineView *self, GString *text, guint32 track, double time)
{
  g_autofree char *when = ps_format_time (time, ps_timeline_view_get_round_step (self, 1));
  const PsBin *bins;
  double index;

  add_line (text, _ ("At %s"), when);
  if (self->bins == NULL)
    return;

  bins = track != PS_NONE ? ps_bins_get_track (self->bins, track) : self->bins->losses;
  index = (time - (double) (self->bins->binning.start - self->timeline->start)) /
          (double) self->bins->binning.step;
  if (bins == NULL || index < 0 || index >= self->bins->binning.n_bins)
    return;

  if (track != PS_NONE && track > self->timeline->all)
    {
      describe_plot (self, text, track, &bins[(guint32) index]);
      return;
    }

  if (track != PS_NONE)
    describe_activity (self, text, &self->timeline->tracks[track], &bins[(guint32) index]);
  describe_marks (self, text, bins, index);
}

static void
describe_path (PsTimelineView *self, GString *text, guint row, double time)
{
  const PsSegment *segment = ps_timeline_view_find_segment (self, time);
  const PsTask *task =
      segment != NULL ? ps_timeline_get_task (self->timeline, segment->task) : NULL;

  if (segment == NULL)
    return;

  if (segment->kind == PS_SEGMENT_GAP)
    add_line (text, "%s", _ ("The critical path is not known here"));
  else if (ps_timeline_view_get_segment_row (self, segment) == row)
    add_line (text, "%s", _ ("On the critical path"));
  else
    add_line (text, _ ("The critical path is in %s (%d)"), task->comm, task->tid);
}

static void
describe_span (PsTimelineView *self, GString *text, guint row, double time)
{
  const PsSpan *span = ps_timeline_view_pick_span (self, row, time);
  g_autofree char *name = NULL, *length = NULL;

  if (span == NULL)
    return;

  name = ps_span_kind_dup_name (self->timeline->profile, ps_timeline_view_get_spans (self)->kind);
  length = ps_format_duration (ps_span_get_duration (span));
  /* Translators: a duration, and the events that mark the span. */
  add_line (text, _ ("Span of %s: %s"), length, name);
}

static void
describe_place (PsTimelineView *self, GString *text, guint row, double time)
{
  PsTimelineItem item = { NULL };

  describe_moment (self, text, row != PS_NONE ? ps_timeline_view_get_track (self, row) : PS_NONE,
                   time);
  if (row != PS_NONE)
    describe_span (self, text, row, time);
  if (row != PS_NONE && self->path != NULL)
    describe_path (self, text, row, time);
  if (row != PS_NONE)
    item = ps_timeline_view_pick_item (self, row, time);
  if (item.samples != NULL)
    {
      g_autofree char *lines = ps_timeline_describe_item (self->timeline, self->selection, item);

      add_line (text, "\n%s", lines);
    }
}

char *
ps_timeline_view_get_tooltip (PsTimelineView *self, double x, double y)
{
  guint row = ps_timeline_view_y_to_row (self, y);
  GString *text = g_string_new (NULL);

  if (row != PS_NONE)
    {
      guint32 track = ps_timeline_view_get_track (self, row);
      g_autofree char *title = ps_timeline_describe_track (self->timeline, track);
      g_autofree char *samples =
          ps_format_value (self->timeline->tracks[track].samples, PS_UNIT_SAMPLES);

      add_line (text, "%s", title);
      if (x < self->label_width)
        add_line (text, "%s", samples);
      if (x < self->label_width && track < self->timeline->all)
        add_line (text, "%s", _ ("Click to show only this; Ctrl+click to add or remove it"));
    }

  if (x >= self->label_width)
    describe_place (self, text, row,
                    MIN (ps_timeline_view_x_to_time (self, x), ps_timeline_view_get_length (self)));
  return g_string_free (text, text->len == 0);
}

void
ps_timeline_view_announce (PsTimelineView *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *range = ps_timeline_view_describe_range (self);

  if (self->cursor_row < self->rows->len)
    {
      guint32 track = ps_timeline_view_get_track (self, self->cursor_row);
      g_autofree char *title = ps_timeline_describe_track (self->timeline, track);

      add_line (text,
                self->has_picks && self->picked[track] && track < self->timeline->all
                    ? _ ("%s, picked")
                    : "%s",
                title);
      add_line (text,
                self->cursor_row < self->n_pinned ? _ ("Track %u of %u, pinned")
                                                  : _ ("Track %u of %u"),
                self->cursor_row + 1, self->rows->len);
      if (range != NULL)
        add_line (text, _ ("Selected: %s"), range);
      describe_place (self, text, self->cursor_row, self->cursor_time);
    }

  ps_timeline_view_update_actions (self);
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
      text->len > 0 ? text->str : _ ("Timeline"), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      _ ("Timeline. The arrow keys move, Shift with Left or Right "
         "selects time, Space picks a thread, and Enter selects a sample "
         "or a wait."),
      -1);
}
