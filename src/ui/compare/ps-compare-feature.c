#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-compare-page.h"

/* The answer that a file chooser is waiting for. */
typedef struct
{
  gboolean with_open;
  gboolean replaces; /* the first file starts a new comparison */
} Choice;

static PsComparison *
get_comparison (gpointer window)
{
  return ps_compare_page_get_comparison (PS_COMPARE_PAGE (ps_window_get_page (window, "compare")));
}

static void
add_file (GtkWidget *window, GFile *file, gpointer data)
{
  PsComparison *comparison = get_comparison (window);
  const char *path = g_file_peek_path (file);
  Choice *choice = data;

  if (path == NULL)
    {
      ps_alert (window, _ ("Cannot Read the Recording"), _ ("Only local files can be compared."));
      return;
    }

  if (choice->replaces)
    ps_comparison_clear (comparison, FALSE);
  choice->replaces = FALSE;
  ps_comparison_add (comparison, path, choice->with_open);
  ps_window_show_page (PS_WINDOW (window), "compare");
}

static gboolean
is_open_side (gpointer window, gboolean after)
{
  return after != ps_comparison_get_choices (get_comparison (window))->reverse;
}

static void
choose_files (PsWindow *window, const char *title, Choice choice)
{
  ps_window_choose_recording (window, PS_CHOOSE_SEVERAL, title, add_file,
                              g_memdup2 (&choice, sizeof choice), g_free);
}

static void
activate_compare_with (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  choose_files (window, _ ("Compare With"), (Choice){ .replaces = TRUE });
}

static void
activate_choose (GSimpleAction *action, GVariant *side, gpointer window)
{
  gboolean after = g_str_equal (g_variant_get_string (side, NULL), "after");

  choose_files (window, after ? _ ("Add Recordings From After") : _ ("Add Recordings From Before"),
                (Choice){ is_open_side (window, after) });
}

static void
activate_add (GSimpleAction *action, GVariant *location, gpointer window)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (g_variant_get_string (location, NULL));
  gboolean after = g_str_has_suffix (g_action_get_name (G_ACTION (action)), "after");

  add_file (window, file, &(Choice){ is_open_side (window, after) });
}

static void
activate_remove (GSimpleAction *action, GVariant *id, gpointer window)
{
  ps_comparison_remove (get_comparison (window), g_variant_get_uint32 (id));
}

static void
activate_cancel (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_comparison_clear (get_comparison (window), TRUE);
}

static void
activate_clear (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_comparison_clear (get_comparison (window), FALSE);
  g_action_group_change_action_state (window, "compare-reverse", g_variant_new_boolean (FALSE));
}

/* Each of these actions is named for a property, which has the last word on its state. */
static void
change_choice (GSimpleAction *action, GVariant *state, gpointer window)
{
  const char *name = g_action_get_name (G_ACTION (action)) + strlen ("compare-");
  GObject *comparison = G_OBJECT (get_comparison (window));
  g_auto (GValue) value = G_VALUE_INIT;
  g_autoptr (GVariant) taken = NULL;

  g_dbus_gvariant_to_gvalue (state, &value);
  g_object_set_property (comparison, name, &value);
  g_object_get_property (comparison, name, &value);
  taken = g_dbus_gvalue_to_gvariant (&value, g_variant_get_type (state));
  g_simple_action_set_state (action, taken);
}

static void
startup (PsApplication *application)
{
  const char *group = _ ("Comparison");

  ps_application_add_shortcut (application, group, _ ("Compare with other recordings"),
                               "<Control>d", "win.compare-with");
  ps_application_add_shortcut (application, group, _ ("Next change in the call graph"), "n", NULL);
}

static void
show_own_comparison (PsWindow *window, GParamSpec *pspec, PsSession *session)
{
  const PsProfile *profile = ps_session_get_profile (session);

  if (profile != NULL && (profile->has & PS_HAS_SIDES))
    ps_window_show_page (window, "compare");
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "compare-with", activate_compare_with },
    { "compare-choose", activate_choose, "s" },
    { "compare-add-before", activate_add, "s" },
    { "compare-add-after", activate_add, "s" },
    { "compare-remove", activate_remove, "u" },
    { "compare-cancel", activate_cancel },
    { "compare-clear", activate_clear },
    { "compare-view", NULL, "s", "'functions'", change_choice },
    { "compare-basis", NULL, "s", "'cost'", change_choice },
    { "compare-costs", NULL, "s", "'self'", change_choice },
    { "compare-direction", NULL, "s", "'top-down'", change_choice },
    { "compare-widths", NULL, "s", "'both'", change_choice },
    { "compare-noise", NULL, "i", "10", change_choice },
    { "compare-reverse", NULL, NULL, "false", change_choice },
    { "compare-ignore-binaries", NULL, NULL, "false", change_choice },
  };

  ps_window_add_page (window, "compare", PS_TYPE_COMPARE_PAGE);
  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
  g_menu_append (ps_window_get_menu (window, PS_MENU_OPEN), _ ("_Compare With…"),
                 "win.compare-with");
  g_signal_connect_object (ps_window_get_session (window), "notify::has-profile",
                           G_CALLBACK (show_own_comparison), window,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

const PsFeature ps_feature_compare = { startup, window_added };
