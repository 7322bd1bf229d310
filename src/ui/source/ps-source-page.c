#include "config.h"

#include "ps-source-page-private.h"

#include <glib/gi18n.h>

#include "ps-compat.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-hot-lines.h"
#include "ps-settings.h"

#define TITLE_CHARS 48

G_DEFINE_FINAL_TYPE (PsSourcePage, ps_source_page, PS_TYPE_PAGE)

/* The input and the result of all three kinds of work. Each uses some members. */
typedef struct
{
  guint32 function;
  const char *file; /* interned */
  PsSymbolOptions options;
  PsAnnotation *annotation;
  PsListing *listing;
  PsAssemblyText *assembly;
  GPtrArray *assembly_lines;
} Work;

static void
work_free (gpointer data)
{
  Work *work = data;

  ps_symbol_options_clear (&work->options);
  ps_clear_later (&work->annotation, ps_annotation_unref);
  ps_clear_later (&work->listing, ps_listing_unref);
  ps_clear_later (&work->assembly, ps_assembly_text_free);
  g_clear_pointer (&work->assembly_lines, g_ptr_array_unref);
  g_free (work);
}

static Work *
new_work (PsSourcePage *self)
{
  Work *work = g_new0 (Work, 1);

  work->function = self->function;
  work->file = self->place.file;
  ps_symbol_options_copy (&work->options,
                          ps_session_get_symbol_options (ps_page_get_session (PS_PAGE (self))));
  work->annotation = self->annotation != NULL ? ps_annotation_ref (self->annotation) : NULL;
  work->listing = self->listing != NULL ? ps_listing_ref (self->listing) : NULL;
  work->assembly_lines = self->assembly != NULL ? g_ptr_array_ref (self->assembly->lines) : NULL;
  return work;
}

static void
show_file_name (PsSourcePage *self)
{
  const char *name = self->place.file;
  g_autofree char *base = name != NULL ? g_path_get_basename (name) : NULL;
  g_autofree char *tried = NULL;
  g_autofree char *tooltip = NULL;

  if (self->source != NULL && self->source->path == NULL)
    {
      g_autoptr (GPtrArray) paths =
          g_ptr_array_copy (self->source->tried, (GCopyFunc) (GCallback) g_strdup, NULL);

      g_ptr_array_add (paths, NULL);
      tried = g_strjoinv ("\n", (char **) paths->pdata);
      tooltip = g_strdup_printf (_ ("Looked for:\n%s"), tried);
    }

  gtk_widget_set_visible (self->file_button, name != NULL);
  gtk_label_set_text (self->file_label, base != NULL ? base : "");
  gtk_widget_set_tooltip_text (self->file_button, tooltip != NULL        ? tooltip
                                                  : self->source != NULL ? self->source->path
                                                                         : name);
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), "file")),
      g_variant_new_string (name != NULL ? name : ""));
}

static gpointer
run_reading (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *work = input;

  return ps_annotation_load_source (work->annotation, work->file, &work->options, cancellable);
}

static void
apply_reading (gpointer owner, gpointer result, const GError *error)
{
  PsSourcePage *self = owner;

  ps_clear_later (&self->source, ps_source_file_unref);
  self->source = result;
  show_file_name (self);
  ps_source_page_show_source (self);
  ps_source_page_go_to_place (self);
  ps_source_page_update_status (self, self->source_view);
}

void
ps_source_page_open (PsSourcePage *self, PsSourceLine place)
{
  static const PsJob job = { run_reading, apply_reading, work_free,
                             (GDestroyNotify) ps_source_file_unref };
  gboolean same_file = g_strcmp0 (place.file, self->place.file) == 0;

  self->place = (PsSourceLine){ g_intern_string (place.file), place.line };
  if (same_file)
    {
      if (self->source != NULL)
        ps_source_page_go_to_place (self);
      return;
    }

  ps_worker_cancel (self->reader);
  ps_clear_later (&self->source, ps_source_file_unref);
  show_file_name (self);
  ps_source_page_show_source (self);
  if (place.file != NULL)
    ps_worker_submit (self->reader, &job, NULL, new_work (self));
}

static gpointer
run_listing (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *work = input;

  return ps_listing_new (work->annotation, &work->options, NULL, cancellable);
}

static void
apply_listing (gpointer owner, gpointer result, const GError *error)
{
  PsSourcePage *self = owner;

  ps_clear_later (&self->listing, ps_listing_unref);
  self->listing = result;
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

/* objdump runs only while its result can be seen. */
static void
ensure_listing (PsSourcePage *self)
{
  static const PsJob job = { run_listing, apply_listing, work_free,
                             (GDestroyNotify) ps_listing_unref };
  gboolean lacking;

  if (self->annotation == NULL)
    return;

  lacking = self->listing == NULL || !ps_listing_covers (self->listing, self->annotation);
  if (lacking && !ps_worker_is_busy (self->disassembler) &&
      gtk_widget_get_visible (GTK_WIDGET (self->assembly_view)))
    ps_worker_submit (self->disassembler, &job, NULL, new_work (self));
  gtk_spinner_set_spinning (self->spinner, lacking);
}

static char *
shorten (PsSourcePage *self, const char *name)
{
  return ps_format_short_name (name, TITLE_CHARS);
}

static void
show_summary (PsSourcePage *self)
{
  const PsAnnotation *annotation = self->annotation;
  const PsSelection *selection = annotation->selection;
  const char *skid = ps_annotation_explain_skid (annotation);
  g_autofree char *total = ps_format_share (ps_selection_share (selection, annotation->total));
  g_autofree char *own = ps_format_share (ps_selection_share (selection, annotation->self));
  g_autofree char *summary = g_strdup_printf (
      annotation->only_inlined ? _ ("Total %s, self %s, always inlined") : _ ("Total %s, self %s"),
      total, own);

  gtk_label_set_text (self->summary, summary);
  gtk_label_set_text (self->skid, skid != NULL ? skid : "");
  gtk_widget_set_visible (self->skid_button, skid != NULL);
}

static void
fill_file_menu (PsSourcePage *self)
{
  const PsSelection *selection = self->annotation->selection;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) own = g_menu_new ();
  g_autoptr (GMenu) inlined = g_menu_new ();
  g_autoptr (GMenu) commands = g_menu_new ();

  for (guint i = 0; i < self->annotation->files->len; i++)
    {
      const PsAnnotatedFile *file = &g_array_index (self->annotation->files, PsAnnotatedFile, i);
      g_autofree char *base = g_path_get_basename (file->name);
      g_autofree char *share = ps_format_share (ps_selection_share (selection, file->total));
      g_autoptr (GString) label = g_string_new (NULL);
      g_autoptr (GMenuItem) item = NULL;

      g_string_printf (label, "%s · %s", base, share);
      g_string_replace (label, "_", "__", 0); /* or it would be a mnemonic */
      item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target (item, "source.file", "s", file->name);
      g_menu_append_item (file->inlined ? inlined : own, item);
    }

  g_menu_append (commands, _ ("_Locate Another Copy…"), "source.locate");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (own));
  if (g_menu_model_get_n_items (G_MENU_MODEL (inlined)) > 0)
    g_menu_append_section (menu, _ ("Inlined Code"), G_MENU_MODEL (inlined));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (commands));
  gtk_popover_menu_set_menu_model (
      GTK_POPOVER_MENU (gtk_menu_button_get_popover (GTK_MENU_BUTTON (self->file_button))),
      G_MENU_MODEL (menu));
}

/* The menu is filled as it opens, since its shares change with every step of a drag. */
static void
on_file_menu_opening (GtkMenuButton *button, gpointer data)
{
  PsSourcePage *self = data;

  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_popover (button, gtk_popover_menu_new_from_model (NULL));
  if (self->annotation != NULL)
    fill_file_menu (self);
}

static gpointer
run_annotation (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *work = input;
  Work *result = g_new0 (Work, 1);

  result->annotation = ps_annotation_new (selection, work->function, work->listing);
  result->assembly = ps_assembly_text_new (result->annotation, work->assembly_lines);
  return result;
}

static void
apply_annotation (gpointer owner, gpointer data, const GError *error)
{
  PsSourcePage *self = owner;
  Work *result = data;
  const GArray *files = result->annotation->files;
  gboolean new_text = self->assembly == NULL || self->assembly->lines != result->assembly->lines;
  gboolean first = self->annotation == NULL;
  PsSourceLine hottest = { 0 };
  g_autofree char *notes = NULL;

  if (result->annotation->function != self->function)
    {
      work_free (result);
      return;
    }

  ps_clear_later (&self->annotation, ps_annotation_unref);
  ps_clear_later (&self->assembly, ps_assembly_text_free);
  self->annotation = g_steal_pointer (&result->annotation);
  self->assembly = g_steal_pointer (&result->assembly);
  work_free (result);

  ps_page_show_content (PS_PAGE (self));
  ps_page_apply_result (
      self, ps_function_info_new (self->annotation->selection->profile, self->function), NULL);
  show_summary (self);

  /* The place stays under another query, so that the user can watch its cost change. */
  if (files->len > 0)
    hottest = (PsSourceLine){ g_array_index (files, PsAnnotatedFile, 0).name,
                              g_array_index (files, PsAnnotatedFile, 0).hottest_line };
  if (self->wanted.file != NULL && self->wanted_function == self->function)
    hottest = self->wanted;
  self->wanted.file = NULL;
  if (first || self->place.file == NULL)
    ps_source_page_open (self, hottest);
  ps_source_page_show_source (self);

  notes = ps_annotation_explain_instructions (self->annotation);
  ps_code_view_set_lines (self->assembly_view, self->assembly->lines,
                          gtk_source_language_manager_get_language (
                              gtk_source_language_manager_get_default (), "perfscope-listing"),
                          FALSE);
  ps_code_view_set_costs (self->assembly_view, self->annotation,
                          g_array_ref (self->assembly->costs));
  ps_code_view_set_note (self->assembly_view, notes);
  ps_source_page_link_assembly (self, new_text);
  ps_source_page_update_status (self,
                                self->place.file != NULL ? self->source_view : self->assembly_view);
  ensure_listing (self);
}

static void
forget_function (PsSourcePage *self)
{
  ps_worker_cancel (self->reader);
  ps_worker_cancel (self->disassembler);
  ps_clear_later (&self->annotation, ps_annotation_unref);
  ps_clear_later (&self->assembly, ps_assembly_text_free);
  ps_clear_later (&self->listing, ps_listing_unref);
  ps_clear_later (&self->source, ps_source_file_unref);
  g_clear_pointer (&self->stand_in_lines, g_array_unref);
  self->place = (PsSourceLine){ 0 };
  self->function = PS_NONE;
}

static void
ps_source_page_reset (PsPage *page)
{
  PsSourcePage *self = PS_SOURCE_PAGE (page);
  PsCodeView *views[] = { self->source_view, self->assembly_view };

  forget_function (self);
  show_file_name (self);
  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    {
      ps_code_view_set_lines (views[i], NULL, NULL, FALSE);
      ps_code_view_set_costs (views[i], NULL, NULL);
    }
}

static void
ps_source_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_annotation, apply_annotation, work_free, work_free };
  PsSourcePage *self = PS_SOURCE_PAGE (page);
  PsSession *session = ps_page_get_session (page);
  guint32 function = ps_session_get_function (session);
  PsFunctionInfo *info = ps_session_get_function_info (session);
  const char *no_code = info != NULL ? ps_function_info_explain_no_code (info) : NULL;

  if (function != self->function)
    ps_source_page_reset (page);

  if (function == PS_NONE && ps_page_check_samples (page, ps_session_get_selection (session)))
    ps_page_show_empty (page, "text-x-generic-symbolic", _ ("No Function Selected"),
                        _ ("Select a function on another page to see its source."));
  else if (no_code != NULL)
    ps_page_show_empty (page, "text-x-generic-symbolic", _ ("No Code for This Frame"), no_code);
  else if (function != PS_NONE)
    {
      self->function = function;
      ps_page_compute (page, &job, new_work (self));
    }
}

static void
ps_source_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsFunctionInfo *function = ps_session_get_function_info (ps_page_get_session (page));

  if (function == NULL || ps_function_info_explain_no_code (function) != NULL)
    {
      g_ptr_array_add (arguments, g_strdup ("report"));
      return;
    }

  g_ptr_array_add (arguments, g_strdup ("annotate"));
  g_ptr_array_add (arguments,
                   g_strconcat ("--binary=", ps_function_info_get_binary (function), NULL));
  g_ptr_array_add (arguments, g_strdup ("--"));
  g_ptr_array_add (arguments, g_strdup (ps_function_info_get_signature (function)));
}

void
ps_source_page_choose_line (PsSourcePage *self, guint function, const char *file, guint line)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  PsSourceLine place = { g_intern_string (file), line };

  /* The annotation of a hidden page may be of an older query. */
  if (gtk_widget_get_mapped (GTK_WIDGET (self)) && self->annotation != NULL &&
      function == self->function && file != NULL)
    {
      ps_source_page_open (self, place);
      ps_source_page_link_assembly (self, TRUE);
      ps_source_page_update_status (self, self->source_view);
      ps_session_select_function (session, function);
    }
  else
    {
      self->wanted = place;
      self->wanted_function = function;
      self->place.file = NULL;
      ps_session_select_function (session, function);
      ps_page_invalidate (PS_PAGE (self), PS_CHANGE_FUNCTION | PS_CHANGE_SELECTION);
    }
}

static void
on_lines_opening (GtkMenuButton *button, gpointer data)
{
  GtkWidget *popover;
  PsPage *lines;

  if (gtk_menu_button_get_popover (button) != NULL)
    return;

  lines = ps_page_new (PS_TYPE_HOT_LINES, ps_page_get_session (data));
  popover = g_object_new (GTK_TYPE_POPOVER, "child", lines, "halign", GTK_ALIGN_END, NULL);
  gtk_widget_add_css_class (popover, "hot-lines");
  g_signal_connect_swapped (lines, "line-chosen", G_CALLBACK (ps_source_page_choose_line), data);
  g_signal_connect_swapped (lines, "done", G_CALLBACK (gtk_popover_popdown), popover);
  gtk_menu_button_set_popover (button, popover);
}

static void
change_show (GSimpleAction *action, GVariant *state, gpointer data)
{
  PsSourcePage *self = data;
  const char *value = g_variant_get_string (state, NULL);

  g_simple_action_set_state (action, state);
  gtk_widget_set_visible (GTK_WIDGET (self->source_view), !g_str_equal (value, "assembly"));
  gtk_widget_set_visible (GTK_WIDGET (self->assembly_view), !g_str_equal (value, "source"));
  /* Side by side, there is room for them only once. */
  ps_code_view_show_branches (self->source_view, g_str_equal (value, "source"));
  ensure_listing (self);
}

static void
change_file (GSimpleAction *action, GVariant *state, gpointer data)
{
  PsSourcePage *self = data;
  const PsAnnotatedFile *file =
      self->annotation != NULL
          ? ps_annotation_find_file (self->annotation, g_variant_get_string (state, NULL))
          : NULL;

  if (file == NULL)
    return;

  ps_source_page_open (self, (PsSourceLine){ file->name, file->hottest_line });
  ps_source_page_link_assembly (self, TRUE);
}

/* The view that has the focus, or else the one that has something to show. */
static PsCodeView *
get_active_view (PsSourcePage *self)
{
  GtkWidget *assembly = GTK_WIDGET (self->assembly_view);

  if (gtk_widget_get_visible (assembly) &&
      (gtk_widget_get_focus_child (assembly) != NULL ||
       (self->annotation != NULL && self->place.file == NULL) ||
       !gtk_widget_get_visible (GTK_WIDGET (self->source_view))))
    return self->assembly_view;
  return self->source_view;
}

static void
step_by_cost (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsSourcePage *self = data;
  PsCodeView *view = get_active_view (self);
  gboolean colder = g_str_equal (g_action_get_name (G_ACTION (action)), "colder");
  guint32 row = self->annotation != NULL
                    ? ps_code_view_find_by_cost (view, self->annotation->selection, colder)
                    : PS_NONE;

  if (row == PS_NONE)
    return;

  ps_code_view_go_to (view, row);
  ps_source_page_follow_cursor (self, view);
}

static void
show_function_menu (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PsSourcePage *self = data;
  GtkWidget *button = self->function_button;

  if (self->function != PS_NONE)
    ps_function_menu_popup (button, self->function, NULL, 0, gtk_widget_get_height (button));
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
  PsSourcePage *self = data;
  g_autofree char *base = self->place.file != NULL ? g_path_get_basename (self->place.file) : NULL;
  g_autofree char *title = base != NULL ? g_strdup_printf (_ ("Locate “%s”"), base) : NULL;

  if (title != NULL)
    ps_choose_file (GTK_WIDGET (self), PS_CHOOSE_OPEN, title, NULL, NULL, NULL, on_located,
                    g_strdup (self->place.file), g_free);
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

  if (self->reader != NULL)
    forget_function (self);
  g_clear_pointer (&self->reader, ps_worker_free);
  g_clear_pointer (&self->disassembler, ps_worker_free);
  g_clear_object (&self->actions);

  G_OBJECT_CLASS (ps_source_page_parent_class)->dispose (object);
}

/* For a recording, the page also says how to get what is missing. */
static gboolean
has_code (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_dsos; i++)
    if (profile->dsos[i].kind == PS_DSO_FILE)
      return TRUE;
  return profile->info->format == PS_FILE_PERF_DATA || (profile->has & PS_HAS_LINES);
}

static void
ps_source_page_class_init (PsSourcePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_source_page_dispose;
  widget_class->grab_focus = ps_source_page_grab_focus;
  page_class->needs = PS_HAS_SAMPLES;
  page_class->applies = has_code;
  page_class->reset = ps_source_page_reset;
  page_class->update = ps_source_page_update;
  page_class->add_command = ps_source_page_add_command;

  g_type_ensure (PS_TYPE_CODE_VIEW);
  g_type_ensure (PS_TYPE_FUNCTION_INFO);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/source/ps-source-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, source_view);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, assembly_view);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, file_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, locate_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, function_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, skid_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, assembly_title);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, file_label);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, summary);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, skid);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, status);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, lines_button);
  gtk_widget_class_bind_template_child (widget_class, PsSourcePage, spinner);
  gtk_widget_class_bind_template_callback (widget_class, shorten);
  gtk_widget_class_bind_template_callback_full (widget_class, "on_row_changed",
                                                G_CALLBACK (ps_source_page_follow_cursor));
  gtk_widget_class_bind_template_callback_full (widget_class, "on_row_activated",
                                                G_CALLBACK (ps_source_page_activate_row));

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_g, GDK_CONTROL_MASK, "source.colder",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "source.hotter", NULL);

  /* Here rather than at start-up, which would pay for it in windows that never show source. */
  gtk_source_init ();
  gtk_source_language_manager_append_search_path (gtk_source_language_manager_get_default (),
                                                  "resource://" PS_RESOURCE_PATH
                                                  "/source/languages/");
}

static void
ps_source_page_init (PsSourcePage *self)
{
  static const GActionEntry entries[] = {
    { "show", NULL, "s", "'both'", change_show },
    { "file", NULL, "s", "''", change_file },
    { "hotter", step_by_cost },
    { "colder", step_by_cost },
    { "function-menu", show_function_menu },
    { "locate", locate },
  };

  self->function = PS_NONE;
  self->reader = ps_worker_new (self);
  self->disassembler = ps_worker_new (self);
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "source", G_ACTION_GROUP (self->actions));

  gtk_widget_init_template (GTK_WIDGET (self));
  ps_code_view_setup (self->source_view, _ ("Source code"), self->file_button, self->locate_button);
  ps_code_view_show_branches (self->source_view, FALSE);
  ps_code_view_setup (self->assembly_view, _ ("Disassembly"), self->assembly_title, NULL);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (self->file_button), on_file_menu_opening,
                                         self, NULL);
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
}

static void
on_window_added (PsWindow *window)
{
  ps_window_add_page (window, "source", PS_TYPE_SOURCE_PAGE);
}

const PsFeature ps_feature_source = { on_startup, on_window_added };
