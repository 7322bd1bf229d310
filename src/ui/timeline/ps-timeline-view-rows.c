/* The listed tracks, the cursor, and the selected sample or wait. */

#include "ps-timeline-view-private.h"

#define PICK_PIXELS 2

guint
ps_timeline_view_find_row (PsTimelineView *self, guint32 track)
{
  if (track != PS_NONE && self->track_rows[track] == PS_NONE)
    track = self->timeline->tracks[track].process;
  return track != PS_NONE ? self->track_rows[track] : PS_NONE;
}

guint32
ps_timeline_view_get_cursor_track (PsTimelineView *self)
{
  return self->cursor_row < self->rows->len ? ps_timeline_view_get_track (self, self->cursor_row)
                                            : PS_NONE;
}

void
ps_timeline_view_move_cursor (PsTimelineView *self, guint row)
{
  double bottom = ps_timeline_view_row_to_y (self, row) + self->row_height;

  self->cursor_row = row;
  if (row >= self->n_fixed && gtk_widget_get_height (GTK_WIDGET (self)) > 0)
    self->scrolled =
        MIN (self->scrolled + MAX (bottom - gtk_widget_get_height (GTK_WIDGET (self)), 0),
             (double) (row - self->n_fixed) * self->row_height);
  ps_timeline_view_relayout (self);
  ps_timeline_view_announce (self);
}

/* The cursor stays on its track, and the first track in sight where it is. */
void
ps_timeline_view_list_rows (PsTimelineView *self)
{
  PsTimeRange sight = { ps_timeline_view_to_stamp (self, self->left),
                        ps_timeline_view_to_stamp (self, self->left + self->span) };
  guint32 cursor = ps_timeline_view_get_cursor_track (self), top = PS_NONE;
  guint first, end;

  ps_timeline_view_get_rows_in_sight (self, &first, &end);
  if (self->scrolled > 0 && first < end)
    top = ps_timeline_view_get_track (self, first);

  self->n_pinned = ps_timeline_list (self->timeline, self->flags, self->by_cpu, self->by_start,
                                     sight, self->rows);
  memset (self->track_rows, 0xff, self->timeline->n_tracks * sizeof (guint32));
  for (guint row = 0; row < self->rows->len; row++)
    self->track_rows[ps_timeline_view_get_track (self, row)] = row;

  if (top != PS_NONE && self->track_rows[top] != PS_NONE)
    self->scrolled += ((double) self->track_rows[top] - first) * self->row_height;
  if (ps_timeline_view_find_row (self, cursor) != PS_NONE)
    self->cursor_row = ps_timeline_view_find_row (self, cursor);
  self->cursor_row = MIN (self->cursor_row, MAX (self->rows->len, 1) - 1);

  ps_timeline_view_relayout (self);
  ps_timeline_view_announce (self);
  g_signal_emit_by_name (self, "changed");
}

void
ps_timeline_view_toggle_flag (PsTimelineView *self, guint32 track, PsTrackFlags flag)
{
  self->flags[track] ^= flag;
  ps_timeline_view_list_rows (self);
}

void
ps_timeline_view_reveal_track (PsTimelineView *self, guint32 track)
{
  guint32 process = self->timeline->tracks[track].process;

  self->flags[track] &= ~(PS_TRACK_HIDDEN | PS_TRACK_UNMATCHED);
  if (process != PS_NONE && !(self->flags[track] & PS_TRACK_PINNED))
    self->flags[process] &= PS_TRACK_PINNED;

  ps_timeline_view_list_rows (self);
  if (self->track_rows[track] != PS_NONE)
    ps_timeline_view_move_cursor (self, self->track_rows[track]);
}

void
ps_timeline_view_search (PsTimelineView *self, const char *text)
{
  if (self->timeline == NULL)
    return;

  ps_timeline_search (self->timeline, text, self->flags);
  self->scrolled = 0;
  ps_timeline_view_list_rows (self);
}

PsTimelineItem
ps_timeline_view_pick_item (PsTimelineView *self, guint row, double time)
{
  return ps_timeline_pick (self->timeline, self->selection, ps_timeline_view_get_track (self, row),
                           ps_timeline_view_to_stamp (self, time),
                           PICK_PIXELS * self->span / ps_timeline_view_get_chart_width (self));
}

const PsSpan *
ps_timeline_view_pick_span (PsTimelineView *self, guint row, double time)
{
  guint32 track = ps_timeline_view_get_track (self, row);

  if (ps_timeline_view_get_spans (self) == NULL ||
      self->timeline->tracks[track].kind != PS_TRACK_THREAD)
    return NULL;
  return ps_timeline_pick_span (self->timeline, ps_timeline_view_get_spans (self), track,
                                ps_timeline_view_to_stamp (self, time),
                                PICK_PIXELS * self->span / ps_timeline_view_get_chart_width (self));
}

PsTimelineItem
ps_timeline_view_get_selected (PsTimelineView *self)
{
  PsTimelineItem item = { NULL };

  if (self->timeline != NULL)
    item.samples = ps_time_focus_get_selected (self->focus, &item.row);
  return item;
}

guint32
ps_timeline_view_get_item_track (PsTimelineView *self, PsTimelineItem item)
{
  return self->by_cpu ? self->timeline->cpu_tracks[(guint16) item.samples->cpu[item.row]]
                      : self->timeline->thread_tracks[item.samples->thread[item.row]];
}

/* What was selected here is in sight already. */
void
ps_timeline_view_follow_selected (PsTimelineView *self)
{
  PsTimelineItem item = ps_timeline_view_get_selected (self);

  if (item.samples != NULL && !self->selecting)
    {
      PsTimeRange time = ps_timeline_get_item_time (self->timeline, item);
      guint32 track = ps_timeline_view_get_item_track (self, item);

      self->cursor_time = ps_timeline_view_from_stamp (self, item.samples->time[item.row]);
      if (ps_timeline_view_from_stamp (self, time.end) < self->left ||
          ps_timeline_view_from_stamp (self, time.start) > self->left + self->span)
        ps_time_focus_reveal (self->focus, self->cursor_time, self->cursor_time);
      if (track != PS_NONE && ps_timeline_view_find_row (self, track) != PS_NONE)
        ps_timeline_view_move_cursor (self, ps_timeline_view_find_row (self, track));
    }

  gtk_widget_queue_draw (GTK_WIDGET (self));
  ps_timeline_view_announce (self);
  g_signal_emit_by_name (self, "changed");
}

void
ps_timeline_view_select (PsTimelineView *self, PsTimelineItem item)
{
  self->selecting = TRUE;
  ps_time_focus_select (self->focus, item.samples, item.samples != NULL ? item.row : PS_NONE);
  self->selecting = FALSE;
}
