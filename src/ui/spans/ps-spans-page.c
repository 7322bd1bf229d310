#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-compare-table.h"
#include "ps-needs.h"
#include "ps-span-chooser.h"
#include "ps-span-comparison.h"
#include "ps-span-histogram-view.h"
#include "ps-span-list.h"
#include "ps-span-output.h"

#define PS_TYPE_SPANS_PAGE (ps_spans_page_get_type ())
G_DECLARE_FINAL_TYPE (PsSpansPage, ps_spans_page, PS, SPANS_PAGE, PsPage)

/* Looking at spans changes no other page. They enter the query only when the user keeps some. */
struct _PsSpansPage
{
  PsPage parent_instance;

  GtkWidget *costs;
  PsSpanChooser *chooser;
  PsSpanHistogramView *histogram;
  GtkStack *views;
  PsTableView *table;
  GtkBox *comparison;
  GtkLabel *verdict, *message;
  PsPage *changes; /* a PsCompareTable */

  gboolean compares, only_work;
};

G_DEFINE_FINAL_TYPE (PsSpansPage, ps_spans_page, PS_TYPE_PAGE)

/* It goes to the worker as a request, and comes back filled. */
typedef struct
{
  char *events;
  gboolean compares, only_work;

  PsSpanList *list;
  PsDiff *diff;
  char *problem; /* why there is no `diff` */
} Work;

static void
work_free (gpointer data)
{
  Work *work = data;

  g_free (work->events);
  g_clear_object (&work->list);
  g_clear_pointer (&work->diff, ps_diff_unref);
  g_free (work->problem);
  g_free (work);
}

static gpointer
run_work (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *request = input;
  PsSpanList *list = ps_span_list_new (selection, request->events, error);
  g_autofree char *event = ps_selection_dup_work_event (selection);
  gboolean wall_clock =
      (selection->profile->has & PS_HAS_WAITS) && (!request->only_work || event == NULL);
  g_autoptr (GError) problem = NULL;
  Work *work;

  if (list == NULL)
    return NULL;

  work = g_new0 (Work, 1);
  work->list = list;
  if (request->compares)
    work->diff = ps_spans_compare (selection, request->events,
                                   wall_clock ? PS_EVENT_WALL_CLOCK : event, cancellable, &problem);
  if (problem != NULL)
    work->problem = g_strdup (problem->message);
  return work;
}

static void
show_view (PsSpansPage *self, const Work *work, gboolean has_rows)
{
  g_autofree char *verdict = work->diff != NULL ? ps_span_comparison_describe (work->diff) : NULL;

  ps_compare_table_show_diff (PS_COMPARE_TABLE (self->changes), work->diff);
  gtk_label_set_text (self->verdict, verdict != NULL ? verdict : "");
  gtk_label_set_text (self->message,
                      work->problem != NULL
                          ? work->problem
                          : _ ("There are no spans in the chosen threads, times and lengths."));
  gtk_stack_set_visible_child_name (self->views, work->diff != NULL                  ? "compare"
                                                 : work->problem == NULL && has_rows ? "longest"
                                                                                     : "message");
  ps_page_set_table (PS_PAGE (self),
                     work->diff != NULL ? ps_page_get_table (self->changes) : self->table);
}

static void
apply_work (gpointer page, gpointer result, const GError *error)
{
  PsSpansPage *self = page;
  Work *work = result;

  if (work == NULL)
    {
      ps_page_show_empty (page, "ps-spans-symbolic", _ ("No Spans"), error->message);
      return;
    }

  ps_span_histogram_view_show (self->histogram, ps_span_list_get_histogram (work->list));
  show_view (self, work, ps_span_list_has_rows (work->list));
  ps_page_apply_result (page, g_steal_pointer (&work->list), NULL);
  ps_table_view_scroll_to (self->table, 0);
  work_free (work);
}

static void
ps_spans_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_work, apply_work, work_free, work_free };
  PsSpansPage *self = PS_SPANS_PAGE (page);
  const PsSelection *selection = ps_session_get_selection (ps_page_get_session (page));
  g_autofree char *work_event = NULL;
  Work work = { NULL, self->compares, self->only_work };

  if (!(changes & PS_CHANGE_SELECTION))
    return;

  ps_span_chooser_set_profile (self->chooser, selection->profile);
  if (selection->spans != NULL)
    ps_span_chooser_set_events (self->chooser, selection->spec->spans.events);

  if (ps_span_chooser_get_events (self->chooser) == NULL)
    {
      g_autofree char *command = ps_need_spell_command (selection->profile, PS_NEED_SPANS);

      ps_page_show_empty (
          page, "ps-spans-symbolic", _ ("No Spans"),
          _ ("No events in this recording mark requests, frames or calls. To time a function:"));
      ps_page_offer_command (page, command);
      return;
    }

  work_event = ps_selection_dup_work_event (selection);
  gtk_widget_set_visible (self->costs,
                          work_event != NULL && (selection->profile->has & PS_HAS_WAITS));
  work.events = g_strdup (ps_span_chooser_get_events (self->chooser));
  ps_page_show_content (page);
  ps_page_compute (page, &job, g_memdup2 (&work, sizeof work));
}

static void
ps_spans_page_reset (PsPage *page)
{
  PsSpansPage *self = PS_SPANS_PAGE (page);

  ps_span_chooser_set_profile (self->chooser, NULL);
  ps_table_view_set_table (self->table, NULL);
  ps_compare_table_show_diff (PS_COMPARE_TABLE (self->changes), NULL);
}

static PsQuery *
get_query (PsSpansPage *self)
{
  return ps_session_get_query (ps_page_get_session (PS_PAGE (self)));
}

/* Puts the shown kind into the query, with the limits of @limits. */
static void
keep_spans (PsSpansPage *self, PsSpanQuery limits)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (get_query (self)));

  ps_span_chooser_set_profile (self->chooser,
                               ps_session_get_profile (ps_page_get_session (PS_PAGE (self))));
  if ((limits.events = g_strdup (ps_span_chooser_get_events (self->chooser))) == NULL)
    return;

  ps_span_query_clear (&spec->spans);
  spec->spans = limits;
  ps_query_set_spec (get_query (self), spec, NULL);
}

static void
on_range_chosen (PsSpansPage *self, guint64 least, guint64 most)
{
  if (least > 0 || most > 0 || ps_query_get_spec (get_query (self))->spans.events != NULL)
    keep_spans (self, (PsSpanQuery){ .least = least, .most = most });
}

/* The lengths of one kind mean nothing for another. */
static void
on_kind_chosen (PsSpansPage *self)
{
  const PsSpanQuery *now = &ps_query_get_spec (get_query (self))->spans;

  if (now->events != NULL)
    keep_spans (self, (PsSpanQuery){ .slowest = now->slowest, .typical = now->typical });
  else
    ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
on_row_activated (PsSpansPage *self, guint row)
{
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (ps_query_get_spec (get_query (self)));

  ps_span_list_narrow (ps_page_get_result (PS_PAGE (self)), row, spec);
  ps_query_set_spec (get_query (self), spec, NULL);
  ps_window_show_page (ps_window_for_widget (GTK_WIDGET (self)), "flame-graph");
}

static void
ps_spans_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsSpansPage *self = PS_SPANS_PAGE (page);
  const char *events = ps_span_chooser_get_events (self->chooser);

  g_ptr_array_add (arguments, g_strdup ("spans"));
  if (self->compares)
    g_ptr_array_add (arguments, g_strdup ("--compare"));
  if (events != NULL && ps_query_get_spec (get_query (self))->spans.events == NULL)
    g_ptr_array_add (arguments, g_strconcat ("--span=", events, NULL));
}

static gboolean
ps_spans_page_applies (const PsProfile *profile)
{
  g_autoptr (GArray) kinds = ps_span_kinds_list (profile);

  return kinds->len > 0;
}

static void
ps_spans_page_constructed (GObject *object)
{
  PsSpansPage *self = PS_SPANS_PAGE (object);

  G_OBJECT_CLASS (ps_spans_page_parent_class)->constructed (object);

  self->changes = ps_compare_table_new (ps_page_get_session (PS_PAGE (self)), NULL, TRUE);
  gtk_widget_set_vexpand (GTK_WIDGET (self->changes), TRUE);
  gtk_box_append (self->comparison, GTK_WIDGET (self->changes));
}

static void
ps_spans_page_class_init (PsSpansPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_spans_page_constructed;
  page_class->needs = PS_HAS_TIMES | PS_HAS_THREADS;
  page_class->applies = ps_spans_page_applies;
  page_class->reset = ps_spans_page_reset;
  page_class->update = ps_spans_page_update;
  page_class->add_command = ps_spans_page_add_command;

  g_type_ensure (PS_TYPE_SPAN_LIST);
  g_type_ensure (PS_TYPE_SPAN_CHOOSER);
  g_type_ensure (PS_TYPE_SPAN_HISTOGRAM_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/spans/ps-spans-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, costs);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, chooser);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, histogram);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, views);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, comparison);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, verdict);
  gtk_widget_class_bind_template_child (widget_class, PsSpansPage, message);
  gtk_widget_class_bind_template_callback (widget_class, on_kind_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_range_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
ps_spans_page_init (PsSpansPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_page_set_table (PS_PAGE (self), self->table);
}

static PsSpansPage *
get_page (gpointer window)
{
  return PS_SPANS_PAGE (ps_window_get_page (window, "spans"));
}

/* @flag is whether @name is @yes. Any name but that and @no is ignored. */
static void
change_flag (GSimpleAction *action,
             GVariant *name,
             const char *yes,
             const char *no,
             PsSpansPage *self,
             gboolean *flag)
{
  const char *text = g_variant_get_string (name, NULL);

  if (!g_str_equal (text, yes) && !g_str_equal (text, no))
    return;

  *flag = g_str_equal (text, yes);
  g_simple_action_set_state (action, name);
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
change_view (GSimpleAction *action, GVariant *name, gpointer window)
{
  change_flag (action, name, "compare", "longest", get_page (window), &get_page (window)->compares);
}

static void
change_cost (GSimpleAction *action, GVariant *name, gpointer window)
{
  change_flag (action, name, "work", "wall-clock", get_page (window),
               &get_page (window)->only_work);
}

static void
activate_keep (GSimpleAction *action, GVariant *name, gpointer window)
{
  const char *text = g_variant_get_string (name, NULL);
  PsSpanQuery limits = { .typical = g_str_equal (text, "typical") };

  if (limits.typical || g_str_equal (text, "all") ||
      ps_span_query_parse (&limits, "--slowest", text, NULL))
    keep_spans (get_page (window), limits);
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "spans-view", NULL, "s", "'longest'", change_view },
    { "spans-cost", NULL, "s", "'wall-clock'", change_cost },
    { "keep-spans", activate_keep, "s" },
  };

  ps_window_add_page (window, "spans", PS_TYPE_SPANS_PAGE);
  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
}

const PsFeature ps_feature_spans = { .window_added = window_added };
