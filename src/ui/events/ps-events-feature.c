#include "config.h"

#include <glib/gi18n.h>

#include "ps-catalog-sources.h"
#include "ps-event-browser.h"
#include "ps-events-section.h"
#include "ps-feature.h"
#include "ps-ratio-columns.h"

static PsWindow *
find_active_window (GtkApplication *application)
{
  for (GList *link = gtk_application_get_windows (application); link != NULL; link = link->next)
    if (PS_IS_WINDOW (link->data))
      return link->data;
  return NULL;
}

static GtkWindow *
find_browser_window (GtkApplication *application, PsWindow *parent)
{
  for (GList *link = gtk_application_get_windows (application); link != NULL; link = link->next)
    if (g_object_get_data (link->data, "event-browser") != NULL &&
        gtk_window_get_transient_for (link->data) == (GtkWindow *) parent)
      return link->data;
  return NULL;
}

/* Each window has one browser at most. */
static void
show_browser (GSimpleAction *action, GVariant *name, gpointer application)
{
  PsWindow *window = find_active_window (application);
  GtkWindow *dialog = find_browser_window (application, window);
  PsEventBrowser *browser;

  if (dialog != NULL)
    {
      browser = g_object_get_data (G_OBJECT (dialog), "event-browser");
      gtk_window_present (dialog);
    }
  else
    {
      browser = ps_event_browser_present (
          (GtkWidget *) window,
          window != NULL ? ps_session_get_profile (ps_window_get_session (window)) : NULL);
      g_object_set_data (G_OBJECT (gtk_widget_get_root (GTK_WIDGET (browser))), "event-browser",
                         browser);
    }

  if (name != NULL)
    ps_event_browser_show (browser, NULL, g_variant_get_string (name, NULL));
}

static void
startup (PsApplication *application)
{
  static const GActionEntry entries[] = {
    { "events", show_browser },
    { "find-event", show_browser, "s" },
    { PS_RELOAD_CATALOGS_ACTION },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (application), entries, G_N_ELEMENTS (entries),
                                   application);
  ps_application_add_shortcut (application, _ ("General"), _ ("Browse Events"), "<Control><Shift>e",
                               "app.events");
}

static void
update_sources (PsWindow *window)
{
  g_autoptr (PsCatalogOptions) options = ps_catalog_sources_dup_options ();

  ps_session_set_catalog_options (ps_window_get_session (window), options);
}

static void
window_added (PsWindow *window)
{
  ps_catalog_sources_watch (G_CALLBACK (update_sources), window);
  g_signal_connect_object (PS_APPLICATION_DEFAULT, "notify::events-files",
                           G_CALLBACK (update_sources), window, G_CONNECT_SWAPPED);
  g_signal_connect_object (PS_APPLICATION_DEFAULT, "notify::cpuid", G_CALLBACK (update_sources),
                           window, G_CONNECT_SWAPPED);
  update_sources (window);

  g_menu_append (ps_window_get_menu (window, PS_MENU_TOOLS), _ ("Browse E_vents"), "app.events");
  ps_window_add_overview_section (window, PS_TYPE_EVENTS_SECTION);
  ps_ratio_columns_attach (window);
}

const PsFeature ps_feature_events = { startup, window_added };
