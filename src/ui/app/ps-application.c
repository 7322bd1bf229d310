#include "config.h"

#include "ps-application.h"

#include "ps-compat.h"
#include "ps-dialogs.h"
#include "ps-feature.h"
#include "ps-features.h"
#include "ps-window-private.h"

#include <glib/gi18n.h>

#define DECLARE_FEATURE(name) extern const PsFeature ps_feature_##name;
#define LIST_FEATURE(name) &ps_feature_##name,
PS_FEATURES (DECLARE_FEATURE)

static const PsFeature *const features[] = { PS_FEATURES (LIST_FEATURE) NULL };

/* The options and files of one invocation, which travel to the instance that has the windows. */
typedef struct
{
  PsSymbolOptions symbols;
  char **events_files;
  char *cpuid;
  char **files;
} Invocation;

struct _PsApplication
{
  AdwApplication parent_instance;

  Invocation local;
  gboolean version;

  char **events_files;
  char *cpuid;
  GArray *shortcuts;
};

G_DEFINE_FINAL_TYPE (PsApplication, ps_application, ADW_TYPE_APPLICATION)

enum
{
  PROP_EVENTS_FILES = 1,
  PROP_CPUID,
};

static void
invocation_clear (Invocation *self)
{
  ps_symbol_options_clear (&self->symbols);
  g_strfreev (self->events_files);
  g_free (self->cpuid);
  g_strfreev (self->files);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Invocation, invocation_clear)

static const struct
{
  const char *key;
  gsize offset;
  gboolean is_list, is_path;
} fields[] = {
  { "sysroot", offsetof (Invocation, symbols.sysroot), FALSE, TRUE },
  { "search-dirs", offsetof (Invocation, symbols.search_dirs), TRUE, TRUE },
  { "kallsyms", offsetof (Invocation, symbols.kallsyms), FALSE, TRUE },
  { "vmlinux", offsetof (Invocation, symbols.vmlinux), FALSE, TRUE },
  { "debuginfod", offsetof (Invocation, symbols.debuginfod_urls), FALSE, FALSE },
  { "source-maps", offsetof (Invocation, symbols.source_maps), TRUE, FALSE },
  { "events-files", offsetof (Invocation, events_files), TRUE, TRUE },
  { "cpuid", offsetof (Invocation, cpuid), FALSE, FALSE },
  { "files", offsetof (Invocation, files), TRUE, FALSE },
};

static void
make_absolute (char **path)
{
  g_autofree char *given = *path;

  *path = g_canonicalize_filename (given, NULL);
}

static void
invocation_to_dict (Invocation *self, GVariantDict *dict)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      gpointer *field = G_STRUCT_MEMBER_P (self, fields[i].offset);

      if (*field == NULL)
        continue;

      if (fields[i].is_path && fields[i].is_list)
        for (char **path = *field; *path != NULL; path++)
          make_absolute (path);
      else if (fields[i].is_path)
        make_absolute ((char **) field);
      g_variant_dict_insert (dict, fields[i].key, fields[i].is_list ? "^aay" : "^ay", *field);
    }
}

static void
invocation_from_dict (Invocation *self, GVariantDict *dict)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    g_variant_dict_lookup (dict, fields[i].key, fields[i].is_list ? "^aay" : "^ay",
                           G_STRUCT_MEMBER_P (self, fields[i].offset));
}

static int
ps_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  PsApplication *self = PS_APPLICATION (application);
  Invocation *local = &self->local;

  if (self->version)
    {
      g_print ("perfscope %s\n", PACKAGE_VERSION);
      return 0;
    }

  /* Only this process can read its standard input, or what a shell's <(…) has given it. */
  for (char **name = local->files; name != NULL && *name != NULL; name++)
    if (g_str_equal (*name, "-") || g_str_equal (*name, "/dev/stdin") ||
        g_str_has_prefix (*name, "/dev/fd/") || g_str_has_prefix (*name, "/proc/self/"))
      g_application_set_flags (application,
                               g_application_get_flags (application) | G_APPLICATION_NON_UNIQUE);

  invocation_to_dict (local, options);
  return -1;
}

static PsWindow *
new_window (PsApplication *self)
{
  PsWindow *window = g_object_new (PS_TYPE_WINDOW, "application", self, NULL);

  for (guint i = 0; features[i] != NULL; i++)
    if (features[i]->window_added != NULL)
      features[i]->window_added (window);
  return window;
}

static gboolean
is_vacant (PsWindow *window)
{
  PsSessionState state = ps_session_get_state (ps_window_get_session (window));

  return state == PS_SESSION_EMPTY || state == PS_SESSION_FAILED;
}

static GtkWindow *
open_path (PsApplication *self, const char *path, GtkWindow *near, const PsSymbolOptions *symbols)
{
  PsWindow *window = NULL;

  for (GList *l = gtk_application_get_windows (GTK_APPLICATION (self)); l != NULL; l = l->next)
    if (PS_IS_WINDOW (l->data) &&
        g_strcmp0 (ps_session_get_path (ps_window_get_session (l->data)), path) == 0)
      window = l->data;

  if (window == NULL)
    window =
        PS_IS_WINDOW (near) && is_vacant (PS_WINDOW (near)) ? PS_WINDOW (near) : new_window (self);
  if (symbols != NULL)
    ps_window_set_symbol_overrides (window, symbols);
  ps_window_load (window, path);
  gtk_window_present (GTK_WINDOW (window));
  return GTK_WINDOW (window);
}

static GtkWindow *
open_file (PsApplication *self, GFile *file, GtkWindow *near, const PsSymbolOptions *symbols)
{
  g_autofree char *path = g_file_get_path (file);

  /* With no path, loading fails with a message that names the URI. */
  if (path == NULL)
    path = g_file_get_uri (file);
  return open_path (self, path, near, symbols);
}

static int
ps_application_command_line (GApplication *application, GApplicationCommandLine *command_line)
{
  PsApplication *self = PS_APPLICATION (application);
  g_auto (Invocation) invocation = { 0 };

  invocation_from_dict (&invocation, g_application_command_line_get_options_dict (command_line));

  if (invocation.cpuid != NULL)
    {
      g_free (self->cpuid);
      self->cpuid = g_steal_pointer (&invocation.cpuid);
      g_object_notify (G_OBJECT (self), "cpuid");
    }
  if (invocation.events_files != NULL)
    {
      g_strfreev (self->events_files);
      self->events_files = g_steal_pointer (&invocation.events_files);
      g_object_notify (G_OBJECT (self), "events-files");
    }

  if (invocation.files == NULL)
    {
      PsWindow *window = new_window (self);

      ps_window_set_symbol_overrides (window, &invocation.symbols);
      gtk_window_present (GTK_WINDOW (window));
      return 0;
    }

  for (char **name = invocation.files; *name != NULL; name++)
    {
      g_autoptr (GFile) file = g_application_command_line_create_file_for_arg (command_line, *name);

      if (g_str_equal (*name, "-"))
        open_path (self, *name, NULL, &invocation.symbols);
      else
        open_file (self, file, NULL, &invocation.symbols);
    }
  return 0;
}

static void
ps_application_open_files (GApplication *application, GFile **files, int n_files, const char *hint)
{
  GtkWindow *near = gtk_application_get_active_window (GTK_APPLICATION (application));

  for (int i = 0; i < n_files; i++)
    ps_application_open (PS_APPLICATION (application), files[i], near);
}

static void
ps_application_activate (GApplication *application)
{
  GtkWindow *window = gtk_application_get_active_window (GTK_APPLICATION (application));

  gtk_window_present (window != NULL ? window
                                     : GTK_WINDOW (new_window (PS_APPLICATION (application))));
}

static void
load_style_sheets (void)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (folders, g_strdup (PS_RESOURCE_PATH "/"));
  for (guint i = 0; i < folders->len; i++)
    {
      g_auto (GStrv) names = g_resources_enumerate_children (folders->pdata[i], 0, NULL);

      for (char **name = names; name != NULL && *name != NULL; name++)
        {
          g_autofree char *path = g_strconcat (folders->pdata[i], *name, NULL);

          if (g_str_has_suffix (path, "/"))
            g_ptr_array_add (folders, g_steal_pointer (&path));
          else if (g_str_has_suffix (path, ".css"))
            {
              g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

              gtk_css_provider_load_from_resource (provider, path);
              gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                                          GTK_STYLE_PROVIDER (provider),
                                                          GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
            }
        }
    }
}

static void
activate_new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_window_present (GTK_WINDOW (new_window (self)));
}

static void
activate_preferences (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ps_show_preferences (gtk_application_get_active_window (self));
}

static void
activate_shortcuts (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ps_show_shortcuts (gtk_application_get_active_window (self), PS_APPLICATION (self)->shortcuts);
}

static void
activate_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ps_show_about (gtk_application_get_active_window (self));
}

/* Windows are closed one by one, so that they save their state and stop what they started. */
static void
activate_quit (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autolist (GtkWindow) windows = g_list_copy_deep (gtk_application_get_windows (self),
                                                     (GCopyFunc) (GCallback) g_object_ref, NULL);

  for (GList *l = windows; l != NULL; l = l->next)
    ps_close_window (l->data);
}

static void
ps_application_startup (GApplication *application)
{
  static const GActionEntry entries[] = {
    { "new-window", activate_new_window },
    { "preferences", activate_preferences },
    { "shortcuts", activate_shortcuts },
    { "about", activate_about },
    { "quit", activate_quit },
  };
  PsApplication *self = PS_APPLICATION (application);
  const char *general = _ ("General");

  G_APPLICATION_CLASS (ps_application_parent_class)->startup (application);

  g_set_application_name (_ ("Perfscope"));
  gtk_window_set_default_icon_name (APP_ID);
  load_style_sheets ();
  ps_name_menu_items ();
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);

  ps_application_add_shortcut (self, general, _ ("Open a recording"), "<Control>o", "win.open");
  ps_application_add_shortcut (self, general, _ ("Reload"), "<Control>r F5", "win.reload");
  ps_application_add_shortcut (self, general, _ ("New window"), "<Control>n", "app.new-window");
  ps_application_add_shortcut (self, general, _ ("Close the window"), "<Control>w", "window.close");
  ps_application_add_shortcut (self, general, _ ("Main menu"), "F10", NULL);
  ps_application_add_shortcut (self, general, _ ("Preferences"), "<Control>comma",
                               "app.preferences");
  ps_application_add_shortcut (self, general, _ ("Keyboard shortcuts"), "<Control>question",
                               "app.shortcuts");
  ps_application_add_shortcut (self, general, _ ("Quit"), "<Control>q", "app.quit");
  ps_window_add_shortcuts (self);

  for (guint i = 0; features[i] != NULL; i++)
    if (features[i]->startup != NULL)
      features[i]->startup (self);
}

static void
ps_application_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_EVENTS_FILES)
    g_value_set_boxed (value, PS_APPLICATION (object)->events_files);
  else
    g_value_set_string (value, PS_APPLICATION (object)->cpuid);
}

static void
ps_application_finalize (GObject *object)
{
  PsApplication *self = PS_APPLICATION (object);

  invocation_clear (&self->local);
  g_strfreev (self->events_files);
  g_free (self->cpuid);
  g_array_unref (self->shortcuts);

  G_OBJECT_CLASS (ps_application_parent_class)->finalize (object);
}

static void
ps_application_class_init (PsApplicationClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = ps_application_get_property;
  object_class->finalize = ps_application_finalize;
  application_class->handle_local_options = ps_application_handle_local_options;
  application_class->startup = ps_application_startup;
  application_class->command_line = ps_application_command_line;
  application_class->open = ps_application_open_files;
  application_class->activate = ps_application_activate;

  g_object_class_install_property (
      object_class, PROP_EVENTS_FILES,
      g_param_spec_boxed ("events-files", NULL, NULL, G_TYPE_STRV, flags));
  g_object_class_install_property (object_class, PROP_CPUID,
                                   g_param_spec_string ("cpuid", NULL, NULL, NULL, flags));
}

static void
shortcut_clear (gpointer data)
{
  PsShortcut *shortcut = data;

  g_free (shortcut->group);
  g_free (shortcut->title);
  g_free (shortcut->accels);
}

static void
ps_application_init (PsApplication *self)
{
  const GOptionEntry entries[] = {
    { "events-file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->local.events_files,
      _ ("An event catalog file or folder (repeatable)"), _ ("PATH") },
    { "cpuid", 0, 0, G_OPTION_ARG_STRING, &self->local.cpuid,
      _ ("The CPU to read event catalogs for"), _ ("ID") },
    { "version", 0, 0, G_OPTION_ARG_NONE, &self->version, _ ("Print the version and exit") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->local.files, NULL,
      _ ("[FILE…]") },
    { NULL },
  };
  GApplication *application = G_APPLICATION (self);

  self->shortcuts = g_array_new (FALSE, FALSE, sizeof (PsShortcut));
  g_array_set_clear_func (self->shortcuts, shortcut_clear);

  g_application_add_main_option_entries (application, entries);
  g_application_add_option_group (application, ps_symbol_options_group_new (&self->local.symbols));
  g_application_set_option_context_summary (application,
                                            _ ("See where the cost of a perf recording went"));
}

PsApplication *
ps_application_new (void)
{
  return g_object_new (PS_TYPE_APPLICATION, "application-id", APP_ID, "flags",
                       G_APPLICATION_HANDLES_OPEN | G_APPLICATION_HANDLES_COMMAND_LINE, NULL);
}

GtkWindow *
ps_application_open (PsApplication *self, GFile *file, GtkWindow *near)
{
  return open_file (self, file, near, NULL);
}

const char *const *
ps_application_get_events_files (PsApplication *self)
{
  return (const char *const *) self->events_files;
}

const char *
ps_application_get_cpuid (PsApplication *self)
{
  return self->cpuid;
}

void
ps_application_add_shortcut (PsApplication *self,
                             const char *group,
                             const char *title,
                             const char *accels,
                             const char *detailed_action)
{
  PsShortcut shortcut = { g_strdup (group), g_strdup (title), g_strdup (accels) };
  g_auto (GStrv) list = g_strsplit (accels, " ", -1);

  g_array_append_val (self->shortcuts, shortcut);
  if (detailed_action != NULL)
    gtk_application_set_accels_for_action (GTK_APPLICATION (self), detailed_action,
                                           (const char *const *) list);
}
