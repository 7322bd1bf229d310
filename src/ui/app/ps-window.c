#include "config.h"

#include "ps-window-private.h"

#include "ps-compat.h"
#include "ps-extra-column.h"
#include "ps-heap.h"
#include "ps-located-binary.h"
#include "ps-panes.h"
#include "ps-properties.h"
#include "ps-settings.h"
#include "ps-tab-stop.h"
#include "ps-welcome.h"
#include "ps-wrap-layout.h"

#include <glib/gi18n.h>

#define MAX_RECENT_FILES 8

static GListModel *
get_extra_columns (PsPageHost *host)
{
  return G_LIST_MODEL (PS_WINDOW (host)->extra_columns);
}

static void
page_host_init (PsPageHostInterface *iface)
{
  iface->fill_function_menu = ps_window_fill_function_menu;
  iface->get_extra_columns = get_extra_columns;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PsWindow,
                               ps_window,
                               ADW_TYPE_APPLICATION_WINDOW,
                               G_IMPLEMENT_INTERFACE (PS_TYPE_PAGE_HOST, page_host_init))

static const char *const menu_sections[] = {
  [PS_MENU_OPEN] = "open_section",   [PS_MENU_SHARE] = "share_section",
  [PS_MENU_TOOLS] = "tools_section", [PS_MENU_HELP] = "help_section",
  [PS_MENU_VIEW] = "view_section",
};

static char *
dup_opening_title (PsWindow *self, const char *name)
{
  /* Translators: %s is the name of a file */
  return g_strdup_printf (_ ("Opening “%s”"), name);
}

static char *
escape (PsWindow *self, const char *text)
{
  return g_markup_escape_text (text != NULL ? text : "", -1);
}

static gboolean
both (PsWindow *self, gboolean first, gboolean second)
{
  return first && second;
}

static void
on_progress (PsWindow *self)
{
  gboolean again = ps_session_get_profile (self->session) != NULL;
  GtkProgressBar *bar = again ? self->reload_progress : self->loading_progress;
  double fraction = ps_load_task_get_fraction (ps_session_get_load (self->session));

  if (fraction < 0)
    gtk_progress_bar_pulse (bar);
  else
    gtk_progress_bar_set_fraction (bar, fraction);
}

static void
remember_file (const char *path)
{
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);

  if (uri != NULL)
    ps_settings_add_item ("recent-files", uri, MAX_RECENT_FILES);
}

static void
move_into (AdwBin *bin, GtkWidget *child)
{
  g_autoptr (GtkWidget) held = g_object_ref (child);

  if (adw_bin_get_child (bin) == child)
    return;
  adw_bin_set_child (ADW_BIN (gtk_widget_get_parent (child)), NULL);
  adw_bin_set_child (bin, child);
}

/* A narrow header bar hands its tools to a bar at the bottom. */
static void
sync_frame (PsWindow *self)
{
  gboolean filled = gtk_widget_get_visible (self->sidebar);
  gboolean folded = ps_drawer_is_folded (self->drawer);
  gboolean narrow = ps_breakpoint_is_narrow (self->main);

  move_into (narrow ? self->bottom_start : self->header_start, self->start_tools);
  move_into (narrow ? self->bottom_end : self->header_end, self->end_tools);
  gtk_widget_set_visible (GTK_WIDGET (self->header_start), filled && !narrow);
  gtk_widget_set_visible (GTK_WIDGET (self->header_end), filled && !narrow);
  gtk_widget_set_visible (self->bottom_bar, filled && narrow);
  gtk_widget_set_visible (self->sidebar_button, filled && folded);
  adw_header_bar_set_show_start_title_buttons (self->header, !filled || folded);
  if (!filled)
    ps_drawer_set_open (self->drawer, FALSE);
}

static void
on_state_changed (PsWindow *self)
{
  static const char *const names[] = {
    [PS_SESSION_EMPTY] = "welcome",
    [PS_SESSION_LOADING] = "loading",
    [PS_SESSION_READY] = "content",
    [PS_SESSION_FAILED] = "failure",
  };
  PsSessionState state = ps_session_get_state (self->session);
  const PsProfile *profile = ps_session_get_profile (self->session);
  const char *error = ps_session_get_error (self->session);
  gboolean arrived = profile != NULL && !gtk_widget_get_visible (self->sidebar);

  if (state == PS_SESSION_LOADING)
    {
      ps_window_prepare_pages (self);
      g_signal_connect_object (ps_session_get_load (self->session), "notify::fraction",
                               G_CALLBACK (on_progress), self, G_CONNECT_SWAPPED);
      on_progress (self);
    }
  else
    ps_heap_trim_soon ();
  if (state == PS_SESSION_READY && error != NULL)
    ps_alert (GTK_WIDGET (self), _ ("Cannot Reload Recording"), error);

  gtk_widget_set_visible (self->sidebar, profile != NULL);
  gtk_stack_set_visible_child_name (self->states, profile != NULL ? "content" : names[state]);
  sync_frame (self);

  if (arrived)
    {
      remember_file (ps_session_get_path (self->session));
      gtk_widget_grab_focus (ps_drawer_is_folded (self->drawer)
                                 ? self->sidebar_button
                                 : self->pages[self->visible_page].row);
    }
  else if (profile == NULL && state != PS_SESSION_EMPTY)
    gtk_widget_child_focus (gtk_stack_get_visible_child (self->states), GTK_DIR_TAB_FORWARD);
}

static void
on_session_changed (PsWindow *self, guint changes)
{
  if (changes & PS_CHANGE_PROFILE)
    ps_window_sync_pages (self);
}

static void
sync_symbol_options (PsWindow *self)
{
  g_auto (PsSymbolOptions) options = { 0 };

  ps_settings_get_symbol_options (&options, &self->overrides);
  ps_session_set_symbol_options (self->session, &options);
}

static gboolean
on_drop (GtkDropTarget *target, const GValue *value, double x, double y, PsWindow *self)
{
  GSList *files = g_value_get_boxed (value);

  for (GSList *l = files; l != NULL; l = l->next)
    ps_application_open (PS_APPLICATION_DEFAULT, l->data, GTK_WINDOW (self));
  return files != NULL;
}

static gboolean
dismantle (gpointer data)
{
  if (ps_window_dismantle_pages (data))
    return G_SOURCE_CONTINUE;

  gtk_window_destroy (data);
  g_application_release (g_application_get_default ());
  return G_SOURCE_REMOVE;
}

/* The pages' tables hold thousands of widgets. To free them all at once would freeze the other
 * windows, so this one leaves the screen and the application first. */
static void
close_in_steps (PsWindow *self)
{
  ps_session_cancel (self->session);
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
  g_application_hold (g_application_get_default ());
  gtk_window_set_application (GTK_WINDOW (self), NULL);
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, dismantle, g_object_ref (self), g_object_unref);
}

static gboolean
ps_window_close_request (GtkWindow *window)
{
  GSettings *settings = ps_settings_get ();
  int width, height;

  gtk_window_get_default_size (window, &width, &height);
  g_settings_set_int (settings, "window-width", width);
  g_settings_set_int (settings, "window-height", height);
  g_settings_set_boolean (settings, "window-maximized", gtk_window_is_maximized (window));

  if (!GTK_WINDOW_CLASS (ps_window_parent_class)->close_request (window))
    close_in_steps (PS_WINDOW (window));
  return GDK_EVENT_STOP;
}

static void
deliver_motion (gpointer data)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (data);

  PS_WINDOW (data)->motion_source = 0;
  if (clock != NULL)
    gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_FLUSH_EVENTS);
}

/* GTK sends a click to the widget that it found at the last motion. After a layout it makes up a
 * motion, but delivers that only when it flushes events, which a resting pointer never causes. To
 * ask for that within the frame would leave no time between frames for idle work. */
static void
on_layout (PsWindow *self)
{
  if (self->motion_source == 0)
    self->motion_source = g_idle_add_once (deliver_motion, self);
}

static void
ps_window_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ps_window_parent_class)->realize (widget);
  g_signal_connect_object (gtk_widget_get_frame_clock (widget), "layout", G_CALLBACK (on_layout),
                           widget, G_CONNECT_SWAPPED);
}

/* When the focused widget has been removed, the window holds its last reference. A label that
 * takes the focus would look at that widget after the window has let it go. */
static gboolean
ps_window_focus (GtkWidget *widget, GtkDirectionType direction)
{
  g_autoptr (GtkWidget) previous = NULL;

  g_set_object (&previous, gtk_window_get_focus (GTK_WINDOW (widget)));
  return GTK_WIDGET_CLASS (ps_window_parent_class)->focus (widget, direction);
}

static void
restore_size (PsWindow *self)
{
  GSettings *settings = ps_settings_get ();
  GListModel *monitors = gdk_display_get_monitors (gdk_display_get_default ());
  GdkRectangle room = { 0, 0, 1024, 600 };

  for (guint i = 0; i < g_list_model_get_n_items (monitors); i++)
    {
      g_autoptr (GdkMonitor) monitor = g_list_model_get_item (monitors, i);
      GdkRectangle size;

      gdk_monitor_get_geometry (monitor, &size);
      room.width = MAX (room.width, size.width);
      room.height = MAX (room.height, size.height);
    }

  gtk_window_set_default_size (
      GTK_WINDOW (self), CLAMP (g_settings_get_int (settings, "window-width"), 1, room.width),
      CLAMP (g_settings_get_int (settings, "window-height"), 1, room.height));
  if (g_settings_get_boolean (settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
}

static void
ps_window_dispose (GObject *object)
{
  PsWindow *self = PS_WINDOW (object);

  g_signal_handlers_disconnect_by_data (ps_settings_get (), self);
  g_signal_handlers_disconnect_by_data (self->session, self);
  g_signal_handlers_disconnect_by_data (self->extra_columns, self);
  g_clear_handle_id (&self->motion_source, g_source_remove);
  ps_session_cancel (self->session);
  if (self->page_list != NULL)
    g_signal_handlers_disconnect_by_data (g_steal_pointer (&self->page_list), self);

  G_OBJECT_CLASS (ps_window_parent_class)->dispose (object);
}

static void
ps_window_finalize (GObject *object)
{
  PsWindow *self = PS_WINDOW (object);

  g_object_unref (self->session);
  ps_heap_trim_soon ();
  ps_symbol_options_clear (&self->overrides);
  g_object_unref (self->menus[PS_MENU_FUNCTION]);
  g_object_unref (self->extra_columns);
  g_array_unref (self->overview_sections);
  g_array_unref (self->details_sections);

  G_OBJECT_CLASS (ps_window_parent_class)->finalize (object);
}

static void
ps_window_class_init (PsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_window_finalize;
  widget_class->focus = ps_window_focus;
  widget_class->realize = ps_window_realize;
  GTK_WINDOW_CLASS (klass)->close_request = ps_window_close_request;

  PS_INSTALL_PROPERTIES (klass, { "session", PS_TYPE_SESSION, ps_window_get_session });

  ps_heap_init ();
  g_type_ensure (PS_TYPE_DRAWER);
  g_type_ensure (PS_TYPE_FILTER_BAR);
  g_type_ensure (PS_TYPE_PANES);
  g_type_ensure (PS_TYPE_TAB_STOP);
  g_type_ensure (PS_TYPE_WELCOME);
  g_type_ensure (PS_TYPE_WRAP_BOX);
  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH "/app/ps-window.ui");
  gtk_widget_class_bind_template_child (widget_class, PsWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, event_menu);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, main);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, drawer);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, header);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, health_button);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, header_start);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, header_end);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, bottom_start);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, bottom_end);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, start_tools);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, end_tools);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, sidebar_button);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, bottom_bar);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, states);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, page_stack);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, page_list);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, welcome);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, details);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, details_box);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, bottom_bin);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, event_button);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, event_label);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, loading_progress);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, reload_progress);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, filter_bar);
  gtk_widget_class_bind_template_child (widget_class, PsWindow, open_button);
  gtk_widget_class_bind_template_callback (widget_class, dup_opening_title);
  gtk_widget_class_bind_template_callback (widget_class, escape);
  gtk_widget_class_bind_template_callback (widget_class, both);

  for (guint i = 0; i < G_N_ELEMENTS (menu_sections); i++)
    gtk_widget_class_bind_template_child_full (widget_class, menu_sections[i], FALSE,
                                               offsetof (PsWindow, menus) + i * sizeof (GMenu *));
}

static void
ps_window_init (PsWindow *self)
{
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  self->session = ps_session_new ();
  self->menus[PS_MENU_FUNCTION] = g_menu_new ();
  self->extra_columns = g_list_store_new (PS_TYPE_EXTRA_COLUMN);
  self->overview_sections = g_array_new (FALSE, TRUE, sizeof (PsSlot));
  self->details_sections = g_array_new (FALSE, TRUE, sizeof (PsSlot));

  gtk_widget_init_template (GTK_WIDGET (self));
  g_object_bind_property (self->session, "title", self, "title", G_BINDING_SYNC_CREATE);
  ps_split_button_name_dropdown (self->open_button);
  ps_filter_bar_set_session (self->filter_bar, self->session);
  restore_size (self);

  ps_window_init_pages (self);
  ps_window_init_actions (self);
  ps_window_init_query_actions (self);
  ps_window_init_function_actions (self);

  g_signal_connect (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));

  g_signal_connect_swapped (self->session, "notify::load", G_CALLBACK (on_state_changed), self);
  /* After the pages, which must drop an old profile before any of them is shown. */
  g_signal_connect_data (self->session, "changed", G_CALLBACK (on_session_changed), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_swapped (ps_settings_get (), "changed", G_CALLBACK (sync_symbol_options), self);

  g_signal_connect_swapped (self->main, "notify::narrow", G_CALLBACK (sync_frame), self);
  g_signal_connect_swapped (self->drawer, "notify::folded", G_CALLBACK (sync_frame), self);

  sync_symbol_options (self);
  on_state_changed (self);
}

PsWindow *
ps_window_for_widget (GtkWidget *widget)
{
  GtkRoot *root = gtk_widget_get_root (widget);

  return PS_IS_WINDOW (root) ? PS_WINDOW (root) : NULL;
}

PsSession *
ps_window_get_session (PsWindow *self)
{
  return self->session;
}

void
ps_window_load (PsWindow *self, const char *path)
{
  if (g_strcmp0 (path, ps_session_get_path (self->session)) != 0)
    ps_session_load (self->session, path);
  else if (ps_session_get_state (self->session) != PS_SESSION_LOADING)
    ps_session_reload (self->session);
}

void
ps_window_set_symbol_overrides (PsWindow *self, const PsSymbolOptions *options)
{
  ps_symbol_options_clear (&self->overrides);
  ps_symbol_options_copy (&self->overrides, options);
  sync_symbol_options (self);
}

void
ps_window_locate_binary (PsWindow *self, guint32 dso, const char *path)
{
  g_autofree char *folder =
      ps_use_located_binary (&self->overrides, ps_session_get_profile (self->session), dso, path);

  if (folder != NULL && g_utf8_validate (folder, -1, NULL))
    ps_settings_add_item ("search-dirs", folder, G_MAXUINT);
  sync_symbol_options (self);
}

GMenu *
ps_window_get_menu (PsWindow *self, PsMenu menu)
{
  return self->menus[menu];
}

void
ps_window_add_welcome_button (PsWindow *self, const char *label, const char *detailed_action)
{
  ps_welcome_add_button (PS_WELCOME (self->welcome), label, detailed_action);
}

GListStore *
ps_window_get_extra_columns (PsWindow *self)
{
  return self->extra_columns;
}
