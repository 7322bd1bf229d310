#include "config.h"

#include "ps-welcome.h"

#include "ps-application.h"
#include "ps-settings.h"
#include "ps-text.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define MAX_ROWS 5

struct _PsWelcome
{
  PsBreakpoint parent_instance;

  AdwStatusPage *status;
  GtkBox *buttons;
  GtkWidget *recent_box;
  GtkListBox *recent;
};

G_DEFINE_FINAL_TYPE (PsWelcome, ps_welcome, PS_TYPE_BREAKPOINT)

char *
ps_uri_to_display_path (const char *uri)
{
  g_autofree char *path = g_filename_from_uri (uri, NULL, NULL);
  const char *home = g_get_home_dir ();
  gsize length = strlen (home);

  if (path == NULL)
    return ps_text_sanitize (uri, -1);
  if (length > 1 && g_str_has_prefix (path, home) && path[length] == '/')
    {
      path[length - 1] = '~';
      return ps_text_sanitize (path + length - 1, -1);
    }
  return ps_text_sanitize (path, -1);
}

static void
on_forget (GtkWidget *button, const char *uri)
{
  ps_settings_remove_item ("recent-files", uri);
}

static GtkWidget *
new_row (const char *uri)
{
  g_autofree char *path = ps_uri_to_display_path (uri);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *title = g_markup_escape_text (name, -1);
  g_autofree char *subtitle = g_markup_escape_text (folder, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                 "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "valign",
                                    GTK_ALIGN_CENTER, "has-frame", FALSE, "tooltip-text",
                                    _ ("Remove From History"), NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", uri);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-uri");
  gtk_widget_add_css_class (button, "circular");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Remove From History"), -1);
  g_signal_connect_data (button, "clicked", G_CALLBACK (on_forget), g_strdup (uri),
                         (GClosureNotify) (GCallback) g_free, 0);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return row;
}

static void
sync_recent (PsWelcome *self)
{
  g_auto (GStrv) uris = g_settings_get_strv (ps_settings_get (), "recent-files");
  GtkListBoxRow *row;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  while ((row = gtk_list_box_get_row_at_index (self->recent, 0)) != NULL)
    gtk_list_box_remove (self->recent, GTK_WIDGET (row));
  for (guint i = 0; i < MAX_ROWS && uris[i] != NULL; i++)
    gtk_list_box_append (self->recent, new_row (uris[i]));
  gtk_widget_set_visible (self->recent_box, uris[0] != NULL);
}

static void
on_narrow (PsWelcome *self)
{
  gboolean narrow = ps_breakpoint_is_narrow (PS_BREAKPOINT (self));

  gtk_orientable_set_orientation (GTK_ORIENTABLE (self->buttons),
                                  narrow ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL);
}

static void
ps_welcome_class_init (PsWelcomeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH "/app/ps-welcome.ui");
  gtk_widget_class_bind_template_child (widget_class, PsWelcome, status);
  gtk_widget_class_bind_template_child (widget_class, PsWelcome, buttons);
  gtk_widget_class_bind_template_child (widget_class, PsWelcome, recent_box);
  gtk_widget_class_bind_template_child (widget_class, PsWelcome, recent);
}

static void
ps_welcome_init (PsWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  adw_status_page_set_icon_name (self->status, APP_ID);

  g_signal_connect (self, "notify::narrow", G_CALLBACK (on_narrow), NULL);
  g_signal_connect_after (self, "map", G_CALLBACK (sync_recent), NULL);
  g_signal_connect_object (ps_settings_get (), "changed::recent-files", G_CALLBACK (sync_recent),
                           self, G_CONNECT_SWAPPED);
}

void
ps_welcome_add_button (PsWelcome *self, const char *label, const char *detailed_action)
{
  GtkWidget *button = gtk_button_new_with_mnemonic (label);

  gtk_widget_add_css_class (button, "pill");
  gtk_actionable_set_detailed_action_name (GTK_ACTIONABLE (button), detailed_action);
  gtk_box_insert_child_after (self->buttons, button,
                              gtk_widget_get_first_child (GTK_WIDGET (self->buttons)));
}
