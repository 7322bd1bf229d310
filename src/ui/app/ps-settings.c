#include "config.h"

#include "ps-settings.h"

#include "ps-paths.h"

static char *
find_schema_folder (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *bin = g_path_get_dirname (program != NULL ? program : "/usr/bin/perfscope");

  if (ps_paths_get_build_dir () != NULL)
    return g_build_filename (ps_paths_get_build_dir (), "src", "ui", NULL);
  return g_build_filename (bin, "..", "share", "glib-2.0", "schemas", NULL);
}

GSettings *
ps_settings_get (void)
{
  static GSettings *settings;

  if (settings == NULL)
    {
      g_autofree char *folder = find_schema_folder ();
      GSettingsSchemaSource *source = g_settings_schema_source_new_from_directory (
          folder, g_settings_schema_source_get_default (), FALSE, NULL);
      g_autoptr (GSettingsSchema) schema =
          source != NULL ? g_settings_schema_source_lookup (source, APP_ID, TRUE) : NULL;

      settings =
          schema != NULL ? g_settings_new_full (schema, NULL, NULL) : g_settings_new (APP_ID);
      g_clear_pointer (&source, g_settings_schema_source_unref);
    }
  return settings;
}

static void
rewrite_list (const char *key, const char *first, const char *dropped, guint limit)
{
  g_auto (GStrv) old = g_settings_get_strv (ps_settings_get (), key);
  g_autoptr (GPtrArray) items = g_ptr_array_new ();

  if (first != NULL)
    g_ptr_array_add (items, (gpointer) first);
  for (guint i = 0; old[i] != NULL && items->len < limit; i++)
    if (!g_str_equal (old[i], dropped))
      g_ptr_array_add (items, old[i]);

  g_ptr_array_add (items, NULL);
  g_settings_set_strv (ps_settings_get (), key, (const char *const *) items->pdata);
}

void
ps_settings_add_item (const char *key, const char *item, guint limit)
{
  rewrite_list (key, item, item, limit);
}

void
ps_settings_remove_item (const char *key, const char *item)
{
  rewrite_list (key, NULL, item, G_MAXUINT);
}

static char *
get_text (const char *key, const char *override)
{
  g_autofree char *text = g_settings_get_string (ps_settings_get (), key);

  if (override != NULL)
    return g_strdup (override);
  return text[0] != '\0' ? g_steal_pointer (&text) : NULL;
}

static char **
get_list (const char *key, char **first)
{
  g_auto (GStrv) saved = g_settings_get_strv (ps_settings_get (), key);
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();

  if (first != NULL)
    g_strv_builder_addv (items, (const char **) first);
  g_strv_builder_addv (items, (const char **) saved);
  return g_strv_builder_end (items);
}

void
ps_settings_get_symbol_options (PsSymbolOptions *options, const PsSymbolOptions *overrides)
{
  const char *servers = overrides->debuginfod_urls;

  if (servers == NULL && !g_settings_get_boolean (ps_settings_get (), "use-debuginfod"))
    servers = "";

  *options = (PsSymbolOptions){
    .sysroot = get_text ("sysroot", overrides->sysroot),
    .search_dirs = get_list ("search-dirs", overrides->search_dirs),
    .kallsyms = get_text ("kallsyms", overrides->kallsyms),
    .vmlinux = get_text ("vmlinux", overrides->vmlinux),
    .debuginfod_urls = get_text ("debuginfod-urls", servers),
    .source_maps = get_list ("source-maps", overrides->source_maps),
    .no_cache = overrides->no_cache || !g_settings_get_boolean (ps_settings_get (), "use-cache"),
  };
}
