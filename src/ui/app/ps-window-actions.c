#include "config.h"

#include "ps-window-private.h"

#include "ps-compat.h"
#include "ps-paths.h"
#include "ps-query-options.h"
#include "ps-settings.h"
#include "ps-shell.h"
#include "ps-welcome.h"

#include <glib/gi18n.h>

static void
open_file (GtkWidget *window, GFile *file, gpointer data)
{
  ps_application_open (PS_APPLICATION_DEFAULT, file, GTK_WINDOW (window));
}

void
ps_window_choose_recording (PsWindow *self,
                            PsChooseMode mode,
                            const char *title,
                            PsFileChosenFunc func,
                            gpointer data,
                            GDestroyNotify destroy)
{
  static const char *const other_formats[] = {
    "*.folded", "*.collapsed", "*.perf", "*.script", "*.txt", "*.pprof", "*.prof", "*.pb", "*.gz",
  };
  const char *path = ps_session_get_path (self->session);
  g_autoptr (GFile) file = g_file_new_for_path (path != NULL ? path : "perf.data");
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, _ ("Recordings"));
  gtk_file_filter_add_pattern (filter, "*.data");
  gtk_file_filter_add_pattern (filter, "*.data.*");
  gtk_file_filter_add_pattern (filter, "*.perfscope");
  for (guint i = 0; i < G_N_ELEMENTS (other_formats); i++)
    gtk_file_filter_add_pattern (filter, other_formats[i]);
  gtk_file_filter_add_mime_type (filter, "application/x-perf-data");
  ps_choose_file (GTK_WIDGET (self), mode, title, folder, NULL, filter, func, data, destroy);
}

static void
activate_open (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_window_choose_recording (data, PS_CHOOSE_OPEN, _ ("Open Recording"), open_file, NULL, NULL);
}

static void
add_file (GtkWidget *window, GFile *file, gpointer data)
{
  PsSession *session = PS_WINDOW (window)->session;

  if (g_file_peek_path (file) == NULL)
    ps_toast (window, _ ("Only local files can be added"));
  else if (ps_session_can_reload (session))
    ps_session_add (session, g_file_peek_path (file));
}

static void
activate_add_recordings (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_window_choose_recording (data, PS_CHOOSE_SEVERAL, _ ("Add Recordings"), add_file, NULL, NULL);
}

static void
activate_add_recording (GSimpleAction *action, GVariant *location, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (g_variant_get_string (location, NULL));

  add_file (data, file, NULL);
}

static void
activate_open_uri (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (parameter, NULL));

  open_file (data, file, NULL);
}

static void
activate_open_example (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *path = ps_paths_find_example ();
  g_autoptr (GFile) file = path != NULL ? g_file_new_for_path (path) : NULL;

  if (file != NULL)
    open_file (data, file, NULL);
  else
    ps_toast (data, _ ("The example recording is not installed"));
}

static void
activate_clear_recent (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_settings_reset (ps_settings_get (), "recent-files");
}

static void
activate_reload (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_session_reload (PS_WINDOW (data)->session);
}

static void
activate_cancel (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_session_cancel (PS_WINDOW (data)->session);
}

static void
activate_skip_downloads (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_session_skip_downloads (PS_WINDOW (data)->session);
}

static PsTableView *
get_table (PsWindow *self)
{
  PsPage *page = ps_window_get_visible_page (self);

  return page != NULL ? ps_page_get_table (page) : NULL;
}

static void
activate_copy_table (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  GtkWidget *focus = gtk_window_get_focus (data);
  GtkWidget *table = focus != NULL ? gtk_widget_get_ancestor (focus, PS_TYPE_TABLE_VIEW) : NULL;

  if (table == NULL)
    table = GTK_WIDGET (get_table (data));

  if (table != NULL)
    gtk_widget_activate_action (table, "table.copy", NULL);
  else
    ps_toast (data, _ ("This page has no table"));
}

static void
add_option (GPtrArray *words, const char *option, const char *value)
{
  if (value == NULL)
    return;
  g_ptr_array_add (words, g_strdup (option));
  g_ptr_array_add (words, g_strdup (value));
}

static void
add_symbol_options (GPtrArray *words, const PsSymbolOptions *options)
{
  add_option (words, "--sysroot", options->sysroot);
  for (char **folder = options->search_dirs; folder != NULL && *folder != NULL; folder++)
    add_option (words, "--search-dir", *folder);
  add_option (words, "--kallsyms", options->kallsyms);
  add_option (words, "--vmlinux", options->vmlinux);
  add_option (words, "--debuginfod", options->debuginfod_urls);
  for (char **map = options->source_maps; map != NULL && *map != NULL; map++)
    add_option (words, "--source-map", *map);
}

static void
add_catalog_options (GPtrArray *words)
{
  const char *const *given = ps_application_get_events_files (PS_APPLICATION_DEFAULT);
  g_auto (GStrv) saved = g_settings_get_strv (ps_settings_get (), "catalog-paths");

  for (guint i = 0; given != NULL && given[i] != NULL; i++)
    add_option (words, "--events-file", given[i]);
  for (guint i = 0; saved[i] != NULL; i++)
    add_option (words, "--events-file", saved[i]);
  add_option (words, "--cpuid", ps_application_get_cpuid (PS_APPLICATION_DEFAULT));
}

static void
activate_copy_command (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsWindow *self = data;
  PsPage *page = ps_window_get_visible_page (self);
  const PsSelection *selection = ps_session_get_selection (self->session);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) operands = g_ptr_array_new_with_free_func (g_free);
  g_auto (GStrv) options = NULL;
  g_autofree char *line = NULL;
  gboolean dashed = FALSE;
  guint end;

  g_ptr_array_add (words, g_strdup ("perfscope-cli"));
  if (page != NULL && PS_PAGE_GET_CLASS (page)->add_command != NULL)
    PS_PAGE_GET_CLASS (page)->add_command (page, words);
  else
    g_ptr_array_add (words, g_strdup ("report"));

  if (g_ptr_array_find_with_equal_func (words, "--", g_str_equal, &end))
    for (g_ptr_array_remove_index (words, end); end < words->len;)
      g_ptr_array_add (operands, g_ptr_array_steal_index (words, end));
  for (const char *const *path = ps_session_get_paths (self->session); *path != NULL; path++)
    g_ptr_array_add (operands, g_strdup (*path));

  /* Commands differ in the event that they take by default. */
  if (spec->event == NULL && selection->event != PS_NONE && selection->profile->n_events > 1)
    spec->event = g_strdup (selection->event_key);

  options = ps_query_options_from_spec (spec);
  for (char **option = options; *option != NULL; option++)
    g_ptr_array_add (words, g_strdup (*option));
  add_symbol_options (words, ps_session_get_symbol_options (self->session));
  add_catalog_options (words);

  for (guint i = 0; i < operands->len; i++)
    dashed |= g_str_has_prefix (operands->pdata[i], "-") && !g_str_equal (operands->pdata[i], "-");
  if (dashed)
    g_ptr_array_add (words, g_strdup ("--"));
  g_ptr_array_extend_and_steal (words, g_steal_pointer (&operands));
  g_ptr_array_add (words, NULL);

  line = ps_shell_join ((const char *const *) words->pdata);
  ps_copy_text (data, line);
}

static void
sync_recent_menu (PsWindow *self)
{
  g_auto (GStrv) uris = g_settings_get_strv (ps_settings_get (), "recent-files");
  g_autoptr (GMenu) files = g_menu_new ();
  g_autoptr (GMenu) rest = g_menu_new ();

  for (char **uri = uris; *uri != NULL; uri++)
    {
      g_autofree char *path = ps_uri_to_display_path (*uri);
      glong length = g_utf8_strlen (path, -1);
      g_autofree char *end = g_strconcat (
          length > 60 ? "…" : "", g_utf8_offset_to_pointer (path, MAX (length - 60, 0)), NULL);

      ps_menu_append_text (files, end, "win.open-uri", *uri);
    }

  g_menu_append (rest, _ ("_Example Recording"), "win.open-example");
  g_menu_append (rest, _ ("_Clear History"), "win.clear-recent");
  g_menu_remove_all (self->recent_menu);
  g_menu_append_section (self->recent_menu, NULL, G_MENU_MODEL (files));
  g_menu_append_section (self->recent_menu, NULL, G_MENU_MODEL (rest));
}

void
ps_menu_append_text (GMenu *menu, const char *text, const char *action, const char *target)
{
  g_autoptr (GString) label = g_string_new (text);
  g_autoptr (GMenuItem) item = NULL;

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, action, "s", target);
  g_menu_append_item (menu, item);
}

void
ps_window_enable_action (PsWindow *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)), enabled);
}

void
ps_window_set_action_state (PsWindow *self, const char *name, GVariant *state)
{
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)), state);
}

void
ps_window_bind_action (PsWindow *self, const char *name, gpointer source, const char *property)
{
  g_object_bind_property (source, property, g_action_map_lookup_action (G_ACTION_MAP (self), name),
                          "enabled", G_BINDING_SYNC_CREATE);
}

void
ps_window_add_profile_actions (PsWindow *self,
                               const GActionEntry *entries,
                               guint n_entries,
                               gpointer data)
{
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, n_entries, data);
  for (guint i = 0; i < n_entries; i++)
    ps_window_bind_action (self, entries[i].name, self->session, "has-profile");
}

void
ps_window_init_actions (PsWindow *self)
{
  static const GActionEntry entries[] = {
    { "open", activate_open },
    { "open-uri", activate_open_uri, "s" },
    { "add-recordings", activate_add_recordings },
    { "add-recording", activate_add_recording, "s" },
    { "open-example", activate_open_example },
    { "clear-recent", activate_clear_recent },
    { "reload", activate_reload },
    { "cancel", activate_cancel },
    { "skip-downloads", activate_skip_downloads },
  };
  static const GActionEntry profile_entries[] = {
    { "copy-table", activate_copy_table },
    { "copy-command", activate_copy_command },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  ps_window_add_profile_actions (self, profile_entries, G_N_ELEMENTS (profile_entries), self);
  ps_window_bind_action (self, "reload", self->session, "can-reload");
  ps_window_bind_action (self, "add-recordings", self->session, "can-reload");
  g_menu_append (ps_window_get_menu (self, PS_MENU_OPEN), _ ("_Add Recordings…"),
                 "win.add-recordings");
  ps_window_bind_action (self, "cancel", self->session, "loading");
  g_signal_connect_swapped (ps_settings_get (), "changed::recent-files",
                            G_CALLBACK (sync_recent_menu), self);
  sync_recent_menu (self);
}

void
ps_window_add_shortcuts (PsApplication *application)
{
  static const struct
  {
    const char *group, *title, *accels, *action;
  } shortcuts[] = {
    { N_ ("Filters"), N_ ("Filter by function, or search the source"), "<Control>f", "win.find" },
    { N_ ("Filters"), N_ ("Clear filters and transforms"), "<Control><Shift>k",
      "win.clear-filters" },
    { N_ ("Filters"), N_ ("Undo"), "<Control>z", "win.undo" },
    { N_ ("Filters"), N_ ("Redo"), "<Control><Shift>z", "win.redo" },
    { N_ ("Filters"), N_ ("Inlined functions"), "<Control>i", "win.inlines" },
    { N_ ("Filters"), N_ ("My code only"), "<Control>m", "win.my-code" },
    { N_ ("Filters"), N_ ("Copy as a command"), "<Control><Shift>c", "win.copy-command" },
    { N_ ("Selected Function"), N_ ("Show its menu"), "<Shift>F10 Menu", NULL },
    { N_ ("Selected Function"), N_ ("Focus on it"), "<Alt>f", "win.focus-function" },
    { N_ ("Selected Function"), N_ ("Merge it into its callers"), "<Alt>g", "win.merge-function" },
    { N_ ("Selected Function"), N_ ("Collapse what it calls"), "<Alt>l", "win.collapse-function" },
    { N_ ("Tables"), N_ ("Copy the row"), "<Control>c", NULL },
    { N_ ("Tables"), N_ ("Copy the table"), "<Control><Shift>t", "win.copy-table" },
    { N_ ("Tables"), N_ ("Sort by the next column"), "<Alt>s", NULL },
    { N_ ("Tables"), N_ ("Reverse the order"), "<Alt><Shift>s", NULL },
  };

  ps_window_add_page_shortcuts (application);
  for (guint i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    ps_application_add_shortcut (application, _ (shortcuts[i].group), _ (shortcuts[i].title),
                                 shortcuts[i].accels, shortcuts[i].action);
}
