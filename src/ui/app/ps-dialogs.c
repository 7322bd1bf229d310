#include "config.h"

#include "ps-dialogs.h"

#include "ps-compat.h"

#include <glib/gi18n.h>

#if ADW_CHECK_VERSION(1, 5, 0)
#define show_about(parent, ...) adw_show_about_dialog (GTK_WIDGET (parent), __VA_ARGS__)
#else
#define show_about adw_show_about_window
#endif

#if ADW_CHECK_VERSION(1, 8, 0)
#define shortcut_label_new adw_shortcut_label_new
#else
#define shortcut_label_new gtk_shortcut_label_new
#endif

void
ps_show_about (GtkWindow *parent)
{
  show_about (parent, "application-name", _ ("Perfscope"), "application-icon", APP_ID, "version",
              PACKAGE_VERSION, "comments", _ ("Find out why a program is slow"), "developer-name",
              _ ("The Perfscope contributors"), "license-type", GTK_LICENSE_GPL_3_0,
              "translator-credits", _ ("translator-credits"), NULL);
}

/* Two combinations side by side are too wide for a narrow window. */
static GtkWidget *
new_keys (const char *accels)
{
  g_auto (GStrv) lines = g_regex_split_simple (" (?=<)", accels, 0, 0);
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                 6, "margin-top", 6, "margin-bottom", 6, NULL);

  for (char **line = lines; *line != NULL; line++)
    {
      GtkWidget *keys = shortcut_label_new (*line);

      gtk_widget_set_halign (keys, GTK_ALIGN_END);
      gtk_box_append (GTK_BOX (box), keys);
    }
  return box;
}

void
ps_show_shortcuts (GtkWindow *parent, GArray *shortcuts)
{
  g_autoptr (GHashTable) groups = g_hash_table_new (g_str_hash, g_str_equal);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  AdwPreferencesPage *page = g_object_new (ADW_TYPE_PREFERENCES_PAGE, "vexpand", TRUE, NULL);

  for (guint i = 0; i < shortcuts->len; i++)
    {
      const PsShortcut *shortcut = &g_array_index (shortcuts, PsShortcut, i);
      AdwPreferencesGroup *group = g_hash_table_lookup (groups, shortcut->group);
      GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", shortcut->title, NULL);
      GtkWidget *keys = new_keys (shortcut->accels);

      if (group == NULL)
        {
          group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", shortcut->group, NULL);
          g_hash_table_insert (groups, shortcut->group, group);
          adw_preferences_page_add (page, group);
        }

      gtk_widget_set_valign (keys, GTK_ALIGN_CENTER);
      adw_action_row_add_suffix (ADW_ACTION_ROW (row), keys);
      adw_preferences_group_add (group, row);
    }

  gtk_box_append (GTK_BOX (box), adw_header_bar_new ());
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (page));
  ps_dialog_present (GTK_WIDGET (parent), box, _ ("Keyboard Shortcuts"), 640, 560, TRUE);
}
