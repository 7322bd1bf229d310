/* app.help opens the manual, and app.help-page opens the page of help/C that has the given id. */
#include "config.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-paths.h"

#define INDEX_PAGE "index"

/* The folder of the untranslated pages. */
static char *
dup_manual_dir (void)
{
  const char *build_dir = ps_paths_get_build_dir ();

  if (build_dir != NULL)
    return g_build_filename (build_dir, "help", NULL);
  return g_build_filename (HELPDIR, "C", GETTEXT_PACKAGE, NULL);
}

static char *
dup_page_path (const char *page)
{
  g_autofree char *dir = dup_manual_dir ();
  g_autofree char *path = g_strdup_printf ("%s/%s.page", dir, page);

  if (strchr (page, '/') != NULL || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  return g_steal_pointer (&path);
}

/* A viewer looks for help: addresses only in the XDG data folders. */
static gboolean
viewer_finds_manual (void)
{
  g_autofree char *data_dir = g_path_get_dirname (HELPDIR);

  if (ps_paths_get_build_dir () != NULL)
    return FALSE;

  for (const char *const *dir = g_get_system_data_dirs (); *dir != NULL; dir++)
    {
      g_autofree char *canonical = g_canonicalize_filename (*dir, "/");

      if (g_str_equal (canonical, data_dir))
        return TRUE;
    }
  return g_str_equal (g_get_user_data_dir (), data_dir);
}

/* The viewer is started directly, not through the portal: in a Flatpak it is the runtime's, because
 * the host's cannot see /app. */
static gboolean
launch_viewer (const char *page, const char *path, GError **error)
{
  g_autoptr (GAppInfo) viewer = g_app_info_get_default_for_uri_scheme ("help");
  g_autoptr (GdkAppLaunchContext) context = NULL;
  g_autofree char *uri = NULL;

  if (viewer == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           _ ("No help viewer is installed. Install GNOME’s Help application, "
                              "whose package is usually called “yelp”."));
      return FALSE;
    }

  if (viewer_finds_manual ())
    uri = g_strdup_printf ("help:%s/%s", GETTEXT_PACKAGE, page);
  else
    uri = g_filename_to_uri (path, NULL, error);

  context = gdk_display_get_app_launch_context (gdk_display_get_default ());
  return uri != NULL && g_app_info_launch_uris (viewer, &(GList){ .data = uri },
                                                G_APP_LAUNCH_CONTEXT (context), error);
}

static void
show_help (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  GtkWidget *window = (GtkWidget *) gtk_application_get_active_window (application);
  const char *page = parameter != NULL ? g_variant_get_string (parameter, NULL) : INDEX_PAGE;
  g_autofree char *path = dup_page_path (page);
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    {
      page = INDEX_PAGE;
      path = dup_page_path (page);
    }

  if (path == NULL)
    ps_alert (window, _ ("Cannot Show Help"), _ ("Perfscope’s manual is not installed."));
  else if (!launch_viewer (page, path, &error))
    ps_alert (window, _ ("Cannot Show Help"), error->message);
}

static void
startup (PsApplication *application)
{
  static const GActionEntry entries[] = {
    { "help", show_help },
    { "help-page", show_help, "s" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (application), entries, G_N_ELEMENTS (entries),
                                   application);
  ps_application_add_shortcut (application, _ ("General"), _ ("Help"), "F1", "app.help");
}

static void
window_added (PsWindow *window)
{
  GMenu *menu = ps_window_get_menu (window, PS_MENU_HELP);

  /* About stays last. */
  g_menu_insert (menu, g_menu_model_get_n_items (G_MENU_MODEL (menu)) - 1, _ ("_Help"), "app.help");
}

const PsFeature ps_feature_help = { startup, window_added };
