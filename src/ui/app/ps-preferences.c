#include "config.h"

#include "ps-application.h"
#include "ps-cache.h"
#include "ps-compat.h"
#include "ps-dialogs.h"
#include "ps-settings.h"
#include "ps-window.h"

#include <glib/gi18n.h>

#define PS_TYPE_PREFERENCES (ps_preferences_get_type ())

G_DECLARE_FINAL_TYPE (PsPreferences, ps_preferences, PS, PREFERENCES, GtkBox)

/* Settings that are one path each. */
static const struct
{
  const char *key, *title, *hint;
  PsChooseMode mode;
} paths[] = {
  { "sysroot", N_ ("System Root"), N_ ("A folder with that machine’s files"), PS_CHOOSE_FOLDER },
  { "kallsyms", N_ ("Kernel Symbols"), N_ ("A copy of its /proc/kallsyms"), PS_CHOOSE_OPEN },
  { "vmlinux", N_ ("Kernel Image"), N_ ("Its vmlinux file"), PS_CHOOSE_OPEN },
};

struct _PsPreferences
{
  GtkBox parent_instance;

  GtkListBox *folders, *maps;
  AdwPreferencesGroup *machine;
  GtkWidget *use_debuginfod, *servers, *new_map, *use_cache;
  AdwActionRow *cache_size;
  GtkWidget *path_rows[G_N_ELEMENTS (paths)], *reset_buttons[G_N_ELEMENTS (paths)];
};

G_DEFINE_FINAL_TYPE (PsPreferences, ps_preferences, GTK_TYPE_BOX)

static GtkWidget *
add_button (GtkWidget *row, const char *icon, const char *label, GCallback func, gconstpointer data)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", label,
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
  g_signal_connect (button, "clicked", func, (gpointer) data);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), button);
  return button;
}

static void
on_remove_item (GObject *button, const char *key)
{
  g_autofree char *item = g_strdup (g_object_get_data (button, "item"));

  ps_settings_remove_item (key, item);
}

static guint
sync_list (GtkListBox *list, const char *key)
{
  g_auto (GStrv) items = g_settings_get_strv (ps_settings_get (), key);
  GtkListBoxRow *old;
  guint n;

  while (ADW_IS_ACTION_ROW (old = gtk_list_box_get_row_at_index (list, 0)))
    gtk_list_box_remove (list, GTK_WIDGET (old));

  for (n = 0; items[n] != NULL; n++)
    {
      g_autofree char *markup = g_markup_escape_text (items[n], -1);
      GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", markup, NULL);
      GtkWidget *button =
          add_button (row, "user-trash-symbolic", _ ("Remove"), G_CALLBACK (on_remove_item), key);

      g_object_set_data_full (G_OBJECT (button), "item", g_strdup (items[n]), g_free);
      gtk_list_box_insert (list, row, n);
    }
  return n;
}

static void
sync_rows (PsPreferences *self)
{
  if (sync_list (self->folders, "search-dirs") == 0)
    gtk_list_box_append (self->folders, g_object_new (ADW_TYPE_ACTION_ROW, "title",
                                                      _ ("No folders"), "sensitive", FALSE, NULL));
  sync_list (self->maps, "source-maps");

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autofree char *path = g_settings_get_string (ps_settings_get (), paths[i].key);
      g_autofree char *markup = g_markup_escape_text (*path != '\0' ? path : _ (paths[i].hint), -1);

      adw_action_row_set_subtitle (ADW_ACTION_ROW (self->path_rows[i]), markup);
      gtk_widget_set_visible (self->reset_buttons[i], *path != '\0');
    }
}

static void
on_path_chosen (GtkWidget *parent, GFile *file, gpointer key)
{
  g_autofree char *path = g_file_get_path (file);

  if (path == NULL || !g_utf8_validate (path, -1, NULL))
    ps_toast (parent, _ ("Only local paths in UTF-8 can be saved"));
  else if (g_str_equal (key, "search-dirs"))
    ps_settings_add_item (key, path, G_MAXUINT);
  else
    g_settings_set_string (ps_settings_get (), key, path);
}

static void
on_add_folder (PsPreferences *self)
{
  ps_choose_file (GTK_WIDGET (self), PS_CHOOSE_FOLDER, _ ("Add Folder"), NULL, NULL, NULL,
                  on_path_chosen, "search-dirs", NULL);
}

static void
on_choose_path (GtkWidget *button, gpointer data)
{
  guint i = GPOINTER_TO_UINT (data);

  ps_choose_file (button, paths[i].mode, _ (paths[i].title), NULL, NULL, NULL, on_path_chosen,
                  (gpointer) paths[i].key, NULL);
}

static void
on_reset_path (GtkWidget *button, const char *key)
{
  g_settings_reset (ps_settings_get (), key);
}

static void
on_apply_servers (PsPreferences *self)
{
  g_autofree char *urls = g_strdup (gtk_editable_get_text (GTK_EDITABLE (self->servers)));

  g_settings_set_string (ps_settings_get (), "debuginfod-urls", g_strstrip (urls));
}

static void
on_apply_map (PsPreferences *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->new_map));
  const char *equals = strchr (text, '=');

  if (equals == NULL || equals == text || equals[1] == '\0')
    {
      ps_toast (GTK_WIDGET (self), _ ("A mapping is two folders with “=” between them"));
      return;
    }

  ps_settings_add_item ("source-maps", text, G_MAXUINT);
  gtk_editable_set_text (GTK_EDITABLE (self->new_map), "");
}

static void
sync_cache_size (PsPreferences *self)
{
  guint64 size = ps_cache_get_size ();
  g_autofree char *text = size > 0 ? g_format_size (size) : g_strdup (_ ("None"));

  adw_action_row_set_subtitle (self->cache_size, text);
}

static void
on_clear_cache (PsPreferences *self)
{
  g_autoptr (GError) error = NULL;

  if (!ps_cache_clear (&error))
    ps_alert (GTK_WIDGET (self), _ ("Cannot Clear Cache"), error->message);
  sync_cache_size (self);
}

static void
ps_preferences_class_init (PsPreferencesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/app/ps-preferences.ui");
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, folders);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, maps);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, machine);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, use_debuginfod);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, servers);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, new_map);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, use_cache);
  gtk_widget_class_bind_template_child (widget_class, PsPreferences, cache_size);
  gtk_widget_class_bind_template_callback (widget_class, on_clear_cache);
  gtk_widget_class_bind_template_callback (widget_class, on_add_folder);
  gtk_widget_class_bind_template_callback (widget_class, on_apply_servers);
  gtk_widget_class_bind_template_callback (widget_class, on_apply_map);
}

static void
ps_preferences_init (PsPreferences *self)
{
  GSettings *settings = ps_settings_get ();

  gtk_widget_init_template (GTK_WIDGET (self));

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ (paths[i].title), NULL);

      self->path_rows[i] = row;
      self->reset_buttons[i] = add_button (row, "edit-clear-symbolic", _ ("Clear"),
                                           G_CALLBACK (on_reset_path), paths[i].key);
      adw_action_row_set_activatable_widget (
          ADW_ACTION_ROW (row), add_button (row, "document-open-symbolic", _ ("Choose…"),
                                            G_CALLBACK (on_choose_path), GUINT_TO_POINTER (i)));
      adw_preferences_group_add (self->machine, row);
    }

  g_settings_bind (settings, "use-debuginfod", self->use_debuginfod, "active",
                   G_SETTINGS_BIND_DEFAULT);
  g_settings_bind (settings, "debuginfod-urls", self->servers, "text", G_SETTINGS_BIND_GET);
  g_settings_bind (settings, "use-cache", self->use_cache, "active", G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_object (settings, "changed", G_CALLBACK (sync_rows), self, G_CONNECT_SWAPPED);
  sync_rows (self);
  sync_cache_size (self);
}

void
ps_show_preferences (GtkWindow *parent)
{
  static GtkWidget *shown;

  if (shown != NULL && gtk_widget_get_mapped (shown))
    return;

  g_set_weak_pointer (&shown, g_object_new (PS_TYPE_PREFERENCES, NULL));
  ps_dialog_present (GTK_WIDGET (parent), shown, _ ("Preferences"), 640, 580, TRUE);
}
