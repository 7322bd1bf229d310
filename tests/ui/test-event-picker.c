/* The event browser as the picker that other dialogs use. */

#include "ps-application.h"
#include "ps-catalog-sources.h"
#include "ps-event-browser.h"
#include "ps-event-view.h"
#include "ps-settings.h"

static PsEventView *
find_list (GtkWidget *browser)
{
  return PS_EVENT_VIEW (gtk_widget_get_template_child (browser, PS_TYPE_EVENT_BROWSER, "list"));
}

static void
on_picked (const char *const *specs, gpointer data)
{
  *(char **) data = g_strjoinv (" ", (char **) specs);
}

static void
test_pick (void)
{
  g_autoptr (PsEventItem) first = NULL;
  const char *paths[] = { g_test_get_filename (G_TEST_DIST, "catalog", "demo.json", NULL), NULL };
  const char *names[] = { "page-faults", "demo.stalls", "faults_per_ms", "cpu-clock" };
  GtkWidget *parent = adw_window_new ();
  g_autofree char *picked = NULL;
  GtkWidget *browser;

  g_settings_set_strv (ps_settings_get (), PS_CATALOG_PATHS_KEY, paths);
  browser = GTK_WIDGET (ps_event_browser_pick (parent, on_picked, &picked, NULL));
  while ((first = ps_event_view_dup_selected (find_list (browser))) == NULL)
    g_main_context_iteration (NULL, TRUE);

  /* The metric adds cpu-clock, which the last step takes away again. */
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      ps_event_browser_show (PS_EVENT_BROWSER (browser), NULL, names[i]);
      ps_event_view_toggle_selected (find_list (browser));
    }

  g_assert_true (gtk_widget_activate_action (browser, "events.accept", NULL));
  g_assert_cmpstr (picked, ==, "page-faults cpu/event=0xa2,umask=1,name=demo.stalls/pp");
  gtk_window_destroy (GTK_WINDOW (parent));
}

int
main (int argc, char **argv)
{
  g_autoptr (PsApplication) application = NULL;

  /* The PMUs of the machine that runs the test have no part in it. */
  g_setenv ("SYSFS_PATH", "/nonexistent", TRUE);
  gtk_test_init (&argc, &argv, NULL);
  application = ps_application_new ();
  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));

  g_test_add_func ("/event-picker/pick", test_pick);
  return g_test_run ();
}
