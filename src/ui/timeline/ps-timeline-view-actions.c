/* The "timeline." actions, with their menus and keys. */

#include "config.h"

#include "ps-timeline-view-private.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-critical-path.h"
#include "ps-timeline-item-text.h"

#define ZOOM_STEP 2.0

typedef void (*ActionFunc) (PsTimelineView *self);

static void
zoom (PsTimelineView *self, double factor)
{
  double center = self->has_range ? (self->range_start + self->range_end) / 2 : self->cursor_time;

  if (center <= self->left || center >= self->left + self->span)
    center = self->left + self->span / 2;
  ps_time_focus_zoom (self->focus, factor, center);
}

static void
zoom_in (PsTimelineView *self)
{
  zoom (self, ZOOM_STEP);
}

static void
zoom_out (PsTimelineView *self)
{
  zoom (self, 1 / ZOOM_STEP);
}

static void
zoom_reset (PsTimelineView *self)
{
  ps_time_focus_show (self->focus, 0, ps_timeline_view_get_length (self));
}

static void
zoom_to_range (PsTimelineView *self)
{
  double length = self->range_end - self->range_start;

  ps_time_focus_show (self->focus, self->range_start - length / 20, length * 1.1);
}

static void
deselect (PsTimelineView *self)
{
  ps_timeline_view_select (self, (PsTimelineItem){ NULL });
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
clear (PsTimelineView *self)
{
  ps_query_set_time_range (self->query, 0, G_MAXUINT64, NULL);
  deselect (self);
}

static void
go_to (PsTimelineView *self, PsTimelineItem item, guint64 time)
{
  self->cursor_time = ps_timeline_view_from_stamp (self, time);
  ps_time_focus_reveal (self->focus, self->cursor_time, self->cursor_time);
  ps_timeline_view_select (self, item);
}

static void
step (PsTimelineView *self, gboolean forward)
{
  PsTimelineItem item =
      ps_timeline_step (self->timeline, self->selection, ps_timeline_view_get_cursor_track (self),
                        ps_timeline_view_to_stamp (self, self->cursor_time), forward);

  if (item.samples != NULL)
    go_to (self, item, item.samples->time[item.row]);
  else
    gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
select_next (PsTimelineView *self)
{
  step (self, TRUE);
}

static void
select_previous (PsTimelineView *self)
{
  step (self, FALSE);
}

/* An exit has no sample, so the last thing that the thread did stands for it. */
static void
go_to_waker (PsTimelineView *self)
{
  PsTimelineItem selected = ps_timeline_view_get_selected (self);
  const PsWait *wait = ps_timeline_find_item_wait (self->timeline, selected);
  guint32 track = ps_timeline_find_waker_track (self->timeline, selected);
  PsTimelineItem item = { &self->timeline->profile->samples, wait->waker_row };

  if (wait->waker_row == PS_NONE)
    item = ps_timeline_step (self->timeline, self->selection, track, wait->woken + 1, FALSE);

  go_to (self, item, MIN (wait->woken, self->timeline->tracks[track].last));
  ps_timeline_view_reveal_track (self, track);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
select_span (PsTimelineView *self)
{
  const PsSpan *span = ps_timeline_view_pick_span (self, self->cursor_row, self->cursor_time);

  if (span != NULL)
    ps_query_set_time_range (self->query, span->start, span->end, NULL);
  else
    gtk_widget_error_bell (GTK_WIDGET (self));
}

static void
show_only (PsTimelineView *self)
{
  ps_timeline_view_pick_track (self, self->cursor_row, FALSE);
}

static void
pin (PsTimelineView *self)
{
  ps_timeline_view_toggle_flag (self, ps_timeline_view_get_cursor_track (self), PS_TRACK_PINNED);
}

static void
hide (PsTimelineView *self)
{
  guint32 track = ps_timeline_view_get_cursor_track (self);

  self->flags[track] &= ~PS_TRACK_PINNED;
  self->flags[track] |= PS_TRACK_HIDDEN;
  ps_timeline_view_list_rows (self);
}

static void
show_hidden (PsTimelineView *self)
{
  for (guint32 i = 0; i <= self->timeline->all; i++)
    self->flags[i] &= ~PS_TRACK_HIDDEN;
  ps_timeline_view_list_rows (self);
}

/* Filters on threads would hide the parts of the path that lie on other ones. */
static void
follow_path (PsTimelineView *self)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (self->query));

  ps_query_spec_set_event (spec, PS_EVENT_CRITICAL_PATH);
  ps_query_spec_remove_filters (spec, PS_FILTER_PID);
  ps_query_spec_remove_filters (spec, PS_FILTER_TID);
  spec->path_of = self->timeline->tracks[ps_timeline_view_get_cursor_track (self)].number;
  spec->elapsed = spec->by_weight = FALSE;
  ps_query_set_spec (self->query, spec, NULL);
}

static void
show_menu (PsTimelineView *self)
{
  ps_timeline_view_show_menu (self, self->label_width / 2.0,
                              ps_timeline_view_row_to_y (self, self->cursor_row) +
                                  self->row_height);
}

/* The first key is the one that is shown. Those with a title are listed among the shortcuts. */
static const struct
{
  const char *name;
  ActionFunc func;
  const char *keys, *title;
} commands[] = {
  { "clear-range", clear, "Escape", N_ ("Select all of the time again") },
  { "next", select_next, "period", N_ ("Select the next sample or wait") },
  { "previous", select_previous, "comma", N_ ("Select the previous sample or wait") },
  { "go-to-waker", go_to_waker, "w", N_ ("Go to the thread that ended the wait") },
  { "critical-path", follow_path, "c", N_ ("Show the critical path of this thread") },
  { "select-span", select_span, "s", N_ ("Select the time of this span") },
  { "pin", pin, "p", N_ ("Pin or unpin this track") },
  { "hide", hide, "Delete|KP_Delete", N_ ("Hide this track") },
  { "zoom-in", zoom_in, "plus|equal|KP_Add", N_ ("Zoom in") },
  { "zoom-out", zoom_out, "minus|KP_Subtract", N_ ("Zoom out") },
  { "zoom-range", zoom_to_range, "z", N_ ("Zoom to the selected time") },
  { "zoom-reset", zoom_reset, "0|KP_0", N_ ("Show the whole recording") },
  { "menu", show_menu, "Menu|<Shift>F10" },
  { "show-only", show_only },
  { "show-hidden", show_hidden },
  { "deselect", deselect },
};

static void
enable (PsTimelineView *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name)), enabled);
}

static gboolean
has_hidden (PsTimelineView *self)
{
  for (guint32 i = 0; i <= self->timeline->all; i++)
    if (self->flags[i] & PS_TRACK_HIDDEN)
      return TRUE;
  return FALSE;
}

void
ps_timeline_view_update_actions (PsTimelineView *self)
{
  const PsTimeline *timeline = self->timeline;
  guint32 track = ps_timeline_view_get_cursor_track (self);
  PsTimelineItem selected = ps_timeline_view_get_selected (self);
  gboolean zoomed = timeline != NULL && ps_time_focus_is_zoomed (self->focus);

  if (self->actions == NULL)
    return;

  for (const char *const *name = (const char *[]){ "next", "previous", "pin", "hide", "menu",
                                                   "select-span", "show-only", NULL };
       *name != NULL; name++)
    enable (self, *name, track != PS_NONE);

  enable (self, "zoom-in", timeline != NULL);
  enable (self, "zoom-out", zoomed);
  enable (self, "zoom-reset", zoomed);
  enable (self, "zoom-range", self->has_range);
  enable (self, "clear-range", self->has_range || selected.samples != NULL);
  enable (self, "show-hidden", timeline != NULL && has_hidden (self));
  enable (self, "go-to-waker",
          timeline != NULL && ps_timeline_find_waker_track (timeline, selected) != PS_NONE);
  enable (self, "critical-path",
          track != PS_NONE && track < timeline->first_cpu && timeline->tracks[track].number > 0 &&
              self->knows_path);
}

static void
on_command (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i].name, g_action_get_name (G_ACTION (action))))
      commands[i].func (data);
}

static void
add_track (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsTimelineView *self = data;

  if (self->timeline != NULL && g_variant_get_uint32 (parameter) < self->timeline->n_tracks)
    ps_timeline_view_reveal_track (self, g_variant_get_uint32 (parameter));
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
change_order (GSimpleAction *action, GVariant *value, gpointer data)
{
  PsTimelineView *self = data;

  g_simple_action_set_state (action, value);
  self->by_start = g_str_equal (g_variant_get_string (value, NULL), "start");
  self->scrolled = 0;
  if (self->timeline != NULL)
    ps_timeline_view_list_rows (self);
}

static void
change_marks (GSimpleAction *action, GVariant *value, gpointer data)
{
  PsTimelineView *self = data;
  PsMarks kind = g_str_equal (g_action_get_name (G_ACTION (action)), "marks") ? PS_MARKS_OTHER
                                                                              : PS_MARKS_SCHEDULER;

  g_simple_action_set_state (action, value);
  self->marks = g_variant_get_boolean (value) ? self->marks | kind : self->marks & ~kind;
  ps_timeline_view_rebin (self);
  g_signal_emit_by_name (self, "legend-changed");
}

static void
change_spans (GSimpleAction *action, GVariant *value, gpointer data)
{
  PsTimelineView *self = data;

  g_simple_action_set_state (action, value);
  self->hides_spans = !g_variant_get_boolean (value);
  ps_timeline_view_rebin (self);
  g_signal_emit_by_name (self, "legend-changed");
}

void
ps_timeline_view_add_actions (PsTimelineView *self, GtkWidget *panel)
{
  static const GActionEntry options[] = {
    { "add-track", add_track, "u" },
    { "order", NULL, "s", "'cost'", change_order },
    { "spans", NULL, NULL, "true", change_spans },
    { "marks", NULL, NULL, "true", change_marks },
    { "scheduler-marks", NULL, NULL, "false", change_marks },
  };
  GtkEventController *keys = gtk_shortcut_controller_new ();

  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), options, G_N_ELEMENTS (options),
                                   self);
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *name = g_strconcat ("timeline.", commands[i].name, NULL);

      g_action_map_add_action_entries (G_ACTION_MAP (self->actions),
                                       &(GActionEntry){ commands[i].name, on_command }, 1, self);
      if (commands[i].keys != NULL)
        gtk_shortcut_controller_add_shortcut (
            GTK_SHORTCUT_CONTROLLER (keys),
            gtk_shortcut_new (gtk_shortcut_trigger_parse_string (commands[i].keys),
                              gtk_named_action_new (name)));
    }

  gtk_widget_insert_action_group (panel, "timeline", G_ACTION_GROUP (self->actions));
  gtk_widget_add_controller (panel, keys);
  ps_timeline_view_update_actions (self);
}

void
ps_timeline_add_shortcuts (PsApplication *application)
{
  const char *group = _ ("Timeline");

  ps_application_add_shortcut (application, group, _ ("Select time"), "<Shift>Left <Shift>Right",
                               NULL);
  ps_application_add_shortcut (application, group, _ ("Show only this thread"), "space", NULL);
  ps_application_add_shortcut (application, group, _ ("Add or remove this thread"),
                               "<Control>space", NULL);
  ps_application_add_shortcut (application, group,
                               _ ("Select a sample or wait, or expand a process"), "Return", NULL);
  ps_application_add_shortcut (application, group, _ ("Find tracks"), "slash", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (commands) && commands[i].title != NULL; i++)
    {
      g_autofree char *key = g_strndup (commands[i].keys, strcspn (commands[i].keys, "|"));

      ps_application_add_shortcut (application, group, _ (commands[i].title), key, NULL);
    }
}

static GMenu *
add_section (GMenu *menu)
{
  g_autoptr (GMenu) section = g_menu_new ();

  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
  return section;
}

void
ps_timeline_view_show_menu (PsTimelineView *self, double x, double y)
{
  guint32 track = ps_timeline_view_get_cursor_track (self);
  g_autoptr (GMenu) menu = g_menu_new ();
  GMenu *query = add_section (menu), *list = add_section (menu);

  if (track < self->timeline->all)
    g_menu_append (query, _ ("Show _Only This"), "timeline.show-only");
  if (ps_timeline_view_pick_span (self, self->cursor_row, self->cursor_time) != NULL)
    g_menu_append (query, _ ("Select the _Time of This Span"), "timeline.select-span");
  if (track < self->timeline->first_cpu && self->knows_path)
    g_menu_append (query, _ ("_Critical Path of This Thread"), "timeline.critical-path");

  g_menu_append (list, self->flags[track] & PS_TRACK_PINNED ? _ ("Un_pin Track") : _ ("_Pin Track"),
                 "timeline.pin");
  g_menu_append (list, _ ("_Hide Track"), "timeline.hide");
  if (has_hidden (self))
    g_menu_append (list, _ ("_Show Hidden Tracks"), "timeline.show-hidden");
  ps_popup_menu (GTK_WIDGET (self), G_MENU_MODEL (menu), x, y);
}

/* An underscore in a menu would be a mnemonic. */
static char *
quote_label (const char *name)
{
  GString *label = g_string_new (name);

  g_string_replace (label, "_", "__", 0);
  return g_string_free (label, FALSE);
}

static GMenu *
build_plot_menu (const PsTimeline *timeline)
{
  GMenu *menu = g_menu_new (), *fields = NULL;

  for (guint32 id = timeline->all + 1; id < timeline->n_tracks; id++)
    {
      const PsTrack *track = &timeline->tracks[id];
      g_autofree char *label = quote_label (track->name);
      g_autofree char *action = g_strdup_printf ("timeline.add-track(uint32 %u)", id);

      if (track->kind == PS_TRACK_FIELD)
        g_menu_append (fields, label, action);
      else if (id + 1 < timeline->n_tracks && track[1].kind == PS_TRACK_FIELD)
        {
          g_autoptr (GMenu) submenu = g_menu_new ();

          g_menu_append (add_section (submenu), _ ("Number of Events"), action);
          fields = add_section (submenu);
          g_menu_append_submenu (menu, label, G_MENU_MODEL (submenu));
        }
      else
        g_menu_append (menu, label, action);
    }

  return menu;
}

GMenuModel *
ps_timeline_view_build_menu (PsTimelineView *self)
{
  const PsTimeline *timeline = self->timeline;
  g_autoptr (GMenu) plots = build_plot_menu (timeline);
  GMenu *menu = g_menu_new ();
  GMenu *tracks = add_section (menu), *kinds = add_section (menu), *order = add_section (menu);
  GMenu *marks = add_section (menu), *zooms = add_section (menu);

  g_menu_append (tracks, _ ("_Find Tracks…"), "timeline.find");
  g_menu_append_submenu (tracks, _ ("_Add Track"), G_MENU_MODEL (plots));
  g_menu_append (tracks, _ ("_Show Hidden Tracks"), "timeline.show-hidden");

  /* The bar has some of these too, while there is room. */
  if (timeline->first_cpu < timeline->all)
    {
      g_menu_append (kinds, _ ("Threads"), "timeline.tracks::threads");
      g_menu_append (kinds, _ ("CPUs"), "timeline.tracks::cpus");
    }

  g_menu_append (order, _ ("_Busiest First"), "timeline.order::cost");
  g_menu_append (order, _ ("_Earliest First"), "timeline.order::start");
  if (timeline->spans != NULL || (timeline->marks & PS_MARKS_OTHER))
    g_menu_append (marks, _ ("Show S_pans"), "timeline.spans");
  if (timeline->marks & PS_MARKS_OTHER)
    g_menu_append (marks, _ ("_Mark Events"), "timeline.marks");
  if (timeline->marks & PS_MARKS_SCHEDULER)
    g_menu_append (marks, _ ("Mark S_cheduler Events"), "timeline.scheduler-marks");

  g_menu_append (zooms, _ ("Zoom to Selected Time"), "timeline.zoom-range");
  g_menu_append (zooms, _ ("Show Whole Recording"), "timeline.zoom-reset");
  return G_MENU_MODEL (menu);
}
