#include "config.h"

#include "ps-source-page.h"

#include <glib/gi18n.h>

#include "ps-code-view.h"
#include "ps-compat.h"
#include "ps-editor.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-hot-lines.h"
#include "ps-settings.h"

#define TITLE_CHARS 48
#define HOT_LINES_WIDTH 520
#define HOT_LINES_HEIGHT 320

struct _PsSourcePage
{
  PsPage parent_instance;

  PsSourceModel *model;
  PsCodeView *source_view, *assembly_view;
  GtkWidget *function_button;
  GtkMenuButton *file_button, *lines_button;
  PsCodeView *last_focused;
};

G_DEFINE_FINAL_TYPE (PsSourcePage, ps_source_page, PS_TYPE_PAGE)

static char *
shorten (PsSourcePage *self, const char *name)
{
  return ps_format_short_name (name, TITLE_CHARS);
}

static void
ps_source_page_reset (PsPage *page)
{
  ps_source_model_clear (PS_SOURCE_PAGE (page)->model);
}

static void
ps_source_page_update (PsPage *page, PsChange changes)
{
  PsSession *session = ps_page_get_session (page);
  PsFunctionInfo *info = ps_session_get_function_info (session);
  const char *no_code = info != NULL ? ps_function_info_explain_no_code (info) : NULL;

  if (info == NULL && ps_page_check_samples (page, ps_session_get_selection (session)))
    ps_page_show_empty (page, "text-x-generic-symbolic", _ ("No Function Selected"),
                        _ ("Select a function on another page to see its source."));
  else if (no_code != NULL)
    ps_page_show_empty (page, "text-x-generic-symbolic", _ ("No Code for This Frame"), no_code);
  else if (info != NULL)
    {
      ps_page_show_content (page);
      ps_source_model_update (PS_SOURCE_PAGE (page)->model, session);
    }
}

static void
ps_source_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsFunctionInfo *function = ps_session_get_function_info (ps_page_get_session (page));
  g_autofree char *syntax = g_settings_get_string (ps_settings_get (), "assembly-syntax");

  if (function == NULL || ps_function_info_explain_no_code (function) != NULL)
    {
      g_ptr_array_add (arguments, g_strdup ("report"));
      return;
    }

  g_ptr_array_add (arguments, g_strdup ("annotate"));
  g_ptr_array_add (arguments,
                   g_strconcat ("--binary=", ps_function_info_get_binary (function), NULL));
  if (g_str_equal (syntax, "intel"))
    g_ptr_array_add (arguments, g_strdup ("--syntax=intel"));
  g_ptr_array_add (arguments, g_strdup ("--"));
  g_ptr_array_add (arguments, g_strdup (ps_function_info_get_signature (function)));
}

static void
select_function (PsSourcePage *self, guint32 function)
{
  ps_session_select_function (ps_page_get_session (PS_PAGE (self)), function);
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_FUNCTION);
}

void
ps_source_page_choose_frame (PsSourcePage *self, PsFrame frame)
{
  ps_source_model_aim_at_frame (
      self->model, ps_session_get_profile (ps_page_get_session (PS_PAGE (self))), frame);
  select_function (self, frame.function);
}

static void
choose_line (PsSourcePage *self, guint function, const char *file, guint line)
{
  ps_source_model_aim (self->model, function, file, line);
  select_function (self, function);
}

static GtkWidget *
new_lines_popover (PsSourcePage *self)
{
  PsPage *lines = ps_page_new (PS_TYPE_HOT_LINES, ps_page_get_session (PS_PAGE (self)));
  GtkWidget *popover =
      g_object_new (GTK_TYPE_POPOVER, "child", lines, "halign", GTK_ALIGN_END, NULL);

  gtk_widget_add_css_class (popover, "hot-lines");
  g_signal_connect_swapped (lines, "line-chosen", G_CALLBACK (choose_line), self);
  g_signal_connect_swapped (lines, "done", G_CALLBACK (gtk_popover_popdown), popover);
  return popover;
}

static void
on_lines_opening (GtkMenuButton *button, gpointer data)
{
  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_popover (button, new_lines_popover (data));

  gtk_widget_set_size_request (gtk_popover_get_child (gtk_menu_button_get_popover (button)),
                               MIN (HOT_LINES_WIDTH, gtk_widget_get_width (data) - 12),
                               HOT_LINES_HEIGHT);
}

/* The menu is filled as it opens, since its shares change with every step of a drag. */
static void
on_file_menu_opening (GtkMenuButton *button, gpointer data)
{
  PsSourcePage *self = data;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) commands = g_menu_new ();
  g_autoptr (GMenuModel) own = ps_source_model_list_files (self->model, FALSE, "source.file");
  g_autoptr (GMenuModel) inlined = ps_source_model_list_files (self->model, TRUE, "source.file");

  g_menu_append (commands, _ ("_Locate Another Copy…"), "source.locate");
  g_menu_append_section (menu, NULL, own);
  if (g_menu_model_get_n_items (inlined) > 0)
    g_menu_append_section (menu, _ ("Inlined Code"), inlined);
  g_menu_append_section (menu, NULL, G_MENU_MODEL (commands));

  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_popover (button, gtk_popover_menu_new_from_model (NULL));
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (gtk_menu_button_get_popover (button)),
                                   G_MENU_MODEL (menu));
}

static void
change_show (GSimpleAction *action, GVariant *state, gpointer data)
{
  PsSourcePage *self = data;
  const char *value = g_variant_get_string (state, NULL);

  g_simple_action_set_state (action, state);
  gtk_widget_set_visible (GTK_WIDGET (self->source_view), !g_str_equal (value, "assembly"));
  gtk_widget_set_visible (GTK_WIDGET (self->assembly_view), !g_str_equal (value, "source"));
  g_object_set (self->model, "shows-assembly", !g_str_equal (value, "source"), NULL);
}

/* A choice in the menu is for all windows and later ones. */
static void
change_syntax (GSimpleAction *action, GVariant *state, gpointer data)
{
  g_settings_set_value (ps_settings_get (), "assembly-syntax", state);
}

static gboolean
has_only_assembly (PsSourcePage *self, gboolean has_file, PsCodeText *assembly)
{
  return !has_file && assembly != NULL;
}

/* The view that had the focus last, or else the one that has something to show. */
static PsCodeView *
get_active_view (PsSourcePage *self)
{
  GtkWidget *assembly = GTK_WIDGET (self->assembly_view);
  gboolean has_no_lines =
      ps_source_model_get_place (self->model).file == NULL &&
      ps_code_pane_get_text (ps_code_view_get_pane (self->assembly_view)) != NULL;

  if (gtk_widget_get_visible (assembly) &&
      (self->last_focused == self->assembly_view || has_no_lines ||
       !gtk_widget_get_visible (GTK_WIDGET (self->source_view))))
    return self->assembly_view;
  return self->source_view;
}

static void
on_view_entered (GtkEventController *focus, PsSourcePage *self)
{
  self->last_focused = PS_CODE_VIEW (gtk_event_controller_get_widget (focus));
}

static void
step_by_cost (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_code_pane_step_by_cost (ps_code_view_get_pane (get_active_view (data)),
                             g_str_equal (g_action_get_name (G_ACTION (action)), "colder"));
}

static gboolean
ps_source_page_find (PsPage *page)
{
  PsCodeView *view = get_active_view (PS_SOURCE_PAGE (page));

  if (!gtk_widget_get_mapped (GTK_WIDGET (view)))
    return FALSE;

  ps_code_view_find (view);
  return TRUE;
}

static void
find (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  ps_source_page_find (data);
}

static void
show_function_menu (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  GtkWidget *button = PS_SOURCE_PAGE (data)->function_button;
  guint32 function = ps_session_get_function (ps_page_get_session (data));

  if (function != PS_NONE)
    ps_function_menu_popup (button, function, NULL, 0, gtk_widget_get_height (button));
}

static void
edit (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsSourceModel *model = PS_SOURCE_PAGE (data)->model;

  ps_editor_open (data, ps_source_model_get_path (model), ps_source_model_get_place (model).line);
}

static void
copy_place (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autofree char *text = ps_source_model_dup_location (PS_SOURCE_PAGE (data)->model);

  ps_copy_text (data, text);
}

/* The mapping is kept, so the file's neighbours are found from now on too. */
static void
on_located (GtkWidget *widget, GFile *file, gpointer name)
{
  g_auto (GStrv) maps = g_settings_get_strv (ps_settings_get (), "source-maps");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) changed = NULL;
  g_autofree char *map = g_file_peek_path (file) != NULL
                             ? ps_source_map_between (name, g_file_peek_path (file))
                             : NULL;

  if (map == NULL || !g_utf8_validate (map, -1, NULL))
    {
      ps_toast (widget, _ ("Only local files with UTF-8 paths can be used"));
      return;
    }

  g_strv_builder_add (builder, map);
  for (char **old = maps; *old != NULL; old++)
    if (strncmp (*old, map, strcspn (map, "=") + 1) != 0)
      g_strv_builder_add (builder, *old);

  changed = g_strv_builder_end (builder);
  g_settings_set_strv (ps_settings_get (), "source-maps", (const char *const *) changed);
}

static void
locate (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  const char *name = ps_source_model_get_place (PS_SOURCE_PAGE (data)->model).file;
  g_autofree char *base = g_path_get_basename (name);
  g_autofree char *title = g_strdup_printf (_ ("Locate “%s”"), base);

  ps_choose_file (data, PS_CHOOSE_OPEN, title, NULL, NULL, NULL, on_located, g_strdup (name),
                  g_free);
}

static gboolean
ps_source_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (get_active_view (PS_SOURCE_PAGE (widget))));
}

static void
ps_source_page_dispose (GObject *object)
{
  PsSourcePage *self = PS_SOURCE_PAGE (object);

  if (self->model != NULL)
    ps_source_model_clear (self->model);

  G_OBJECT_CLASS (ps_source_page_parent_class)->dispose (object);
}

static void
ps_source_page_class_init (PsSourcePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_source_page_dispose;
  widget_class->grab_focus = ps_source_page_grab_focus;
  page_class->needs = PS_HAS_SAMPLES;
  page_class->applies = ps_source_model_applies;
  page_class->reset = ps_source_page_reset;
  page_class->update = ps_source_page_update;
  page_class->add_command = ps_source_page_add_command;
  page_class->find = ps_source_page_find;

  g_type_ensure (PS_TYPE_CODE_VIEW);
  g_type_ensure (PS_TYPE_SOURCE_MODEL);
  g_type_ensure (PS_TYPE_FUNCTION_INFO);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/source/ps-source-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, model);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, source_view);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, assembly_view);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, file_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, function_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, lines_button);
  gtk_widget_class_bind_template_callback (widget_class, shorten);
  gtk_widget_class_bind_template_callback (widget_class, has_only_assembly);
  gtk_widget_class_bind_template_callback (widget_class, on_view_entered);

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_g, GDK_CONTROL_MASK, "source.colder",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "source.hotter", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_o, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "source.edit", NULL);

  /* Here rather than at start-up, which would pay for it in windows that never show source. */
  gtk_source_init ();
  gtk_source_language_manager_append_search_path (gtk_source_language_manager_get_default (),
                                                  "resource://" PS_RESOURCE_PATH
                                                  "/source/languages/");
}

static gboolean
to_state (GBinding *binding, const GValue *name, GValue *state, gpointer data)
{
  g_value_set_variant (state, g_variant_new_string (g_value_get_string (name)));
  return TRUE;
}

static void
add_actions (PsSourcePage *self)
{
  static const GActionEntry entries[] = {
    { "show", NULL, "s", "'both'", change_show },
    { "syntax", NULL, "s", "'att'", change_syntax },
    { "hotter", step_by_cost },
    { "colder", step_by_cost },
    { "find", find },
    { "function-menu", show_function_menu },
    { "edit", edit },
    { "copy-place", copy_place },
    { "locate", locate },
  };
  static const char *const needs[][2] = {
    { "syntax", "has-two-syntaxes" },
    { "edit", "can-edit" },
    { "copy-place", "has-file" },
    { "locate", "has-file" },
  };
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();
  g_autoptr (GPropertyAction) file = g_property_action_new ("file", self->model, "file");
  GActionMap *map = G_ACTION_MAP (group);

  g_action_map_add_action_entries (map, entries, G_N_ELEMENTS (entries), self);
  g_action_map_add_action (map, G_ACTION (file));
  for (guint i = 0; i < G_N_ELEMENTS (needs); i++)
    g_object_bind_property (self->model, needs[i][1], g_action_map_lookup_action (map, needs[i][0]),
                            "enabled", G_BINDING_SYNC_CREATE);
  g_object_bind_property_full (self->model, "syntax", g_action_map_lookup_action (map, "syntax"),
                               "state", G_BINDING_SYNC_CREATE, to_state, NULL, NULL, NULL);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "source", G_ACTION_GROUP (group));
}

static void
ps_source_page_init (PsSourcePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_settings_bind (ps_settings_get (), "assembly-syntax", self->model, "syntax",
                   G_SETTINGS_BIND_GET);
  add_actions (self);
  gtk_menu_button_set_create_popup_func (self->file_button, on_file_menu_opening, self, NULL);
  gtk_menu_button_set_create_popup_func (self->lines_button, on_lines_opening, self, NULL);
}

static void
on_startup (PsApplication *application)
{
  const char *group = _ ("Source");

  ps_application_add_shortcut (application, group, _ ("Next hottest line or instruction"),
                               "<Control>g", NULL);
  ps_application_add_shortcut (application, group, _ ("Hotter line or instruction"),
                               "<Control><Shift>g", NULL);
  ps_application_add_shortcut (application, group, _ ("Follow a jump or call"), "Return", NULL);
  ps_application_add_shortcut (application, group, _ ("Open the line in an editor"),
                               "<Control><Shift>o", NULL);
}

static void
on_window_added (PsWindow *window)
{
  ps_window_add_page (window, "source", PS_TYPE_SOURCE_PAGE);
}

const PsFeature ps_feature_source = { on_startup, on_window_added };
