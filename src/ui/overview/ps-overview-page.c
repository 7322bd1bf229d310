#include "config.h"

#include "ps-columns-layout.h"
#include "ps-command-line.h"
#include "ps-cost-summary.h"
#include "ps-feature.h"
#include "ps-finding-card.h"
#include "ps-health-view.h"
#include "ps-profile-summary.h"
#include "ps-properties.h"
#include "ps-stat-card.h"
#include "ps-top-list.h"

#define CARD_WIDTH 120
#define LIST_WIDTH 360

#define PS_TYPE_OVERVIEW_PAGE (ps_overview_page_get_type ())

/* Its template binds to "summary", a PsProfileSummary, to "findings", and to "result", a
 * PsCostSummary. */
G_DECLARE_FINAL_TYPE (PsOverviewPage, ps_overview_page, PS, OVERVIEW_PAGE, PsPage)

struct _PsOverviewPage
{
  PsPage parent_instance;

  PsProfileSummary *summary;
  PsFindingList *findings;
  PsWorker *finder;
  GtkWidget *findings_box, *cards, *tops;
  GtkListBox *finding_list;
  PsCommandLine *command;
  PsHealthView *health;
  PsTopList *functions;
  GtkListBox *facts;
  GtkBox *sections;
};

G_DEFINE_FINAL_TYPE (PsOverviewPage, ps_overview_page, PS_TYPE_PAGE)

static PsProfileSummary *
get_summary (PsOverviewPage *self)
{
  return self->summary;
}

static PsFindingList *
get_findings (PsOverviewPage *self)
{
  return self->findings;
}

static GtkWidget *
new_finding (gpointer row, gpointer data)
{
  return ps_finding_card_new (row);
}

static void
on_finding_activated (PsOverviewPage *self, PsFindingCard *card)
{
  ps_finding_card_follow (card);
}

/* Takes @findings, which may be NULL. */
static void
show_findings (gpointer page, gpointer findings, const GError *error)
{
  PsOverviewPage *self = page;
  g_autoptr (GListModel) rows = NULL;
  gboolean has_any = FALSE;

  g_clear_object (&self->findings);
  self->findings = findings;
  ps_notify_changes (self);

  if (findings != NULL)
    g_object_get (findings, "rows", &rows, "has-any", &has_any, NULL);
  gtk_list_box_bind_model (self->finding_list, rows, new_finding, NULL, NULL);
  gtk_widget_set_visible (self->findings_box, has_any);
}

static gpointer
search (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_finding_list_new (selection, cancellable);
}

static GtkWidget *
new_fact (gpointer row, gpointer data)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkWidget *name = gtk_label_new (NULL);
  GtkWidget *value = g_object_new (GTK_TYPE_LABEL, "selectable", TRUE, "hexpand", TRUE, "xalign",
                                   1.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);

  g_object_bind_property (row, "name", name, "label", G_BINDING_SYNC_CREATE);
  g_object_bind_property (row, "value", value, "label", G_BINDING_SYNC_CREATE);
  g_object_bind_property (row, "value", value, "tooltip-text", G_BINDING_SYNC_CREATE);
  gtk_widget_add_css_class (name, "dim-label");
  gtk_box_append (box, name);
  gtk_box_append (box, value);
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, "focusable",
                       FALSE, NULL);
}

static gpointer
summarize (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  return ps_cost_summary_new (selection);
}

static void
ps_overview_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { summarize, ps_page_apply_result, NULL, g_object_unref };
  static const PsJob search_job = { search, show_findings, NULL, g_object_unref };
  PsOverviewPage *self = PS_OVERVIEW_PAGE (page);
  PsSession *session = ps_page_get_session (page);

  if (changes & PS_CHANGE_PROFILE)
    {
      g_autoptr (GListModel) facts = NULL;

      g_clear_object (&self->summary);
      self->summary = ps_profile_summary_new (ps_session_get_profile (session),
                                              ps_session_get_health (session));
      ps_notify_changes (self);

      g_object_get (self->summary, "facts", &facts, NULL);
      gtk_list_box_bind_model (self->facts, facts, new_fact, NULL, NULL);
      ps_window_sync_overview_sections (ps_window_for_widget (GTK_WIDGET (self)), self->sections);
    }

  if (changes & PS_CHANGE_SELECTION)
    {
      ps_page_compute (page, &job, NULL);
      ps_worker_submit (self->finder, &search_job, ps_session_get_selection (session), NULL);
    }
}

/* A binding keeps its last value, and these hold ids of the profile that has gone. */
static void
ps_overview_page_reset (PsPage *page)
{
  PsOverviewPage *self = PS_OVERVIEW_PAGE (page);

  g_clear_object (&self->summary);
  ps_worker_cancel (self->finder);
  show_findings (self, NULL, NULL);
  ps_health_view_set_model (self->health, NULL);
  ps_top_list_set_model (self->functions, NULL);
}

static void
ps_overview_page_add_command (PsPage *page, GPtrArray *arguments)
{
  g_ptr_array_add (arguments, g_strdup ("report"));
  g_ptr_array_add (arguments, g_strdup ("--limit=" G_STRINGIFY (PS_SUMMARY_FUNCTIONS)));
}

static void
on_activated (PsOverviewPage *self, PsSummaryRow *row)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  PsQuery *query = ps_session_get_query (session);
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (query));
  PsSubject subject = ps_summary_row_get_subject (row);

  if (subject == PS_SUBJECT_FUNCTION)
    ps_session_select_function (session, ps_summary_row_get_id (row));
  ps_summary_row_narrow (row, spec);
  ps_query_set_spec (query, spec, NULL);
  gtk_widget_activate_action (
      GTK_WIDGET (self), "win.page", "s",
      subject == PS_SUBJECT_BINARY || subject == PS_SUBJECT_EVENT ? "functions" : "call-graph");
}

static void
ps_overview_page_dispose (GObject *object)
{
  G_OBJECT_CLASS (ps_overview_page_parent_class)->dispose (object);

  g_clear_pointer (&PS_OVERVIEW_PAGE (object)->finder, ps_worker_free);
}

static void
ps_overview_page_finalize (GObject *object)
{
  g_clear_object (&PS_OVERVIEW_PAGE (object)->findings);
  g_clear_object (&PS_OVERVIEW_PAGE (object)->summary);

  G_OBJECT_CLASS (ps_overview_page_parent_class)->finalize (object);
}

static void
ps_overview_page_class_init (PsOverviewPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ps_overview_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = ps_overview_page_finalize;
  page_class->reset = ps_overview_page_reset;
  page_class->update = ps_overview_page_update;
  page_class->add_command = ps_overview_page_add_command;

  PS_INSTALL_PROPERTIES (klass, { "summary", PS_TYPE_PROFILE_SUMMARY, get_summary },
                         { "findings", PS_TYPE_FINDING_LIST, get_findings });

  g_type_ensure (PS_TYPE_COMMAND_LINE);
  g_type_ensure (PS_TYPE_COST_SUMMARY);
  g_type_ensure (PS_TYPE_HEALTH_VIEW);
  g_type_ensure (PS_TYPE_STAT_CARD);
  g_type_ensure (PS_TYPE_TOP_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/overview/ps-overview-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, command);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, health);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, functions);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, facts);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, sections);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, findings_box);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, finding_list);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, cards);
  gtk_widget_class_bind_template_child (widget_class, PsOverviewPage, tops);
  gtk_widget_class_bind_template_callback (widget_class, on_finding_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
}

static void
ps_overview_page_init (PsOverviewPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->finder = ps_worker_new (self);
  ps_command_line_limit_lines (self->command, 3);
  gtk_widget_set_layout_manager (self->cards, ps_columns_layout_new (CARD_WIDTH, 12));
  gtk_widget_set_layout_manager (self->tops, ps_columns_layout_new (LIST_WIDTH, 18));
}

static void
window_added (PsWindow *window)
{
  ps_window_add_page (window, "overview", PS_TYPE_OVERVIEW_PAGE);
}

const PsFeature ps_feature_overview = { NULL, window_added };
