#include "config.h"

#include "ps-record-result.h"

#include <glib/gi18n.h>

#include "ps-application.h"

#define OFFER_SECONDS 20

/* Data on a PsWindow. */
#define RECORDER_KEY "recorder"
#define EARLIER_KEY "recorded-earlier"

PsRecorder *
ps_record_result_get_recorder (PsWindow *window)
{
  return g_object_get_data (G_OBJECT (window), RECORDER_KEY);
}

static GStrv
list_recordings (PsRecorder *recorder)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (guint i = 0; i < ps_recorder_count_recordings (recorder); i++)
    g_strv_builder_add (paths, ps_recorder_get_plan (recorder)->outputs[i]);
  return g_strv_builder_end (paths);
}

static GStrv
find_earlier (const char *output, GtkWindow *near)
{
  PsRecorder *last = PS_IS_WINDOW (near) ? ps_record_result_get_recorder (PS_WINDOW (near)) : NULL;

  return last != NULL && !g_str_equal (ps_recorder_get_plan (last)->outputs[0], output)
             ? list_recordings (last)
             : ps_record_find_earlier (output);
}

static void
offer (GtkWindow *window, const char *title, const char *button, const char *action, guint seconds)
{
  GtkWidget *overlay = adw_application_window_get_content (ADW_APPLICATION_WINDOW (window));
  AdwToast *toast = g_object_new (ADW_TYPE_TOAST, "title", title, "button-label", button,
                                  "action-name", action, NULL);

  if (seconds > 0)
    adw_toast_set_timeout (toast, seconds);
  adw_toast_overlay_add_toast (ADW_TOAST_OVERLAY (overlay), toast);
}

void
ps_record_result_open (PsRecorder *recorder, GtkWindow *near)
{
  const char *output = ps_recorder_get_plan (recorder)->outputs[0];
  g_autoptr (GFile) file = g_file_new_for_path (output);
  g_auto (GStrv) earlier = find_earlier (output, near);
  GtkWindow *window = ps_application_open (PS_APPLICATION_DEFAULT, file, near);

  if (ps_record_result_get_recorder (PS_WINDOW (window)) == recorder)
    return;

  /* The dialog goes, and the output with it, as soon as the program ends. */
  offer (window, _ ("Recording saved"), _ ("Show _Output"), "win.record-output", 0);
  if (earlier[0] != NULL)
    offer (window, _ ("See what changed since the last recording"), _ ("_Compare"),
           "win.record-compare", OFFER_SECONDS);

  g_object_set_data_full (G_OBJECT (window), RECORDER_KEY, g_object_ref (recorder), g_object_unref);
  g_object_set_data_full (G_OBJECT (window), EARLIER_KEY, g_steal_pointer (&earlier),
                          (GDestroyNotify) g_strfreev);
}

static void
add_all (PsWindow *window, const char *action, char *const *paths)
{
  for (; *paths != NULL; paths++)
    g_action_group_activate_action (
        G_ACTION_GROUP (window), action,
        g_variant_new_take_string (g_filename_to_uri (*paths, NULL, NULL)));
}

void
ps_record_result_compare (PsWindow *window)
{
  char **earlier = g_object_get_data (G_OBJECT (window), EARLIER_KEY);
  g_auto (GStrv) runs = NULL;

  if (earlier == NULL || earlier[0] == NULL)
    return;

  /* The first run is the window's own. */
  runs = list_recordings (ps_record_result_get_recorder (window));
  g_action_group_activate_action (G_ACTION_GROUP (window), "compare-clear", NULL);
  add_all (window, "compare-add-before", earlier);
  add_all (window, "compare-add-after", runs + 1);
}
