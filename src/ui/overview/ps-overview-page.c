#include "config.h"

#include "ps-cost-columns.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-health-view.h"
#include "ps-shell.h"
#include "ps-sums.h"
#include "ps-text.h"
#include "ps-top-list.h"

#include <glib/gi18n.h>

#define N_FUNCTIONS 10
#define N_OTHERS 5
#define N_EVENTS 24

#define PS_TYPE_OVERVIEW_PAGE (ps_overview_page_get_type ())

G_DECLARE_FINAL_TYPE (PsOverviewPage, ps_overview_page, PS, OVERVIEW_PAGE, PsPage)

struct _PsOverviewPage
{
  PsPage parent_instance;

  GtkLabel *command, *machine, *duration, *cost, *cost_title, *samples, *n_threads, *lost;
  PsHealthView *health;
  GtkWidget *tops;
  PsTopList *functions, *binaries, *threads, *events;
  GtkListBox *facts;
  GtkBox *sections;
};

G_DEFINE_FINAL_TYPE (PsOverviewPage, ps_overview_page, PS_TYPE_PAGE)

typedef struct
{
  PsSelection *selection;
  GArray *functions, *binaries, *threads;
} Tops;

static void
take_text (GtkLabel *label, char *text)
{
  gtk_label_set_text (label, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), text);
  g_free (text);
}

static void
tops_free (gpointer data)
{
  Tops *tops = data;

  g_array_unref (tops->functions);
  g_array_unref (tops->binaries);
  g_array_unref (tops->threads);
  ps_selection_unref (tops->selection);
  g_free (tops);
}

static gpointer
sum_tops (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Tops tops = { ps_selection_ref (selection), ps_sum_functions (selection), ps_sum_dsos (selection),
                ps_sum_threads (selection) };

  return g_memdup2 (&tops, sizeof tops);
}

static void
show_top (
    PsOverviewPage *self, PsTopList *list, const PsSelection *selection, GArray *sums, guint n)
{
  const PsProfile *profile = selection->profile;
  guint i;

  for (i = 0; i < MIN (n, sums->len) && g_array_index (sums, PsSum, i).self.samples > 0; i++)
    {
      const PsSum *sum = &g_array_index (sums, PsSum, i);
      double share = ps_selection_share (selection, sum->self);
      g_autofree char *value = ps_format_share (share);
      g_autofree char *cost = ps_format_cost (selection, sum->self);
      PsCell name = { 0 };
      const char *whole;

      if (list == self->functions)
        {
          const PsFunction *function = &profile->functions[sum->id];

          ps_cell_set_function (&name, profile, sum->id, sum->inlined);
          whole = function->signature;
          if (sum->id >= PS_N_FIXED_FUNCTIONS)
            name.detail = g_strdup (profile->dsos[function->dso].name);
        }
      else if (list == self->binaries)
        {
          name.text = g_strdup (profile->dsos[sum->id].name);
          whole = profile->dsos[sum->id].path;
        }
      else
        {
          name.text = g_strdup (profile->threads[sum->id].comm);
          name.detail = g_strdup_printf ("%d", profile->threads[sum->id].tid);
          whole = name.text;
        }

      name.tooltip = g_strjoin ("\n", whole != NULL ? whole : name.text, cost, NULL);
      ps_top_list_set_row (list, i, sum->id, &name, value, share);
    }

  ps_top_list_set_length (list, i);
}

static void
apply_tops (gpointer owner, gpointer result, const GError *error)
{
  PsOverviewPage *self = owner;
  Tops *tops = result;

  show_top (self, self->functions, tops->selection, tops->functions, N_FUNCTIONS);
  show_top (self, self->binaries, tops->selection, tops->binaries, N_OTHERS);
  show_top (self, self->threads, tops->selection, tops->threads, N_OTHERS);
  gtk_widget_set_visible (self->tops, tops->selection->matched.samples > 0);
  ps_release_later (tops, tops_free);
}

/* Takes @value, which may be NULL. */
static void
add_fact (PsOverviewPage *self, const char *title, char *value)
{
  GtkWidget *box, *name, *text;

  if (value == NULL)
    return;

  box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  name = g_object_new (GTK_TYPE_LABEL, "label", title, NULL);
  text = g_object_new (GTK_TYPE_LABEL, "selectable", TRUE, "hexpand", TRUE, "xalign", 1.0,
                       "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  take_text (GTK_LABEL (text), value);
  gtk_widget_add_css_class (name, "dim-label");
  gtk_box_append (GTK_BOX (box), name);
  gtk_box_append (GTK_BOX (box), text);
  gtk_list_box_append (self->facts, g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box,
                                                  "activatable", FALSE, "focusable", FALSE, NULL));
}

static char *
dup_command (const PsProfile *profile)
{
  char **words = profile->info->command_line;
  g_autofree char *program = NULL;
  GString *command;

  if (words == NULL || words[0] == NULL)
    return NULL;

  program = g_path_get_basename (words[0]);
  command = g_string_new (program);
  for (char **word = words + 1; *word != NULL; word++)
    {
      g_autofree char *quoted = ps_shell_quote (*word);

      g_string_append_printf (command, " %s", quoted);
    }
  return g_string_free (command, FALSE);
}

static void
show_facts (PsOverviewPage *self, const PsProfile *profile)
{
  const PsFileInfo *info = profile->info;
  g_autoptr (GDateTime) date =
      info->modified > 0 ? g_date_time_new_from_unix_local (info->modified) : NULL;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *cpus =
      g_strdup_printf (ngettext ("%u CPU", "%u CPUs", info->n_cpus), info->n_cpus);
  g_autofree char *command = dup_command (profile);
  const char *parts[] = { info->hostname, info->cpu_description, info->n_cpus > 0 ? cpus : NULL };
  g_auto (GStrv) known = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL && parts[i][0] != '\0')
      g_strv_builder_add (builder, parts[i]);
  known = g_strv_builder_end (builder);
  take_text (self->machine, g_strjoinv (" · ", known));
  gtk_widget_set_visible (GTK_WIDGET (self->machine), known[0] != NULL);

  /* A command line can be megabytes long. */
  if (command != NULL)
    take_text (self->command,
               g_utf8_substring (command, 0, MIN (g_utf8_strlen (command, -1), 1000)));
  gtk_widget_set_visible (GTK_WIDGET (self->command), command != NULL);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->command)),
                          command != NULL || known[0] != NULL);

  take_text (self->duration,
             ps_format_duration (profile->totals.last_time - profile->totals.first_time));
  take_text (self->samples, ps_format_count (profile->samples.n));
  take_text (self->n_threads, ps_format_count (profile->totals.n_tids));
  /* Newer kernels report one loss in both ways. */
  take_text (self->lost,
             ps_format_count (MAX (profile->totals.lost_samples, profile->totals.lost_events)));

  add_fact (self, _ ("File"), ps_text_sanitize (profile->path, -1));
  add_fact (self, _ ("Size"), g_format_size (info->size));
  add_fact (self, _ ("Modified"), date != NULL ? g_date_time_format (date, "%x %X") : NULL);
  add_fact (self, _ ("Kernel"), g_strdup (info->os_release));
  add_fact (self, _ ("Architecture"), g_strdup (info->machine));
  add_fact (self, _ ("Memory"), info->total_memory > 0 ? g_format_size (info->total_memory) : NULL);
  add_fact (self, _ ("perf Version"), g_strdup (info->perf_version));
}

static void
show_events (PsOverviewPage *self, const PsProfile *profile)
{
  guint n = 0;

  for (guint32 i = 0; i < profile->n_events && n < N_EVENTS; i++)
    {
      const PsEvent *event = &profile->events[i];
      g_autofree char *samples = ps_format_value (event->total.samples, PS_UNIT_SAMPLES);
      PsCell name = { 0 };

      if (event->total.samples == 0 && profile->n_events > N_EVENTS)
        continue;

      name.text = g_strdup (event->name);
      name.tooltip = g_strdup (event->name);
      if (event->unit != PS_UNIT_SAMPLES)
        name.detail = ps_format_value (event->total.period, event->unit);
      ps_top_list_set_row (self->events, n++, i, &name, samples, -1);
    }
  ps_top_list_set_length (self->events, n);
}

static void
show_cost (PsOverviewPage *self, const PsSelection *selection)
{
  const char *title = _ ("All Events");

  if (selection->event != PS_NONE)
    title = selection->profile->events[selection->event].name;
  else if (selection->samples == &selection->profile->wall_clock)
    title = _ ("Wall-Clock Time");

  take_text (self->cost, ps_format_cost (selection, selection->total));
  take_text (self->cost_title, g_strdup (title));
}

static void
ps_overview_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { sum_tops, apply_tops, NULL, tops_free };
  PsOverviewPage *self = PS_OVERVIEW_PAGE (page);
  PsSession *session = ps_page_get_session (page);

  if (changes & PS_CHANGE_PROFILE)
    {
      show_facts (self, ps_session_get_profile (session));
      show_events (self, ps_session_get_profile (session));
      ps_health_view_show (self->health, session);
      ps_window_sync_overview_sections (ps_window_for_widget (GTK_WIDGET (self)), self->sections);
    }

  if (changes & PS_CHANGE_SELECTION)
    {
      show_cost (self, ps_session_get_selection (session));
      ps_page_compute (page, &job, NULL);
    }
}

static void
ps_overview_page_reset (PsPage *page)
{
  PsOverviewPage *self = PS_OVERVIEW_PAGE (page);
  GtkWidget *row;

  while ((row = gtk_widget_get_first_child (GTK_WIDGET (self->facts))) != NULL)
    gtk_list_box_remove (self->facts, row);
  ps_health_view_show (self->health, NULL);
  gtk_widget_set_visible (self->tops, FALSE);
}

static void
ps_overview_page_add_command (PsPage *page, GPtrArray *arguments)
{
  g_ptr_array_add (arguments, g_strdup ("report"));
  g_ptr_array_add (arguments, g_strdup ("--limit=" G_STRINGIFY (N_FUNCTIONS)));
}

static void
on_activated (PsTopList *list, guint id, PsOverviewPage *self)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  const PsProfile *profile = ps_session_get_profile (session);
  g_autoptr (PsQuerySpec) spec =
      ps_query_spec_copy (ps_query_get_spec (ps_session_get_query (session)));

  if (list == self->functions)
    ps_session_select_function (session, id);
  else if (list == self->binaries)
    {
      ps_query_spec_remove_filters (spec, PS_FILTER_DSO);
      ps_query_spec_add_text (spec, PS_FILTER_DSO, profile->dsos[id].name, FALSE);
    }
  else if (list == self->threads)
    {
      ps_query_spec_remove_filters (spec, PS_FILTER_TID);
      ps_query_spec_add_number (spec, PS_FILTER_TID, profile->threads[id].tid);
    }
  else
    {
      g_autofree char *key = ps_event_dup_key (profile, id);

      ps_query_spec_set_event (spec, key);
      spec->by_weight = FALSE;
    }

  ps_query_set_spec (ps_session_get_query (session), spec, NULL);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.page", "s",
                              list == self->functions || list == self->threads ? "call-graph"
                                                                               : "functions");
}

static void
ps_overview_page_class_init (PsOverviewPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  page_class->reset = ps_overview_page_reset;
  page_class->update = ps_overview_page_update;
  page_class->add_command = ps_overview_page_add_command;

  g_type_ensure (PS_TYPE_HEALTH_VIEW);
  g_type_ensure (PS_TYPE_TOP_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/overview/ps-overview-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, command);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, machine);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, duration);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, cost);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, cost_title);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, samples);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, n_threads);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, lost);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, health);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, tops);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, functions);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, binaries);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, threads);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, events);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, facts);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, sections);
}

static void
ps_overview_page_init (PsOverviewPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_direction (GTK_WIDGET (self->command), GTK_TEXT_DIR_LTR);
  gtk_widget_set_visible (self->tops, FALSE);
  ps_top_list_offer_function_menu (self->functions);

  g_signal_connect (self->functions, "activated", G_CALLBACK (on_activated), self);
  g_signal_connect (self->binaries, "activated", G_CALLBACK (on_activated), self);
  g_signal_connect (self->threads, "activated", G_CALLBACK (on_activated), self);
  g_signal_connect (self->events, "activated", G_CALLBACK (on_activated), self);
}

static void
window_added (PsWindow *window)
{
  ps_window_add_page (window, "overview", PS_TYPE_OVERVIEW_PAGE);
}

const PsFeature ps_feature_overview = { NULL, window_added };
