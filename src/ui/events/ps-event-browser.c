#include "config.h"

#include "ps-event-browser.h"

#include <glib/gi18n.h>

#include "ps-application.h"
#include "ps-catalog-sources.h"
#include "ps-compat.h"
#include "ps-event-details.h"
#include "ps-event-view.h"
#include "ps-settings.h"
#include "ps-window.h"

#define WIDTH 980
#define HEIGHT 600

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
  guint n_fixed_cpus; /* the rows before the catalogs' models */
  gboolean asks_perf;
  gboolean updating; /* the program is setting the controls */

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

/* Replaces the rows after the first @n_kept, and keeps the choice where it is still there. */
static void
set_choices (GtkDropDown *drop_down, guint n_kept, const GPtrArray *values)
{
  GtkStringList *strings = get_strings (drop_down);
  guint selected = gtk_drop_down_get_selected (drop_down);
  g_autofree char *choice = g_strdup (get_choice (drop_down));
  g_autofree const char **rows = g_new0 (const char *, values->len + 1);
  guint position = selected < n_kept ? selected : 0;

  for (guint i = 0; i < values->len; i++)
    {
      rows[i] = values->pdata[i];
      if (selected >= n_kept && g_strcmp0 (rows[i], choice) == 0)
        position = n_kept + i;
    }

  gtk_string_list_splice (strings, n_kept,
                          g_list_model_get_n_items (G_LIST_MODEL (strings)) - n_kept, rows);
  gtk_drop_down_set_selected (drop_down, position);
}

static void
update_status (PsEventBrowser *self)
{
  guint n_found = g_list_model_get_n_items (G_LIST_MODEL (self->model));
  g_autofree char *text = ps_event_ticks_dup_summary (self->ticks);
  gboolean has_ticks = text != NULL, can_sample = ps_event_ticks_can_sample (self->ticks);

  if (!has_ticks)
    text = g_strdup_printf (ngettext ("%u event or metric", "%u events and metrics", n_found),
                            n_found);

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
  guint cpu = gtk_drop_down_get_selected (self->cpus);

  options.cpu = cpu < self->n_fixed_cpus ? self->cpu_ids->pdata[cpu] : get_choice (self->cpus);
  options.flags = PS_CATALOG_GENERIC | PS_CATALOG_SYSFS | PS_CATALOG_INSTALLED |
                  (self->asks_perf ? PS_CATALOG_PERF_LIST : 0);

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
  g_autofree char *cpu = g_strdup (get_choice (self->cpus));

  self->updating = TRUE;
  set_choices (self->cpus, self->n_fixed_cpus, catalog->models);
  set_choices (self->pmus, 1, pmus);
  set_choices (self->topics, 1, topics);
  self->updating = FALSE;

  on_selection_changed (self);
  apply_filter (self);

  /* The chosen model has gone with its catalog. */
  if (g_strcmp0 (cpu, get_choice (self->cpus)) != 0)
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
ask_perf (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PS_EVENT_BROWSER (widget)->asks_perf = TRUE;
  load (PS_EVENT_BROWSER (widget));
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
  gtk_widget_class_install_action (widget_class, "events.ask-perf", NULL, ask_perf);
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
  ps_event_view_set_model (self->list, G_LIST_MODEL (self->model), self->ticks);
  update_status (self);

  g_signal_connect_object (self->ticks, "changed", G_CALLBACK (update_status), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (ps_settings_get (), "changed::" PS_CATALOG_PATHS_KEY, G_CALLBACK (load),
                           self, G_CONNECT_SWAPPED);
}

static void
add_cpu (PsEventBrowser *self, const char *title, const char *id)
{
  gtk_string_list_append (get_strings (self->cpus), title);
  g_ptr_array_add (self->cpu_ids, g_strdup (id));
  self->n_fixed_cpus++;
}

static PsEventBrowser *
start (PsEventBrowser *self, GtkWidget *parent, const char *title)
{
  add_cpu (self, _ ("This Computer"), NULL);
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
  const char *given = ps_application_get_cpuid (PS_APPLICATION_DEFAULT);

  if (given != NULL)
    add_cpu (self, given, given);
  if (profile != NULL && profile->info->cpuid != NULL)
    add_cpu (self, _ ("Recording’s CPU"), profile->info->cpuid);

  if (profile != NULL)
    ps_event_catalog_set_profile (self->model, profile);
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
