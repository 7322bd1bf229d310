#include "config.h"

#include <glib/gi18n.h>

#include "ps-chart-view.h"
#include "ps-feature.h"
#include "ps-frame-page.h"
#include "ps-timeline.h"

#define PS_TYPE_STACK_CHART_PAGE (ps_stack_chart_page_get_type ())
G_DECLARE_FINAL_TYPE (PsStackChartPage, ps_stack_chart_page, PS, STACK_CHART_PAGE, PsFramePage)

struct _PsStackChartPage
{
  PsFramePage parent_instance;

  PsChartView *view;
  GtkToggleButton *waits;
  GtkWidget *tools;
  GMenuModel *frame_menu;

  PsQuerySpec *spec; /* that the view shows, or is about to */
  PsWorker *finder;
};

G_DEFINE_FINAL_TYPE (PsStackChartPage, ps_stack_chart_page, PS_TYPE_FRAME_PAGE)

static void
show_unusual (gpointer owner, gpointer result, const GError *error)
{
  PsStackChartPage *self = owner;
  PsUnusual *unusual = result;
  gboolean has_any = unusual != NULL && unusual->n_stretches > 0;

  ps_chart_view_set_unusual (self->view, unusual);
  gtk_widget_action_set_enabled (owner, "chart.next-unusual", has_any);
  gtk_widget_action_set_enabled (owner, "chart.previous-unusual", has_any);
}

static gpointer
run_unusual (PsSelection *selection, gpointer chart, GCancellable *cancellable, GError **error)
{
  return ps_unusual_new (chart, cancellable);
}

static void
show_chart (PsStackChartPage *self, PsChart *chart)
{
  static const PsJob job = { run_unusual, show_unusual, (GDestroyNotify) ps_chart_unref,
                             (GDestroyNotify) ps_unusual_unref };

  ps_worker_cancel (self->finder);
  ps_chart_view_set_chart (self->view, chart);
  ps_frame_page_search_in (PS_FRAME_PAGE (self), chart != NULL ? chart->selection : NULL);
  show_unusual (self, NULL, NULL);
  if (chart != NULL)
    ps_worker_submit (self->finder, &job, NULL, ps_chart_ref (chart));
}

static gpointer
run_chart (PsSelection *selection, gpointer spec, GCancellable *cancellable, GError **error)
{
  return ps_chart_new_for_spec (selection, spec, cancellable, error);
}

static void
apply_chart (gpointer owner, gpointer result, const GError *error)
{
  g_autoptr (PsChart) chart = result;

  if (chart == NULL)
    ps_page_show_empty (owner, "dialog-warning-symbolic", _ ("No Stack Chart"), error->message);
  else if (ps_page_check_samples (owner, chart->selection) && chart->n_lanes == 0)
    ps_page_show_empty (owner, "action-unavailable-symbolic", _ ("No Stack Chart"),
                        _ ("These samples do not say when they were taken."));

  show_chart (owner, chart != NULL && chart->n_lanes > 0 ? g_steal_pointer (&chart) : NULL);
}

static void
on_waits_toggled (PsPage *page)
{
  ps_page_invalidate (page, PS_CHANGE_SELECTION);
}

/* A drag changes only the time range, and so costs the chart nothing. */
static void
ps_stack_chart_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_chart, apply_chart, (GDestroyNotify) ps_query_spec_free,
                             (GDestroyNotify) ps_chart_unref };
  PsStackChartPage *self = PS_STACK_CHART_PAGE (page);
  const PsSelection *selection = ps_session_get_selection (ps_page_get_session (page));
  g_autoptr (PsQuerySpec) spec =
      ps_chart_widen_spec (selection, gtk_toggle_button_get_active (self->waits));

  PS_PAGE_CLASS (ps_stack_chart_page_parent_class)->update (page, changes);
  gtk_widget_set_visible (GTK_WIDGET (self->waits), ps_chart_lacks_waits (selection));
  if (self->spec != NULL && ps_query_spec_equal (self->spec, spec))
    return;

  g_clear_pointer (&self->spec, ps_query_spec_free);
  self->spec = ps_query_spec_copy (spec);
  ps_page_compute (page, &job, g_steal_pointer (&spec));
}

static void
ps_stack_chart_page_reset (PsPage *page)
{
  PsStackChartPage *self = PS_STACK_CHART_PAGE (page);

  g_clear_pointer (&self->spec, ps_query_spec_free);
  show_chart (self, NULL);
  PS_PAGE_CLASS (ps_stack_chart_page_parent_class)->reset (page);
}

static void
ps_stack_chart_page_add_command (PsPage *page, GPtrArray *arguments)
{
  g_ptr_array_add (arguments, g_strdup ("export"));
  g_ptr_array_add (arguments, g_strdup ("--view=stack-chart"));
  g_ptr_array_add (arguments, g_strdup ("--output=stack-chart.svg"));
  if (!gtk_toggle_button_get_active (PS_STACK_CHART_PAGE (page)->waits))
    g_ptr_array_add (arguments, g_strdup ("--no-waits"));
}

static void
go_to_unusual (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsChartView *view = PS_STACK_CHART_PAGE (widget)->view;

  ps_chart_view_go_to_unusual (view, g_str_equal (action, "chart.next-unusual"));
  gtk_widget_grab_focus (GTK_WIDGET (view));
}

static void
select_time (GtkWidget *widget, const char *action, GVariant *parameter)
{
  ps_chart_view_select_frame_time (PS_STACK_CHART_PAGE (widget)->view);
}

static void
ps_stack_chart_page_constructed (GObject *object)
{
  PsStackChartPage *self = PS_STACK_CHART_PAGE (object);

  G_OBJECT_CLASS (ps_stack_chart_page_parent_class)->constructed (object);
  self->view = ps_chart_view_new (ps_page_get_session (PS_PAGE (self)));
  ps_frame_page_setup (PS_FRAME_PAGE (self), PS_FRAME_VIEW (self->view), self->tools,
                       self->frame_menu);
  show_unusual (self, NULL, NULL);
}

static void
ps_stack_chart_page_dispose (GObject *object)
{
  PsStackChartPage *self = PS_STACK_CHART_PAGE (object);

  g_clear_pointer (&self->finder, ps_worker_free);
  g_clear_pointer (&self->spec, ps_query_spec_free);

  G_OBJECT_CLASS (ps_stack_chart_page_parent_class)->dispose (object);
}

static void
ps_stack_chart_page_class_init (PsStackChartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_stack_chart_page_constructed;
  G_OBJECT_CLASS (klass)->dispose = ps_stack_chart_page_dispose;
  page_class->needs = PS_HAS_TIMES;
  page_class->applies = ps_timeline_suits;
  page_class->reset = ps_stack_chart_page_reset;
  page_class->update = ps_stack_chart_page_update;
  page_class->add_command = ps_stack_chart_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH
                                               "/stack-chart/ps-stack-chart-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsStackChartPage, waits);
  gtk_widget_class_bind_template_child (widget_class, PsStackChartPage, tools);
  gtk_widget_class_bind_template_child (widget_class, PsStackChartPage, frame_menu);
  gtk_widget_class_bind_template_callback (widget_class, on_waits_toggled);

  gtk_widget_class_install_action (widget_class, "chart.next-unusual", NULL, go_to_unusual);
  gtk_widget_class_install_action (widget_class, "chart.previous-unusual", NULL, go_to_unusual);
  gtk_widget_class_install_action (widget_class, "chart.select-time", NULL, select_time);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, 0, "chart.next-unusual", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, GDK_SHIFT_MASK,
                                       "chart.previous-unusual", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_t, 0, "chart.select-time", NULL);
}

static void
ps_stack_chart_page_init (PsStackChartPage *self)
{
  self->finder = ps_worker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
on_startup (PsApplication *application)
{
  const char *group = _ ("Stack Chart");

  ps_application_add_shortcut (application, group, _ ("Zoom in or out"), "plus minus", NULL);
  ps_application_add_shortcut (application, group, _ ("Scroll through time"),
                               "<Shift>Left <Shift>Right", NULL);
  ps_application_add_shortcut (application, group, _ ("Next or previous unusual stretch"),
                               "n <Shift>n", NULL);
  ps_application_add_shortcut (application, group, _ ("Select the frame’s time"), "t", NULL);
}

static void
on_window_added (PsWindow *window)
{
  ps_window_add_page (window, "stack-chart", PS_TYPE_STACK_CHART_PAGE);
}

const PsFeature ps_feature_stack_chart = { on_startup, on_window_added };
