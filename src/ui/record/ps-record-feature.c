#include "config.h"

#include <glib/gi18n.h>

#include "ps-feature.h"
#include "ps-record-dialog.h"
#include "ps-record-result.h"

static void
show_options (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_record_dialog_present (window, FALSE);
}

static void
show_output (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_record_dialog_present (window, TRUE);
}

static void
compare (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_record_result_compare (window);
}

static void
startup (PsApplication *application)
{
  ps_application_add_shortcut (application, _ ("General"), _ ("Record a program"),
                               "<Control><Shift>r", "win.record");
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "record", show_options },
    { "record-output", show_output },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (window), entries, G_N_ELEMENTS (entries), window);
  ps_window_add_profile_actions (window, &(GActionEntry){ "record-compare", compare }, 1, window);
  g_menu_append (ps_window_get_menu (window, PS_MENU_OPEN), _ ("Re_cord…"), "win.record");
  ps_window_add_welcome_button (window, _ ("_Record…"), "win.record");
}

const PsFeature ps_feature_record = { startup, window_added };
