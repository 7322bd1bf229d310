#include "config.h"

#include "ps-catalog-sources.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-catalog-downloader.h"
#include "ps-compat.h"
#include "ps-settings.h"
#include "ps-text.h"
#include "ps-window.h"
#include "ps-wrap-layout.h"

#define MAX_WARNINGS 20

struct _PsCatalogSources
{
  AdwBin parent_instance;

  GtkListBox *paths, *warnings;
  GtkWidget *warnings_group, *download_button;
  PsCatalogDownloader *downloader;
};

G_DEFINE_FINAL_TYPE (PsCatalogSources, ps_catalog_sources, ADW_TYPE_BIN)

PsCatalogOptions *
ps_catalog_sources_dup_options (void)
{
  g_auto (GStrv) remembered = g_settings_get_strv (ps_settings_get (), PS_CATALOG_PATHS_KEY);

  return ps_catalog_options_copy (&(PsCatalogOptions){
      .paths = ps_application_get_events_files (PS_APPLICATION_DEFAULT),
      .optional_paths = (const char *const *) remembered,
      .cpu = ps_application_get_cpuid (PS_APPLICATION_DEFAULT),
  });
}

static GAction *
get_reload_action (void)
{
  return g_action_map_lookup_action (G_ACTION_MAP (PS_APPLICATION_DEFAULT),
                                     PS_RELOAD_CATALOGS_ACTION);
}

void
ps_catalog_sources_watch (GCallback func, gpointer object)
{
  g_signal_connect_object (ps_settings_get (), "changed::" PS_CATALOG_PATHS_KEY, func, object,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (get_reload_action (), "activate", func, object, G_CONNECT_SWAPPED);
}

static void
on_downloads_changed (PsCatalogSources *self)
{
  g_action_activate (get_reload_action (), NULL);
}

static void
toggle_download (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_catalog_downloader_toggle (PS_CATALOG_SOURCES (widget)->downloader);
}

static void
remove_download (GtkWidget *widget, const char *action, GVariant *parameter)
{
  /* The button that asked for this is about to go. */
  gtk_widget_grab_focus (PS_CATALOG_SOURCES (widget)->download_button);
  ps_catalog_downloader_remove (PS_CATALOG_SOURCES (widget)->downloader);
}

static void
remember (const char *path, gboolean keep)
{
  g_auto (GStrv) old = g_settings_get_strv (ps_settings_get (), PS_CATALOG_PATHS_KEY);
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();

  for (char **other = old; *other != NULL; other++)
    if (!g_str_equal (*other, path))
      g_ptr_array_add (paths, *other);
  if (keep)
    g_ptr_array_add (paths, (gpointer) path);

  g_ptr_array_add (paths, NULL);
  g_settings_set_strv (ps_settings_get (), PS_CATALOG_PATHS_KEY,
                       (const char *const *) paths->pdata);
}

static void
on_chosen (GtkWidget *parent, GFile *file, gpointer data)
{
  const char *path = g_file_peek_path (file);

  if (path != NULL && g_utf8_validate (path, -1, NULL))
    remember (path, TRUE);
  else
    ps_toast (parent, _ ("A catalog must be on this computer, under a name that is valid UTF-8"));
}

static void
add_file (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_choose_file (widget, PS_CHOOSE_OPEN, _ ("Add Catalog File"), NULL, NULL, NULL, on_chosen, NULL,
                  NULL);
}

static void
add_folder (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_choose_file (widget, PS_CHOOSE_FOLDER, _ ("Add Catalog Folder"), NULL, NULL, NULL, on_chosen,
                  NULL, NULL);
}

static void
remove_path (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *path = g_variant_dup_string (parameter, NULL);

  remember (path, FALSE);
}

static void
remove_rows (GtkListBox *list)
{
  GtkListBoxRow *row;

  while ((row = gtk_list_box_get_row_at_index (list, 0)) != NULL)
    gtk_list_box_remove (list, GTK_WIDGET (row));
}

static AdwActionRow *
add_row (GtkListBox *list, const char *text)
{
  g_autofree char *safe = ps_text_sanitize (text, -1);
  g_autofree char *markup = g_markup_escape_text (safe, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", markup, NULL);

  gtk_list_box_append (list, row);
  return ADW_ACTION_ROW (row);
}

static void
show_paths (PsCatalogSources *self)
{
  g_auto (GStrv) paths = g_settings_get_strv (ps_settings_get (), PS_CATALOG_PATHS_KEY);

  remove_rows (self->paths);
  gtk_widget_set_visible (GTK_WIDGET (self->paths), paths[0] != NULL);

  for (char **path = paths; *path != NULL; path++)
    {
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic",
                                        "tooltip-text", _ ("Remove From List"), "has-frame", FALSE,
                                        "valign", GTK_ALIGN_CENTER, NULL);

      gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      _ ("Remove From List"), -1);
      gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", *path);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "sources.remove");
      adw_action_row_add_suffix (add_row (self->paths, *path), button);
    }
}

static void
show_catalog (PsCatalogSources *self, PsEventCatalog *model)
{
  const PsCatalog *catalog = ps_event_catalog_get_catalog (model);
  guint n = catalog != NULL ? MIN (catalog->warnings->len, MAX_WARNINGS) : 0;

  if (catalog != NULL)
    ps_catalog_downloader_set_catalog (self->downloader, catalog);

  remove_rows (self->warnings);
  gtk_widget_set_visible (self->warnings_group, n > 0);

  for (guint i = 0; i < n; i++)
    adw_action_row_add_prefix (add_row (self->warnings, catalog->warnings->pdata[i]),
                               gtk_image_new_from_icon_name ("dialog-warning-symbolic"));
}

static void
ps_catalog_sources_class_init (PsCatalogSourcesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (PS_TYPE_CATALOG_DOWNLOADER);
  g_type_ensure (PS_TYPE_WRAP_BOX);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/events/ps-catalog-sources.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCatalogSources, paths);
  gtk_widget_class_bind_template_child (widget_class, PsCatalogSources, warnings);
  gtk_widget_class_bind_template_child (widget_class, PsCatalogSources, warnings_group);
  gtk_widget_class_bind_template_child (widget_class, PsCatalogSources, download_button);
  gtk_widget_class_bind_template_child (widget_class, PsCatalogSources, downloader);
  gtk_widget_class_bind_template_callback (widget_class, on_downloads_changed);

  gtk_widget_class_install_action (widget_class, "sources.add-file", NULL, add_file);
  gtk_widget_class_install_action (widget_class, "sources.add-folder", NULL, add_folder);
  gtk_widget_class_install_action (widget_class, "sources.remove", "s", remove_path);
  gtk_widget_class_install_action (widget_class, "sources.download", NULL, toggle_download);
  gtk_widget_class_install_action (widget_class, "sources.remove-download", NULL, remove_download);
}

static void
ps_catalog_sources_init (PsCatalogSources *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  g_signal_connect_object (ps_settings_get (), "changed::" PS_CATALOG_PATHS_KEY,
                           G_CALLBACK (show_paths), self, G_CONNECT_SWAPPED);
  show_paths (self);
}

void
ps_catalog_sources_present (GtkWidget *parent, PsEventCatalog *model)
{
  PsCatalogSources *self = g_object_new (PS_TYPE_CATALOG_SOURCES, NULL);

  g_signal_connect_object (model, "loaded", G_CALLBACK (show_catalog), self, G_CONNECT_SWAPPED);
  show_catalog (self, model);
  ps_dialog_present (parent, GTK_WIDGET (self), _ ("Event Catalogs"), 600, 480, TRUE);
  gtk_widget_grab_focus (self->download_button);
}
