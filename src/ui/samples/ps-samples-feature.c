#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-samples-page.h"

static PsSamplesPage *
show_page (PsWindow *window)
{
  ps_window_show_page (window, "samples");
  return PS_SAMPLES_PAGE (ps_window_get_page (window, "samples"));
}

static void
activate_sample_at (GSimpleAction *action, GVariant *time, gpointer window)
{
  if (!ps_samples_page_go_to_time (show_page (window), g_variant_get_string (time, NULL)))
    ps_toast (window, _ ("Give the time in seconds"));
}

static void
activate_go_to_time (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_samples_page_ask_time (show_page (window));
}

static void
activate_search (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_samples_page_start_search (show_page (window));
}

static void
activate_choose_type (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_samples_page_choose_type (show_page (window));
}

static void
activate_type (GSimpleAction *action, GVariant *option, gpointer window)
{
  ps_samples_page_load_type (show_page (window), g_variant_get_string (option, NULL));
}

static void
startup (PsApplication *application)
{
  static const struct
  {
    const char *title, *accels, *action;
  } shortcuts[] = {
    { N_ ("Go to a time"), "<Control>j", "win.go-to-time" },
    { N_ ("Search payloads"), "<Control><Shift>p", "win.search-payloads" },
    { N_ ("Go from the list to the sample"), "Return" },
    { N_ ("Find in the bytes"), "slash" },
    { N_ ("Go to an offset in the bytes"), "<Control>l" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    ps_application_add_shortcut (application, _ ("Samples"), _ (shortcuts[i].title),
                                 shortcuts[i].accels, shortcuts[i].action);
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "sample-at", activate_sample_at, "s" }, { "go-to-time", activate_go_to_time },
    { "search-payloads", activate_search },   { "choose-payload-type", activate_choose_type },
    { "payload-type", activate_type, "s" },
  };

  ps_window_add_page (window, "samples", PS_TYPE_SAMPLES_PAGE);
  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
}

const PsFeature ps_feature_samples = { startup, window_added };
