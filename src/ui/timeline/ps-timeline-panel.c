#include "config.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-scrollbars.h"
#include "ps-timeline-view.h"

#define ZOOM_STEP 2.0
#define HEIGHT_SHARE 0.29

#define PS_TYPE_TIMELINE_PANEL (ps_timeline_panel_get_type ())
G_DECLARE_FINAL_TYPE (PsTimelinePanel, ps_timeline_panel, PS, TIMELINE_PANEL, PsPage)

struct _PsTimelinePanel
{
  PsPage parent_instance;

  PsTimelineView *view;
  GtkScrolledWindow *scroller;
  GtkWidget *tracks_switch;
  GtkLabel *range;
  GtkBox *legend;

  char *tracks; /* "threads" or "cpus" */
  PsTimeline *timeline;
  PsQuerySpec *spec; /* that the view shows, or is about to */
  guint32 function;
};

enum
{
  PROP_TRACKS = 1,
};

G_DEFINE_FINAL_TYPE (PsTimelinePanel, ps_timeline_panel, PS_TYPE_PAGE)

static gboolean
shows_cpus (PsTimelinePanel *self)
{
  return g_strcmp0 (self->tracks, "cpus") == 0;
}

static void
update_legend (PsTimelinePanel *self)
{
  ps_timeline_view_fill_legend (self->view, self->legend);
}

static void
on_view_changed (PsTimelinePanel *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  g_autofree char *range = ps_timeline_view_describe_range (self->view);
  gboolean zoomed = ps_timeline_view_is_zoomed (self->view);

  gtk_label_set_text (self->range, range != NULL ? range : _ ("Drag to select a time range"));
  /* The hint takes only the room that the legend leaves. */
  gtk_label_set_max_width_chars (self->range, range != NULL ? -1 : 1);
  if (range != NULL)
    gtk_widget_remove_css_class (GTK_WIDGET (self->range), "dim-label");
  else
    gtk_widget_add_css_class (GTK_WIDGET (self->range), "dim-label");

  gtk_widget_action_set_enabled (widget, "timeline.zoom-out", zoomed);
  gtk_widget_action_set_enabled (widget, "timeline.zoom-reset", zoomed);
  gtk_widget_action_set_enabled (widget, "timeline.zoom-range", range != NULL);
  gtk_widget_action_set_enabled (widget, "timeline.clear-range", range != NULL);
}

/* A pane starts at its least height, which shows two tracks. Until the user has moved the divider,
 * take what the tracks need, up to a share of the window. */
static gboolean
claim_height (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PsTimelinePanel *self = PS_TIMELINE_PANEL (widget);
  GtkWidget *paned = gtk_widget_get_ancestor (widget, GTK_TYPE_PANED);
  GtkAdjustment *tracks = gtk_scrolled_window_get_vadjustment (self->scroller);
  double hidden = gtk_adjustment_get_upper (tracks) - gtk_adjustment_get_page_size (tracks);
  int height = gtk_widget_get_height (widget);
  gboolean moved = TRUE;

  if (height == 0 && gtk_widget_get_mapped (widget))
    return G_SOURCE_CONTINUE;

  if (paned != NULL && height > 0)
    g_object_get (paned, "position-set", &moved, NULL);
  if (!moved)
    gtk_paned_set_position (
        GTK_PANED (paned),
        gtk_paned_get_position (GTK_PANED (paned)) -
            (int) MIN (hidden, MAX (gtk_widget_get_height (paned) * HEIGHT_SHARE - height, 0)));
  return G_SOURCE_REMOVE;
}

typedef struct
{
  PsTimeline *timeline; /* NULL in an input, the first time */
  PsQuerySpec *spec;
  PsSelection *selection;
} Backdrop;

static void
backdrop_free (gpointer data)
{
  Backdrop *backdrop = data;

  ps_clear_later (&backdrop->timeline, ps_timeline_unref);
  ps_clear_later (&backdrop->selection, ps_selection_unref);
  g_clear_pointer (&backdrop->spec, ps_query_spec_free);
  g_free (backdrop);
}

static gpointer
run_backdrop (PsSelection *selection, gpointer data, GCancellable *cancellable, GError **error)
{
  const Backdrop *input = data;
  Backdrop result = { 0 };

  if (ps_query_spec_equal (input->spec, selection->spec))
    result.selection = ps_selection_ref (selection);
  else if ((result.selection =
                ps_selection_new_after (selection, input->spec, cancellable, error)) == NULL)
    return NULL;

  result.timeline = input->timeline != NULL ? ps_timeline_ref (input->timeline)
                                            : ps_timeline_new (selection->profile);
  return g_memdup2 (&result, sizeof result);
}

static void
apply_backdrop (gpointer owner, gpointer result, const GError *error)
{
  PsTimelinePanel *self = owner;
  Backdrop *backdrop = result;
  gboolean has_cpus;

  if (backdrop == NULL)
    return;

  if (self->timeline == NULL)
    {
      self->timeline = g_steal_pointer (&backdrop->timeline);
      gtk_widget_add_tick_callback (GTK_WIDGET (self), claim_height, NULL, NULL);
    }

  has_cpus = self->timeline->first_cpu < self->timeline->n_tracks;
  gtk_widget_set_visible (self->tracks_switch, has_cpus);
  if (!has_cpus && shows_cpus (self))
    g_object_set (self, "tracks", "threads", NULL);

  ps_timeline_view_set_data (self->view, self->timeline, backdrop->selection, self->function);
  update_legend (self);
  backdrop_free (backdrop);
}

/* The tracks show what could be selected, so they ignore the parts of the query that they edit. A
 * drag therefore costs them nothing. */
static PsQuerySpec *
widen_spec (PsTimelinePanel *self, const PsQuerySpec *spec)
{
  PsQuerySpec *wide = ps_query_spec_copy (spec);

  wide->time_start = 0;
  wide->time_end = G_MAXUINT64;
  g_array_set_size (wide->time_ranges, 0);
  if (shows_cpus (self))
    ps_query_spec_remove_filters (wide, PS_FILTER_CPU);
  else
    {
      ps_query_spec_remove_filters (wide, PS_FILTER_PID);
      ps_query_spec_remove_filters (wide, PS_FILTER_TID);
    }

  return wide;
}

static void
ps_timeline_panel_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_backdrop, apply_backdrop, backdrop_free, backdrop_free };
  PsTimelinePanel *self = PS_TIMELINE_PANEL (page);
  PsSession *session = ps_page_get_session (page);
  g_autoptr (PsQuerySpec) spec = widen_spec (self, ps_session_get_selection (session)->spec);
  Backdrop input = { 0 };

  self->function = ps_session_get_function (session);
  if (self->spec != NULL && ps_query_spec_equal (self->spec, spec))
    {
      ps_timeline_view_set_function (self->view, self->function);
      update_legend (self);
      return;
    }

  g_clear_pointer (&self->spec, ps_query_spec_free);
  self->spec = ps_query_spec_copy (spec);
  input.spec = g_steal_pointer (&spec);
  input.timeline = self->timeline != NULL ? ps_timeline_ref (self->timeline) : NULL;
  ps_page_compute (page, &job, g_memdup2 (&input, sizeof input));
}

static void
forget (PsTimelinePanel *self)
{
  ps_clear_later (&self->timeline, ps_timeline_unref);
  g_clear_pointer (&self->spec, ps_query_spec_free);
  self->function = PS_NONE;
}

static void
ps_timeline_panel_reset (PsPage *page)
{
  PsTimelinePanel *self = PS_TIMELINE_PANEL (page);

  forget (self);
  ps_timeline_view_set_data (self->view, NULL, NULL, PS_NONE);
  update_legend (self);
}

static void
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  PsTimelinePanel *self = PS_TIMELINE_PANEL (widget);

  if (g_str_equal (name, "timeline.zoom-in"))
    ps_timeline_view_zoom (self->view, ZOOM_STEP);
  else if (g_str_equal (name, "timeline.zoom-out"))
    ps_timeline_view_zoom (self->view, 1 / ZOOM_STEP);
  else if (g_str_equal (name, "timeline.zoom-reset"))
    ps_timeline_view_zoom (self->view, 1e-30);
  else if (g_str_equal (name, "timeline.zoom-range"))
    ps_timeline_view_zoom_to_range (self->view);
  else
    ps_query_set_time_range (ps_session_get_query (ps_page_get_session (PS_PAGE (self))), 0,
                             G_MAXUINT64, NULL);
}

static void
ps_timeline_panel_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, shows_cpus (PS_TIMELINE_PANEL (object)) ? "cpus" : "threads");
}

static void
ps_timeline_panel_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  PsTimelinePanel *self = PS_TIMELINE_PANEL (object);

  g_free (self->tracks);
  self->tracks = g_value_dup_string (value);
  ps_timeline_view_set_by_cpu (self->view, shows_cpus (self));
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
  update_legend (self);
}

static void
ps_timeline_panel_constructed (GObject *object)
{
  PsTimelinePanel *self = PS_TIMELINE_PANEL (object);

  G_OBJECT_CLASS (ps_timeline_panel_parent_class)->constructed (object);
  ps_timeline_view_set_query (self->view,
                              ps_session_get_query (ps_page_get_session (PS_PAGE (self))));
}

static void
ps_timeline_panel_finalize (GObject *object)
{
  forget (PS_TIMELINE_PANEL (object));
  g_free (PS_TIMELINE_PANEL (object)->tracks);

  G_OBJECT_CLASS (ps_timeline_panel_parent_class)->finalize (object);
}

static gboolean
ps_timeline_panel_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_TIMELINE_PANEL (widget)->view));
}

static void
ps_timeline_panel_class_init (PsTimelinePanelClass *klass)
{
  static const struct
  {
    const char *name;
    guint keys[3];
  } actions[] = {
    { "timeline.zoom-in", { GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add } },
    { "timeline.zoom-out", { GDK_KEY_minus, GDK_KEY_KP_Subtract } },
    { "timeline.zoom-reset", { GDK_KEY_0, GDK_KEY_KP_0 } },
    { "timeline.zoom-range", { GDK_KEY_z } },
    { "timeline.clear-range", { GDK_KEY_Escape } },
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  object_class->constructed = ps_timeline_panel_constructed;
  object_class->finalize = ps_timeline_panel_finalize;
  object_class->get_property = ps_timeline_panel_get_property;
  object_class->set_property = ps_timeline_panel_set_property;
  widget_class->grab_focus = ps_timeline_panel_grab_focus;
  page_class->applies = ps_timeline_suits;
  page_class->reset = ps_timeline_panel_reset;
  page_class->update = ps_timeline_panel_update;

  g_object_class_install_property (
      object_class, PROP_TRACKS,
      g_param_spec_string ("tracks", NULL, NULL, "threads",
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_install_property_action (widget_class, "timeline.tracks", "tracks");
  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      gtk_widget_class_install_action (widget_class, actions[i].name, NULL, on_action);
      for (guint k = 0; k < G_N_ELEMENTS (actions[i].keys) && actions[i].keys[k] != 0; k++)
        gtk_widget_class_add_binding_action (widget_class, actions[i].keys[k], 0, actions[i].name,
                                             NULL);
    }

  g_type_ensure (PS_TYPE_TIMELINE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/timeline/ps-timeline-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, view);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, scroller);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, tracks_switch);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, range);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, legend);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
}

static void
ps_timeline_panel_init (PsTimelinePanel *self)
{
  GtkWidget *scrollbar;

  self->function = PS_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_scroller_keep_scrollbar (self->scroller, GTK_ORIENTATION_VERTICAL);

  /* Time runs from left to right in every language. */
  scrollbar = gtk_scrolled_window_get_hscrollbar (self->scroller);
  gtk_widget_set_direction (GTK_WIDGET (self->scroller), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (gtk_widget_get_first_child (scrollbar), GTK_TEXT_DIR_LTR);
  gtk_widget_set_direction (GTK_WIDGET (self->range), GTK_TEXT_DIR_LTR);

  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (update_legend), self, G_CONNECT_SWAPPED);
  on_view_changed (self);
}

static void
on_startup (PsApplication *application)
{
  const char *group = _ ("Timeline");

  ps_application_add_shortcut (application, group, _ ("Select time"), "<Shift>Left <Shift>Right",
                               NULL);
  ps_application_add_shortcut (application, group, _ ("Select all of the time again"), "Escape",
                               NULL);
  ps_application_add_shortcut (application, group, _ ("Show only this thread"), "space", NULL);
  ps_application_add_shortcut (application, group, _ ("Add or remove this thread"),
                               "<Control>space", NULL);
  ps_application_add_shortcut (application, group, _ ("Expand or collapse a process"), "Return",
                               NULL);
  ps_application_add_shortcut (application, group, _ ("Zoom in or out"), "plus minus", NULL);
  ps_application_add_shortcut (application, group, _ ("Zoom to the selected time"), "z", NULL);
  ps_application_add_shortcut (application, group, _ ("Show the whole recording"), "0", NULL);
}

static void
on_window_added (PsWindow *window)
{
  ps_window_set_bottom_panel (window, PS_TYPE_TIMELINE_PANEL);
}

const PsFeature ps_feature_timeline = { on_startup, on_window_added };
