#include "config.h"

#include "ps-editor.h"

#include <gio/gdesktopappinfo.h>
#include <gio/gunixfdlist.h>
#include <glib/gi18n.h>

#include "ps-finder.h"
#include "ps-host-path.h"
#include "ps-text.h"
#include "ps-toast.h"

static void
tell_failure (GtkWidget *widget, const GError *error)
{
  g_autofree char *reason = ps_text_sanitize (error->message, -1);
  g_autofree char *text = g_strdup_printf (_ ("The editor could not be started: %s"), reason);

  ps_toast (widget, text);
}

static void
on_portal_answer (GObject *bus, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) widget = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) answer = g_dbus_connection_call_with_unix_fd_list_finish (
      G_DBUS_CONNECTION (bus), NULL, result, &error);

  if (answer == NULL && gtk_widget_get_root (widget) != NULL)
    tell_failure (widget, error);
}

/* A sandbox sees none of the host's programs. With "ask", the user chooses one each time. */
static gboolean
open_through_portal (GtkWidget *widget, const char *path, GError **error)
{
  g_autoptr (GDBusConnection) bus = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, error);
  int fd = bus != NULL ? ps_finder_open_host_file (path, error) : -1;
  g_autoptr (GUnixFDList) fds = NULL;

  if (fd < 0)
    return FALSE;

  fds = g_unix_fd_list_new_from_array (&fd, 1);
  g_dbus_connection_call_with_unix_fd_list (
      bus, "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop",
      "org.freedesktop.portal.OpenURI", "OpenFile",
      g_variant_new_parsed ("('', handle 0, {'ask': <true>})"), NULL, G_DBUS_CALL_FLAGS_NONE, -1,
      fds, NULL, on_portal_answer, g_object_ref (widget));
  return TRUE;
}

/* A desktop entry has no way to pass a line. NULL for an editor whose own way is not known. */
static GStrv
make_command (const char *program, const char *path, guint line)
{
  static const char *const with_plus[] = {
    "gedit", "geany", "gvim", "emacs", "pluma", "xed", NULL
  };
  static const char *const with_line[] = { "kate", "kwrite", NULL };
  static const char *const with_goto[] = { "code", "codium", NULL };
  g_autofree char *name = g_path_get_basename (program);
  g_autofree char *word = NULL;
  const char *words[] = { program, NULL, path, NULL };

  if (g_strv_contains (with_plus, name))
    words[1] = word = g_strdup_printf ("+%u", line);
  else if (g_strv_contains (with_line, name))
    words[1] = word = g_strdup_printf ("--line=%u", line);
  else if (g_strv_contains (with_goto, name))
    {
      words[1] = "--goto";
      words[2] = word = g_strdup_printf ("%s:%u", path, line);
    }

  return word != NULL ? g_strdupv ((GStrv) words) : NULL;
}

static gboolean
launch (GtkWidget *widget, GAppInfo *editor, const char *path, guint line, GError **error)
{
  const char *program = g_app_info_get_executable (editor);
  gboolean in_terminal = G_IS_DESKTOP_APP_INFO (editor) &&
                         g_desktop_app_info_get_boolean (G_DESKTOP_APP_INFO (editor), "Terminal");
  g_auto (GStrv) command =
      program != NULL && !in_terminal ? make_command (program, path, line) : NULL;
  g_autoptr (GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context (gtk_widget_get_display (widget));
  g_autoptr (GFile) file = g_file_new_for_path (path);

  if (command != NULL)
    return g_spawn_async (NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
  return g_app_info_launch (editor, &(GList){ file }, G_APP_LAUNCH_CONTEXT (context), error);
}

void
ps_editor_open (GtkWidget *widget, const char *path, guint line)
{
  g_autoptr (GAppInfo) editor = NULL;
  g_autoptr (GError) error = NULL;

  if (ps_host_get_root () != NULL)
    open_through_portal (widget, path, &error);
  else if ((editor = g_app_info_get_default_for_type ("text/plain", FALSE)) != NULL)
    launch (widget, editor, path, line, &error);
  else
    ps_toast (widget, _ ("No text editor is installed"));

  if (error != NULL)
    tell_failure (widget, error);
}
