#include "config.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-scrollbars.h"
#include "ps-timeline-bar-layout.h"
#include "ps-timeline-details.h"
#include "ps-timeline-view.h"

#define HEIGHT_SHARE 0.29

#define PS_TYPE_TIMELINE_PANEL (ps_timeline_panel_get_type ())
G_DECLARE_FINAL_TYPE (PsTimelinePanel, ps_timeline_panel, PS, TIMELINE_PANEL, PsPage)

struct _PsTimelinePanel
{
  PsPage parent_instance;

  PsTimelineView *view;
  GtkScrolledWindow *scroller;
  GtkWidget *bar, *tracks_switch, *search, *zoom_to_range, *show_all;
  GtkMenuButton *menu_button;
  PsTimelineDetails *details;
  GtkLabel *range;
  GtkBox *legend;

  char *tracks; /* "threads" or "cpus" */
  PsTimeline *timeline;
  PsQuerySpec *spec; /* that the view shows, or is about to */
  guint32 function;
  int details_height; /* that was taken from the page */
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
  g_autofree char *range = ps_timeline_view_describe_range (self->view);

  gtk_label_set_text (self->range, range != NULL ? range : _ ("Drag to select a time range"));
  ps_timeline_bar_set_rank (GTK_WIDGET (self->range), range != NULL ? 1 : 5);
  if (range != NULL)
    gtk_widget_remove_css_class (GTK_WIDGET (self->range), "dim-label");
  else
    gtk_widget_add_css_class (GTK_WIDGET (self->range), "dim-label");

  gtk_widget_set_visible (self->zoom_to_range, range != NULL);
}

static void
find_track (GtkWidget *widget, const char *name, GVariant *parameter)
{
  PsTimelinePanel *self = PS_TIMELINE_PANEL (widget);

  gtk_widget_set_visible (self->search, TRUE);
  gtk_widget_grab_focus (self->search);
}

static void
on_search_changed (PsTimelinePanel *self)
{
  ps_timeline_view_search (self->view, gtk_editable_get_text (GTK_EDITABLE (self->search)));
}

static void
on_search_activated (PsTimelinePanel *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
on_search_stopped (PsTimelinePanel *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  on_search_activated (self);
  gtk_widget_set_visible (self->search, FALSE);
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

  if (paned != NULL && height > 0 && gtk_widget_get_mapped (widget))
    g_object_get (paned, "position-set", &moved, NULL);
  if (!moved)
    gtk_paned_set_position (
        GTK_PANED (paned),
        gtk_paned_get_position (GTK_PANED (paned)) -
            (int) MIN (hidden, MAX (gtk_widget_get_height (paned) * HEIGHT_SHARE - height, 0)));
  return G_SOURCE_REMOVE;
}

/* The details take their room from the page, so that the tracks stay under the pointer. */
static void
make_room (PsTimelinePanel *self)
{
  GtkWidget *paned = gtk_widget_get_ancestor (GTK_WIDGET (self), GTK_TYPE_PANED);
  int width = gtk_widget_get_width (GTK_WIDGET (self)), height = 0;

  if (paned == NULL || width == 0)
    return;

  gtk_widget_measure (GTK_WIDGET (self->details), GTK_ORIENTATION_VERTICAL, width, &height, NULL,
                      NULL, NULL);
  gtk_paned_set_position (GTK_PANED (paned), gtk_paned_get_position (GTK_PANED (paned)) +
                                                 self->details_height - height);
  self->details_height = height;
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
  gboolean has_cpus, is_new = self->timeline == NULL;

  if (backdrop == NULL)
    return;

  if (is_new)
    {
      self->timeline = g_steal_pointer (&backdrop->timeline);
      gtk_widget_add_tick_callback (GTK_WIDGET (self), claim_height, NULL, NULL);
    }

  has_cpus = self->timeline->first_cpu < self->timeline->all;
  gtk_widget_set_visible (self->tracks_switch, has_cpus);
  if (!has_cpus && shows_cpus (self))
    g_object_set (self, "tracks", "threads", NULL);

  ps_timeline_view_set_data (self->view, self->timeline, backdrop->selection, self->function);
  ps_timeline_details_set_data (self->details, self->timeline, backdrop->selection);
  if (is_new)
    {
      g_autoptr (GMenuModel) menu = ps_timeline_view_build_menu (self->view);

      gtk_menu_button_set_menu_model (self->menu_button, menu);
      on_search_changed (self);
    }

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
  wide->elapsed = FALSE;

  /* The path is drawn over all that the threads did. */
  wide->path_of = 0;
  if (g_strcmp0 (wide->event, PS_EVENT_CRITICAL_PATH) == 0)
    {
      ps_query_spec_set_event (wide, PS_EVENT_WALL_CLOCK);
      wide->idle = TRUE;
    }

  if (shows_cpus (self))
    ps_query_spec_remove_filters (wide, PS_FILTER_CPU);
  else
    {
      ps_query_spec_remove_filters (wide, PS_FILTER_PID);
      ps_query_spec_remove_filters (wide, PS_FILTER_TID);
    }

  /* The slowest of more spans would be other ones than the query keeps. */
  if (spec->spans.slowest > 0 &&
      (spec->time_start > 0 || spec->time_end < G_MAXUINT64 || spec->time_ranges->len > 0 ||
       wide->filters->len < spec->filters->len))
    {
      ps_span_query_clear (&wide->spans);
      wide->spans = (PsSpanQuery){ NULL };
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
  ps_timeline_view_set_path (self->view, ps_session_get_selection (session)->critical_path);
  ps_timeline_view_set_spans (self->view, ps_session_get_selection (session)->spans);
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
  ps_timeline_view_set_path (self->view, NULL);
  ps_timeline_view_set_spans (self->view, NULL);
  ps_timeline_details_set_data (self->details, NULL, NULL);
  gtk_menu_button_set_menu_model (self->menu_button, NULL);
  update_legend (self);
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
  ps_timeline_view_set_session (self->view, ps_page_get_session (PS_PAGE (self)));
  ps_timeline_view_add_actions (self->view, GTK_WIDGET (self));
  ps_timeline_details_set_session (self->details, ps_page_get_session (PS_PAGE (self)));
}

static void
ps_timeline_panel_finalize (GObject *object)
{
  forget (PS_TIMELINE_PANEL (object));
  g_free (PS_TIMELINE_PANEL (object)->tracks);

  G_OBJECT_CLASS (ps_timeline_panel_parent_class)->finalize (object);
}

/* It may have been out of sight when its timeline came. */
static void
ps_timeline_panel_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ps_timeline_panel_parent_class)->map (widget);
  if (PS_TIMELINE_PANEL (widget)->timeline != NULL)
    gtk_widget_add_tick_callback (widget, claim_height, NULL, NULL);
}

static gboolean
ps_timeline_panel_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (PS_TIMELINE_PANEL (widget)->view));
}

static void
ps_timeline_panel_class_init (PsTimelinePanelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  object_class->constructed = ps_timeline_panel_constructed;
  object_class->finalize = ps_timeline_panel_finalize;
  object_class->get_property = ps_timeline_panel_get_property;
  object_class->set_property = ps_timeline_panel_set_property;
  widget_class->map = ps_timeline_panel_map;
  widget_class->grab_focus = ps_timeline_panel_grab_focus;
  page_class->applies = ps_timeline_suits;
  page_class->reset = ps_timeline_panel_reset;
  page_class->update = ps_timeline_panel_update;

  g_object_class_install_property (
      object_class, PROP_TRACKS,
      g_param_spec_string ("tracks", NULL, NULL, "threads",
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_install_property_action (widget_class, "timeline.tracks", "tracks");
  gtk_widget_class_install_action (widget_class, "timeline.find", NULL, find_track);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_slash, 0, "timeline.find", NULL);

  g_type_ensure (PS_TYPE_TIMELINE_VIEW);
  g_type_ensure (PS_TYPE_TIMELINE_DETAILS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/timeline/ps-timeline-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, view);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, scroller);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, tracks_switch);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, range);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, legend);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, bar);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, show_all);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, search);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, zoom_to_range);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, menu_button);
  gtk_widget_class_bind_template_child (widget_class, PsTimelinePanel, details);
  gtk_widget_class_bind_template_callback (widget_class, on_view_changed);
  gtk_widget_class_bind_template_callback (widget_class, update_legend);
  gtk_widget_class_bind_template_callback (widget_class, make_room);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
}

static void
ps_timeline_panel_init (PsTimelinePanel *self)
{
  GtkWidget *scrollbar;

  self->function = PS_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (self->bar, ps_timeline_bar_layout_new (6));
  gtk_widget_set_layout_manager (GTK_WIDGET (self->legend), ps_timeline_bar_layout_new (12));
  ps_timeline_bar_set_rank (self->zoom_to_range, 2);
  ps_timeline_bar_set_rank (self->show_all, 2);
  ps_timeline_bar_set_rank (self->tracks_switch, 3);
  ps_timeline_bar_set_rank (GTK_WIDGET (self->legend), 4);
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
on_window_added (PsWindow *window)
{
  ps_window_set_bottom_panel (window, PS_TYPE_TIMELINE_PANEL);
}

const PsFeature ps_feature_timeline = { ps_timeline_add_shortcuts, on_window_added };
