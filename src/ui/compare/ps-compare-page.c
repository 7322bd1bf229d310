#include "config.h"

#include "ps-compare-page.h"

#include <glib/gi18n.h>

#include "ps-compare-flame.h"
#include "ps-compare-sides.h"
#include "ps-compare-table.h"
#include "ps-feature.h"
#include "ps-text.h"

struct _PsComparePage
{
  PsPage parent_instance;

  GtkStack *stack, *results, *view_stack, *view_options;
  GtkWidget *notes_bar;
  GtkLabel *loading_label, *sides_label, *findings, *overall, *notes, *method;
  GtkBox *sides;
  AdwStatusPage *refusal;
  PsPage *views[PS_N_COMPARE_VIEWS];

  PsComparison *comparison;
  PsCompareChoices choices;
  PsDiff *diff;
};

typedef struct
{
  GPtrArray *others, *with_open;
  PsDiffOptions options;
} Request;

G_DEFINE_FINAL_TYPE (PsComparePage, ps_compare_page, PS_TYPE_PAGE)

static const char *const view_names[PS_N_COMPARE_VIEWS] = { "functions", "call-graph",
                                                            "flame-graph" };

static void
request_free (gpointer data)
{
  Request *request = data;

  ps_clear_later (&request->others, g_ptr_array_unref);
  ps_clear_later (&request->with_open, g_ptr_array_unref);
  g_free (request);
}

static void
show_summary (PsComparePage *self)
{
  const PsDiff *diff = self->diff;
  g_autofree char *findings = ps_diff_format_findings (
      diff, self->choices.view == PS_COMPARE_FUNCTIONS && self->choices.total);
  g_autofree char *overall = ps_diff_format_overall (diff);
  g_autofree char *method = ps_diff_format_method (diff, self->choices.total);
  g_autoptr (GString) notes = g_string_new (NULL);

  for (guint i = 0; i < diff->notes->len; i++)
    {
      g_string_append (notes, i > 0 ? " " : "");
      ps_text_append_sanitized (notes, g_array_index (diff->notes, PsDiffNote, i).text, -1);
    }

  gtk_label_set_text (self->findings, findings);
  gtk_label_set_text (self->overall, overall);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->overall), overall);
  gtk_label_set_text (self->method, method);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->method), method);
  gtk_label_set_text (self->notes, notes->str);
  gtk_widget_set_tooltip_text (self->notes_bar, notes->str);
  gtk_widget_set_visible (self->notes_bar, notes->len > 0);
}

static void
show_views (PsComparePage *self)
{
  const PsCompareChoices *choices = &self->choices;

  for (PsCompareView view = PS_COMPARE_FUNCTIONS; view <= PS_COMPARE_CALL_GRAPH; view++)
    ps_compare_table_show (PS_COMPARE_TABLE (self->views[view]), self->diff, choices->total,
                           choices->direction);
  ps_compare_flame_show (PS_COMPARE_FLAME (self->views[PS_COMPARE_FLAME_GRAPH]), self->diff,
                         choices->widths);

  gtk_stack_set_visible_child_name (self->view_stack, view_names[choices->view]);
  gtk_stack_set_visible_child_name (self->view_options, view_names[choices->view]);
  ps_page_set_table (PS_PAGE (self), ps_page_get_table (self->views[choices->view]));

  if (self->diff != NULL)
    show_summary (self);
}

/* Takes @diff, which may be NULL. */
static void
set_diff (PsComparePage *self, PsDiff *diff)
{
  ps_clear_later (&self->diff, ps_diff_unref);
  self->diff = diff;
  show_views (self);
}

static void
show_refusal (PsComparePage *self, const char *icon, const char *title, const char *reason)
{
  g_autofree char *text = ps_text_sanitize (reason, -1);
  g_autofree char *markup = g_markup_escape_text (text, -1);

  g_object_set (self->refusal, "icon-name", icon, "title", title, "description", markup, NULL);
  gtk_stack_set_visible_child_name (self->results, "refusal");
}

static gpointer
run_diff (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Request *request = input;
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);

  /* The event is the one that the header bar shows, whatever the other recordings have. */
  ps_query_spec_set_event (spec, selection->event_key);
  return ps_diff_new (request->others, request->with_open, spec, &request->options, cancellable,
                      error);
}

static void
apply_diff (gpointer owner, gpointer result, const GError *error)
{
  PsComparePage *self = owner;

  set_diff (self, result);
  if (self->diff == NULL)
    show_refusal (self, "action-unavailable-symbolic", _ ("Cannot Compare"), error->message);
  else if (self->diff->n_functions == 0)
    show_refusal (self, "edit-find-symbolic", _ ("No Matching Samples"),
                  _ ("Remove a filter, or undo the last change."));
  else
    gtk_stack_set_visible_child_name (self->results, "views");
  gtk_stack_set_visible_child_name (self->stack, "comparison");
}

static void
show_loading (PsComparePage *self, const PsCompared *compared)
{
  g_autofree char *name = g_filename_display_basename (compared->path);
  g_autofree char *text = g_strdup_printf (_ ("Reading “%s”…"), name);

  gtk_label_set_text (self->loading_label, text);
  gtk_stack_set_visible_child_name (self->stack, "loading");
}

static void
ps_compare_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run_diff, apply_diff, request_free, (GDestroyNotify) ps_diff_unref };
  PsComparePage *self = PS_COMPARE_PAGE (page);
  const PsCompared *loading = ps_comparison_get_loading (self->comparison);
  g_autoptr (GPtrArray) others = NULL;
  Request *request;

  if (!(changes & PS_CHANGE_SELECTION))
    return;

  others = ps_comparison_dup_profiles (self->comparison, FALSE);
  if (loading != NULL || others->len == 0)
    {
      ps_page_cancel (page);
      set_diff (self, NULL);
      if (loading != NULL)
        show_loading (self, loading);
      else
        gtk_stack_set_visible_child_name (self->stack, "empty");
      return;
    }

  request = g_new0 (Request, 1);
  request->others = g_steal_pointer (&others);
  request->with_open = ps_comparison_dup_profiles (self->comparison, TRUE);
  request->options = self->choices.options;
  ps_page_compute (page, &job, request);
}

static void
show_sides (PsComparePage *self)
{
  const char *path = ps_session_get_path (ps_page_get_session (PS_PAGE (self)));
  gboolean reverse = self->choices.options.reverse;
  g_autofree char *text = NULL;

  if (path == NULL)
    return;

  text = ps_compare_sides_describe (self->comparison, path, reverse);
  gtk_label_set_text (self->sides_label, text);
  ps_compare_sides_fill (self->sides, self->comparison, path, reverse);
}

static void
ps_compare_page_reset (PsPage *page)
{
  set_diff (PS_COMPARE_PAGE (page), NULL);
  show_sides (PS_COMPARE_PAGE (page));
}

static void
on_comparison_changed (PsComparePage *self)
{
  show_sides (self);
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
on_comparison_failed (PsComparePage *self, const char *message)
{
  ps_alert (GTK_WIDGET (self), _ ("Cannot Read the Recording"), message);
}

static void
add_paths (PsComparePage *self, GPtrArray *arguments, gboolean with_open)
{
  const GArray *recordings = ps_comparison_get_recordings (self->comparison);

  for (guint i = 0; i < recordings->len; i++)
    if (g_array_index (recordings, PsCompared, i).with_open == with_open)
      g_ptr_array_add (arguments, g_strdup (g_array_index (recordings, PsCompared, i).path));
}

static void
ps_compare_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsComparePage *self = PS_COMPARE_PAGE (page);
  const PsCompareChoices *choices = &self->choices;
  gboolean bottom_up =
      choices->view == PS_COMPARE_CALL_GRAPH && choices->direction == PS_TREE_BOTTOM_UP;
  const char *words[] = {
    "diff",
    choices->view == PS_COMPARE_FUNCTIONS ? NULL
    : bottom_up                           ? "--bottom-up"
                                          : "--tree",
    choices->view == PS_COMPARE_FUNCTIONS && choices->total ? "--children" : NULL,
    choices->options.shares ? "--share" : NULL,
    choices->options.ignore_binaries ? "--ignore-binaries" : NULL,
    choices->options.reverse ? "--reverse" : NULL,
  };

  if (self->diff == NULL)
    {
      g_ptr_array_add (arguments, g_strdup ("report"));
      return;
    }

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (words[i] != NULL)
      g_ptr_array_add (arguments, g_strdup (words[i]));
  if (choices->options.noise != PS_DIFF_DEFAULT_NOISE)
    g_ptr_array_add (arguments, g_strdup_printf ("--noise=%.0f", choices->options.noise * 100));

  add_paths (self, arguments, FALSE);
  if (ps_comparison_get_recordings (self->comparison)->len > 1)
    g_ptr_array_add (arguments, g_strdup ("vs"));
  add_paths (self, arguments, TRUE);
}

static gboolean
ps_compare_page_applies (const PsProfile *profile)
{
  return profile->samples.n > 0;
}

static gboolean
ps_compare_page_grab_focus (GtkWidget *widget)
{
  PsComparePage *self = PS_COMPARE_PAGE (widget);
  GtkWidget *view = GTK_WIDGET (self->views[self->choices.view]);

  return gtk_widget_get_mapped (view)
             ? gtk_widget_grab_focus (view)
             : GTK_WIDGET_CLASS (ps_compare_page_parent_class)->grab_focus (widget);
}

static void
ps_compare_page_constructed (GObject *object)
{
  PsComparePage *self = PS_COMPARE_PAGE (object);
  PsSession *session = ps_page_get_session (PS_PAGE (self));

  G_OBJECT_CLASS (ps_compare_page_parent_class)->constructed (object);

  self->views[PS_COMPARE_FUNCTIONS] = PS_PAGE (ps_compare_table_new (session, FALSE));
  self->views[PS_COMPARE_CALL_GRAPH] = PS_PAGE (ps_compare_table_new (session, TRUE));
  self->views[PS_COMPARE_FLAME_GRAPH] = ps_page_new (PS_TYPE_COMPARE_FLAME, session);
  for (PsCompareView view = 0; view < PS_N_COMPARE_VIEWS; view++)
    gtk_stack_add_named (self->view_stack, GTK_WIDGET (self->views[view]), view_names[view]);

  self->comparison = ps_comparison_new (session);
  g_signal_connect_swapped (self->comparison, "changed", G_CALLBACK (on_comparison_changed), self);
  g_signal_connect_swapped (self->comparison, "failed", G_CALLBACK (on_comparison_failed), self);
}

static void
ps_compare_page_dispose (GObject *object)
{
  PsComparePage *self = PS_COMPARE_PAGE (object);

  g_clear_object (&self->comparison);
  ps_clear_later (&self->diff, ps_diff_unref);

  G_OBJECT_CLASS (ps_compare_page_parent_class)->dispose (object);
}

static void
ps_compare_page_class_init (PsComparePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = ps_compare_page_constructed;
  G_OBJECT_CLASS (klass)->dispose = ps_compare_page_dispose;
  widget_class->grab_focus = ps_compare_page_grab_focus;
  page_class->applies = ps_compare_page_applies;
  page_class->reset = ps_compare_page_reset;
  page_class->update = ps_compare_page_update;
  page_class->add_command = ps_compare_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/compare/ps-compare-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, stack);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, results);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, view_stack);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, view_options);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, notes_bar);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, loading_label);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, sides_label);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, findings);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, overall);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, notes);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, method);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, sides);
  gtk_widget_class_bind_template_child (widget_class, PsComparePage, refusal);
}

static void
ps_compare_page_init (PsComparePage *self)
{
  self->choices = (PsCompareChoices){ .options.noise = PS_DIFF_DEFAULT_NOISE, .widths = PS_AFTER };
  gtk_widget_init_template (GTK_WIDGET (self));
}

PsComparison *
ps_compare_page_get_comparison (PsComparePage *self)
{
  return self->comparison;
}

const PsCompareChoices *
ps_compare_page_get_choices (PsComparePage *self)
{
  return &self->choices;
}

void
ps_compare_page_set_choices (PsComparePage *self, const PsCompareChoices *choices)
{
  PsDiffOptions old = self->choices.options, now = choices->options;

  self->choices = *choices;
  show_views (self);
  if (old.reverse != now.reverse)
    show_sides (self);
  if (old.reverse != now.reverse || old.shares != now.shares || old.noise != now.noise ||
      old.ignore_binaries != now.ignore_binaries)
    ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}
