#include "config.h"

#include "ps-event-browser.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-catalog-sources.h"
#include "ps-panes.h"
#include "ps-wrap-layout.h"
#include "ps-compat.h"
#include "ps-event-details.h"
#include "ps-event-view.h"
#include "ps-format.h"
#include "ps-window.h"

#define WIDTH 980
#define HEIGHT 600
#define CPU_LIST_CHARS 34

struct _PsEventBrowser
{
  AdwBin parent_instance;

  GtkEditable *search;
  GtkDropDown *cpus, *pmus, *topics;
  GtkToggleButton *precise, *recorded;
  GtkWidget *notice, *commands, *accept;
  GtkLabel *status;
  GtkButton *notice_button;
  GtkStack *stack;
  PsEventView *list;
  GtkScrolledWindow *details;

  PsEventCatalog *model;
  PsEventTicks *ticks;
  GPtrArray *cpu_ids; /* for each row of `cpus`; NULL stands for this computer */
  char *recorded_cpu; /* may be NULL */
  gboolean updating;  /* the program is setting the controls */

  PsEventsPickedFunc picked;
  gpointer picked_data;
  GDestroyNotify picked_destroy;
};

G_DEFINE_FINAL_TYPE (PsEventBrowser, ps_event_browser, ADW_TYPE_BIN)

static GtkStringList *
get_strings (GtkDropDown *drop_down)
{
  return GTK_STRING_LIST (gtk_drop_down_get_model (drop_down));
}

/* NULL for the first row, which stands for all. */
static const char *
get_choice (GtkDropDown *drop_down)
{
  guint selected = gtk_drop_down_get_selected (drop_down);

  return selected > 0 ? gtk_string_list_get_string (get_strings (drop_down), selected) : NULL;
}

/* Replaces the rows after the first, and keeps the choice where it is still there. */
static void
set_choices (GtkDropDown *drop_down, const GPtrArray *values)
{
  GtkStringList *strings = get_strings (drop_down);
  g_autofree char *choice = g_strdup (get_choice (drop_down));
  g_autofree const char **rows = g_new0 (const char *, values->len + 1);
  guint position = 0;

  for (guint i = 0; i < values->len; i++)
    {
      rows[i] = values->pdata[i];
      if (g_strcmp0 (rows[i], choice) == 0)
        position = i + 1;
    }

  gtk_string_list_splice (strings, 1, g_list_model_get_n_items (G_LIST_MODEL (strings)) - 1, rows);
  gtk_drop_down_set_selected (drop_down, position);
}

static const char *
get_cpu (PsEventBrowser *self)
{
  guint selected = gtk_drop_down_get_selected (self->cpus);

  return selected < self->cpu_ids->len ? self->cpu_ids->pdata[selected] : NULL;
}

/* @role, which may be NULL, says why the CPU is offered, and @name what it is. */
static void
add_cpu (
    PsEventBrowser *self, GStrvBuilder *titles, const char *id, const char *role, const char *name)
{
  g_autofree char *both =
      role != NULL && name != NULL ? g_strdup_printf ("%s (%s)", role, name) : NULL;

  g_strv_builder_add (titles, both != NULL ? both : role != NULL ? role : name);
  g_ptr_array_add (self->cpu_ids, g_strdup (id));
}

static const char *
title_of_cpu (const char *cpu)
{
  g_autofree char *id = ps_cpu_resolve (cpu);
  const PsCpuModel *model = ps_cpu_model_of_id (id);

  return model != NULL ? model->title : NULL;
}

/* Offers every CPU that has a catalog, here or for download. FALSE if the chosen one has gone. */
static gboolean
list_cpus (PsEventBrowser *self)
{
  const PsCatalog *catalog = ps_event_catalog_get_catalog (self->model);
  const char *given =
      self->picked == NULL ? ps_application_get_cpuid (PS_APPLICATION_DEFAULT) : NULL;
  guint n_old = self->cpu_ids->len, selected = gtk_drop_down_get_selected (self->cpus), n_models;
  const PsCpuModel *models = ps_cpu_model_list (&n_models);
  g_autofree char *chosen = g_strdup (get_cpu (self));
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) titles = NULL;

  g_ptr_array_set_size (self->cpu_ids, 0);
  if (given != NULL)
    add_cpu (self, builder, given, NULL,
             title_of_cpu (given) != NULL ? title_of_cpu (given) : given);
  if (self->recorded_cpu != NULL)
    add_cpu (self, builder, self->recorded_cpu, _ ("Recording’s CPU"),
             title_of_cpu (self->recorded_cpu));
  add_cpu (self, builder, NULL, _ ("This Computer"),
           catalog != NULL && catalog->host_model != NULL ? catalog->host_model->title : NULL);

  for (guint i = 0; i < n_models; i++)
    add_cpu (self, builder, models[i].name, NULL, models[i].title);
  for (guint i = 0; catalog != NULL && i < catalog->models->len; i++)
    if (ps_cpu_model_find (catalog->models->pdata[i]) == NULL)
      add_cpu (self, builder, catalog->models->pdata[i], NULL, catalog->models->pdata[i]);

  titles = g_strv_builder_end (builder);
  gtk_string_list_splice (get_strings (self->cpus), 0, n_old, (const char *const *) titles);

  if (n_old == 0)
    selected = 0;
  else if (selected >= self->cpu_ids->len ||
           g_strcmp0 (self->cpu_ids->pdata[selected], chosen) != 0)
    for (selected = self->cpu_ids->len - 1; selected > 0; selected--)
      if (g_strcmp0 (self->cpu_ids->pdata[selected], chosen) == 0)
        break;

  gtk_drop_down_set_selected (self->cpus, selected);
  return g_strcmp0 (get_cpu (self), chosen) == 0;
}

static void
update_status (PsEventBrowser *self)
{
  guint n_found = g_list_model_get_n_items (G_LIST_MODEL (self->model));
  g_autofree char *text = ps_event_ticks_dup_summary (self->ticks);
  g_autofree char *count = ps_format_count (n_found);
  gboolean has_ticks = text != NULL, can_sample = ps_event_ticks_can_sample (self->ticks);

  if (ps_event_catalog_get_catalog (self->model) == NULL)
    text = g_strdup (_ ("Reading catalogs…"));
  else if (!has_ticks)
    text =
        g_strdup_printf (ngettext ("%s event or metric", "%s events and metrics", n_found), count);

  gtk_label_set_text (self->status, text);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "events.clear", has_ticks);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "events.copy-stat", has_ticks);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "events.copy-record", can_sample);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "events.accept",
                                 can_sample && self->picked != NULL);
}

static void
on_selection_changed (PsEventBrowser *self)
{
  g_autoptr (PsEventItem) item = ps_event_view_dup_selected (self->list);
  const PsCatalogEntry *entry = item != NULL ? ps_event_item_get_entry (item) : NULL;
  const PsCatalog *catalog = ps_event_catalog_get_catalog (self->model);

  gtk_scrolled_window_set_child (self->details,
                                 entry != NULL ? ps_event_details_new (entry, catalog) : NULL);
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->details), 0);
  gtk_stack_set_visible_child_name (self->stack, entry != NULL ? "results" : "empty");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "events.copy-spec", entry != NULL);
  update_status (self);
}

static void
apply_filter (PsEventBrowser *self)
{
  PsCatalogFilter filter = {
    .text = gtk_editable_get_text (self->search),
    .pmu = get_choice (self->pmus),
    .topic = get_choice (self->topics),
    .precise = gtk_toggle_button_get_active (self->precise),
  };

  if (!self->updating)
    ps_event_catalog_set_filter (self->model, &filter,
                                 gtk_toggle_button_get_active (self->recorded));
}

static void
load (PsEventBrowser *self)
{
  g_autoptr (PsCatalogOptions) sources = ps_catalog_sources_dup_options ();
  PsCatalogOptions options = *sources;

  options.cpu = get_cpu (self);
  options.flags = PS_CATALOG_GENERIC | PS_CATALOG_SYSFS | PS_CATALOG_INSTALLED | PS_CATALOG_BROWSE;
  ps_event_catalog_load (self->model, &options);
}

static void
on_cpu_chosen (PsEventBrowser *self)
{
  if (self->updating)
    return;

  /* The specs that were ticked hold the other CPU's encodings. */
  ps_event_ticks_clear (self->ticks);
  load (self);
}

static void
on_problem_changed (PsEventBrowser *self)
{
  gboolean has_problem;

  g_object_get (self->model, "has-problem", &has_problem, NULL);
  gtk_button_set_label (self->notice_button, has_problem ? _ ("_Details") : _ ("_Get Catalogs…"));

  if (has_problem)
    gtk_widget_add_css_class (self->notice, "problem");
  else
    gtk_widget_remove_css_class (self->notice, "problem");
}

static void
on_loaded (PsEventBrowser *self)
{
  const PsCatalog *catalog = ps_event_catalog_get_catalog (self->model);
  g_autoptr (GPtrArray) pmus = ps_catalog_list_pmus (catalog);
  g_autoptr (GPtrArray) topics = ps_catalog_list_topics (catalog);
  gboolean has_cpu;

  self->updating = TRUE;
  has_cpu = list_cpus (self);
  set_choices (self->pmus, pmus);
  set_choices (self->topics, topics);
  self->updating = FALSE;

  on_selection_changed (self);
  apply_filter (self);

  /* The chosen model has gone with its catalog. */
  if (!has_cpu)
    on_cpu_chosen (self);
}

void
ps_event_browser_show (PsEventBrowser *self, const char *pmu, const char *name)
{
  self->updating = TRUE;
  gtk_drop_down_set_selected (self->pmus, 0);
  gtk_drop_down_set_selected (self->topics, 0);
  gtk_toggle_button_set_active (self->precise, FALSE);
  gtk_toggle_button_set_active (self->recorded, FALSE);
  gtk_editable_set_text (self->search, name);
  self->updating = FALSE;
  apply_filter (self);

  if (pmu != NULL)
    ps_event_view_select (self->list, ps_event_catalog_find (self->model, pmu, name));
}

static void
show_entry (GtkWidget *widget, const char *action, GVariant *parameter)
{
  const char *pmu, *name;

  g_variant_get (parameter, "(&s&s)", &pmu, &name);
  ps_event_browser_show (PS_EVENT_BROWSER (widget), pmu, name);
}

static GStrv
list_specs (const GPtrArray *uses, gboolean sampled_only)
{
  g_autoptr (GStrvBuilder) specs = g_strv_builder_new ();

  for (guint i = 0; i < uses->len; i++)
    {
      const PsEventUse *use = uses->pdata[i];
      g_autofree char *spec = ps_event_use_dup_sampling_spec (use);

      if (use->can_sample || !sampled_only)
        g_strv_builder_add (specs, spec);
    }

  return g_strv_builder_end (specs);
}

static void
copy_spec (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (PsEventItem) item = ps_event_view_dup_selected (PS_EVENT_BROWSER (widget)->list);
  g_autoptr (GPtrArray) uses = ps_event_item_list_uses (item);
  g_auto (GStrv) specs = list_specs (uses, FALSE);
  g_autofree char *text = g_strjoinv (",", specs);

  ps_copy_text (widget, text);
}

static void
copy_command (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsEventBrowser *self = PS_EVENT_BROWSER (widget);
  PsPerfTool tool = g_str_equal (action, "events.copy-record") ? PS_PERF_RECORD : PS_PERF_STAT;
  g_autofree char *command = NULL;
  g_autofree char *note = NULL;
  guint n_left_out;

  command = ps_event_uses_to_command (ps_event_ticks_get_uses (self->ticks), tool, &n_left_out);
  if (n_left_out == 0)
    {
      ps_copy_text (widget, command);
      return;
    }

  note = g_strdup_printf (ngettext ("Copied without %u event that only perf stat can count",
                                    "Copied without %u events that only perf stat can count",
                                    n_left_out),
                          n_left_out);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), command);
  ps_toast (widget, note);
}

static void
accept_ticks (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsEventBrowser *self = PS_EVENT_BROWSER (widget);
  g_auto (GStrv) specs = list_specs (ps_event_ticks_get_uses (self->ticks), TRUE);

  self->picked ((const char *const *) specs, self->picked_data);
  ps_dialog_close (widget);
}

static void
clear_ticks (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_event_ticks_clear (PS_EVENT_BROWSER (widget)->ticks);
}

static void
show_sources (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_catalog_sources_present (widget, PS_EVENT_BROWSER (widget)->model);
}

static void
focus_search (GtkWidget *widget, const char *action, GVariant *parameter)
{
  gtk_widget_grab_focus (GTK_WIDGET (PS_EVENT_BROWSER (widget)->search));
}

static gboolean
on_search_key (PsEventBrowser *self, guint key)
{
  if (key != GDK_KEY_Down && key != GDK_KEY_Up)
    return GDK_EVENT_PROPAGATE;

  ps_event_view_step (self->list, key == GDK_KEY_Down ? 1 : -1);
  return GDK_EVENT_STOP;
}

static void
ps_event_browser_dispose (GObject *object)
{
  PsEventBrowser *self = PS_EVENT_BROWSER (object);

  self->updating = TRUE;
  if (self->ticks != NULL)
    g_signal_handlers_disconnect_by_data (self->list, self);

  G_OBJECT_CLASS (ps_event_browser_parent_class)->dispose (object);
  g_clear_object (&self->ticks);
}

static void
ps_event_browser_finalize (GObject *object)
{
  PsEventBrowser *self = PS_EVENT_BROWSER (object);

  if (self->picked_destroy != NULL)
    self->picked_destroy (self->picked_data);
  g_ptr_array_unref (self->cpu_ids);
  g_free (self->recorded_cpu);

  G_OBJECT_CLASS (ps_event_browser_parent_class)->finalize (object);
}

static void
ps_event_browser_class_init (PsEventBrowserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_event_browser_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_event_browser_finalize;

  g_type_ensure (PS_TYPE_EVENT_CATALOG);
  g_type_ensure (PS_TYPE_EVENT_VIEW);
  g_type_ensure (PS_TYPE_PANES);
  g_type_ensure (PS_TYPE_WRAP_BOX);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/events/ps-event-browser.ui");
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, search);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, cpus);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, pmus);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, topics);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, precise);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, recorded);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, model);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, notice);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, commands);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, accept);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, status);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, notice_button);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, stack);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, list);
  gtk_widget_class_bind_template_child (widget_class, PsEventBrowser, details);
  gtk_widget_class_bind_template_callback (widget_class, apply_filter);
  gtk_widget_class_bind_template_callback (widget_class, on_cpu_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_search_key);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
  gtk_widget_class_bind_template_callback (widget_class, ps_dialog_close);
  gtk_widget_class_bind_template_callback (widget_class, ps_event_view_toggle_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_loaded);
  gtk_widget_class_bind_template_callback (widget_class, on_problem_changed);

  gtk_widget_class_install_action (widget_class, "events.accept", NULL, accept_ticks);
  gtk_widget_class_install_action (widget_class, "events.clear", NULL, clear_ticks);
  gtk_widget_class_install_action (widget_class, "events.copy-record", NULL, copy_command);
  gtk_widget_class_install_action (widget_class, "events.copy-spec", NULL, copy_spec);
  gtk_widget_class_install_action (widget_class, "events.copy-stat", NULL, copy_command);
  gtk_widget_class_install_action (widget_class, "events.search", NULL, focus_search);
  gtk_widget_class_install_action (widget_class, "events.show", "(ss)", show_entry);
  gtk_widget_class_install_action (widget_class, "events.sources", NULL, show_sources);

  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_f, GDK_CONTROL_MASK, "events.search",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK,
                                       "events.copy-spec", NULL);
}

/* A drop-down's own labels never shorten, and some titles are wider than a phone. */
static void
on_setup_cpu (GtkListItemFactory *factory, GtkListItem *item, gpointer width)
{
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  GtkExpression *title = gtk_property_expression_new (
      GTK_TYPE_STRING_OBJECT, gtk_property_expression_new (GTK_TYPE_LIST_ITEM, NULL, "item"),
      "string");

  gtk_label_set_width_chars (GTK_LABEL (label), GPOINTER_TO_INT (width));
  gtk_expression_bind (title, label, "label", item);
  gtk_list_item_set_child (item, label);
}

static void
set_up_cpus (GtkDropDown *cpus)
{
  g_autoptr (GtkListItemFactory) button = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkListItemFactory) list = gtk_signal_list_item_factory_new ();

  g_signal_connect (button, "setup", G_CALLBACK (on_setup_cpu), GINT_TO_POINTER (-1));
  g_signal_connect (list, "setup", G_CALLBACK (on_setup_cpu), GINT_TO_POINTER (CPU_LIST_CHARS));
  gtk_drop_down_set_list_factory (cpus, list);
  gtk_drop_down_set_factory (cpus, button);

  /* Before GTK 4.12 a search finds only the starts of titles. */
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (cpus), "search-match-mode") != NULL)
    g_object_set (cpus, "search-match-mode", GTK_STRING_FILTER_MATCH_MODE_SUBSTRING, NULL);
}

static void
ps_event_browser_init (PsEventBrowser *self)
{
  self->updating = TRUE;
  self->ticks = ps_event_ticks_new ();
  self->cpu_ids = g_ptr_array_new_with_free_func (g_free);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_entry_set_key_capture_widget (GTK_SEARCH_ENTRY (self->search),
                                           GTK_WIDGET (self->list));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "events.copy-spec", FALSE);
  set_up_cpus (self->cpus);
  ps_event_view_set_model (self->list, G_LIST_MODEL (self->model), self->ticks);
  update_status (self);

  g_signal_connect_object (self->ticks, "changed", G_CALLBACK (update_status), self,
                           G_CONNECT_SWAPPED);
  ps_catalog_sources_watch (G_CALLBACK (load), self);
}

static PsEventBrowser *
start (PsEventBrowser *self, GtkWidget *parent, const char *title)
{
  list_cpus (self);
  self->updating = FALSE;
  load (self);

  ps_dialog_present (parent, GTK_WIDGET (self), title, WIDTH, HEIGHT, self->picked != NULL);
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  return self;
}

PsEventBrowser *
ps_event_browser_present (GtkWidget *parent, PsProfile *profile)
{
  PsEventBrowser *self = g_object_new (PS_TYPE_EVENT_BROWSER, NULL);

  if (profile != NULL)
    {
      self->recorded_cpu = g_strdup (profile->info->cpuid);
      ps_event_catalog_set_profile (self->model, profile);
    }
  return start (self, parent, _ ("Events"));
}

PsEventBrowser *
ps_event_browser_pick (GtkWidget *parent,
                       PsEventsPickedFunc func,
                       gpointer data,
                       GDestroyNotify destroy)
{
  PsEventBrowser *self = g_object_new (PS_TYPE_EVENT_BROWSER, NULL);

  self->picked = func;
  self->picked_data = data;
  self->picked_destroy = destroy;

  gtk_widget_set_visible (GTK_WIDGET (self->cpus), FALSE);
  gtk_widget_set_visible (self->commands, FALSE);
  gtk_widget_set_visible (self->accept, TRUE);
  return start (self, parent, _ ("Choose Events"));
}
