#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-export-dialog.h"
#include "ps-pack-dialog.h"
#include "ps-pack-view.h"

static void
activate_save_as (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_pack_dialog_present (window);
}

static void
activate_export (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  ps_export_dialog_present (window);
}

static void
startup (PsApplication *application)
{
  ps_application_add_shortcut (application, _ ("General"), _ ("Save as a pack"),
                               "<Control><Shift>s <Control>s", "win.save-as");
  ps_application_add_shortcut (application, _ ("General"), _ ("Export"), "<Control>e",
                               "win.export");
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "save-as", activate_save_as },
    { "export", activate_export },
  };
  GMenu *menu = ps_window_get_menu (window, PS_MENU_SHARE);

  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
  g_menu_append (menu, _ ("_Save As…"), "win.save-as");
  g_menu_append (menu, _ ("E_xport…"), "win.export");
  g_signal_connect_object (ps_window_get_session (window), "notify::has-profile",
                           G_CALLBACK (ps_pack_view_restore), window,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

const PsFeature ps_feature_share = { startup, window_added };
