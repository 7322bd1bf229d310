#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-export-dialog.h"
#include "ps-file-job.h"
#include "ps-pack.h"

static gboolean
write_pack (FILE *out, gpointer profile, const PsProgress *progress, GError **error)
{
  return ps_pack_write (out, profile, 0, progress, error);
}

static void
release_profile (gpointer profile)
{
  ps_release_later (profile, (GDestroyNotify) ps_profile_unref);
}

static void
save_pack (GtkWidget *window, GFile *file, gpointer data)
{
  PsProfile *profile = ps_session_get_profile (ps_window_get_session (PS_WINDOW (window)));
  g_autofree char *name = ps_file_dup_shown_name (file);
  /* Translators: %s is the name of a file */
  g_autofree char *done = g_strdup_printf (_ ("Saved “%s”"), name);

  ps_file_job_start (PS_WINDOW (window), file, done, _ ("Could Not Save"), write_pack,
                     ps_profile_ref (profile), release_profile);
}

static void
choose_pack (GtkWidget *window, gpointer data)
{
  if (ps_session_get_profile (ps_window_get_session (PS_WINDOW (window))) != NULL)
    ps_file_job_choose (PS_WINDOW (window), _ ("Save As"), PS_PACK_SUFFIX, save_pack, NULL, NULL);
}

static void
activate_save_as (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  g_autofree char *body = g_strjoin (
      "\n\n",
      _ ("A pack is one compact file that opens on any computer, with no binaries. It has the "
         "whole "
         "recording, whatever the filters keep."),
      _ ("Copies of the stack, registers and the program’s arguments are left out."), NULL);

  ps_confirm (window, _ ("Save as a Pack"), body, _ ("_Save As…"), FALSE, choose_pack, NULL, NULL);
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
}

const PsFeature ps_feature_share = { startup, window_added };
