#include "config.h"

#include "ps-function-details.h"

#include "ps-application.h"
#include "ps-cost-columns.h"
#include "ps-format.h"
#include "ps-sum-list.h"

#include <glib/gi18n.h>

typedef struct
{
  guint32 function;
  PsCost self, total;
  PsSumList *callers, *callees;
} Details;

struct _PsFunctionDetails
{
  PsPage parent_instance;

  Details *details;

  GtkLabel *name, *place, *costs;
  PsTableView *callers, *callees;
  GtkWidget *callers_empty, *callees_empty;
};

G_DEFINE_FINAL_TYPE (PsFunctionDetails, ps_function_details, PS_TYPE_PAGE)

static void
details_free (gpointer data)
{
  Details *details = data;

  g_object_unref (details->callers);
  g_object_unref (details->callees);
  g_free (details);
}

static gpointer
sum_details (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  guint32 function = GPOINTER_TO_UINT (input);
  g_autofree guint8 *marks = ps_selection_mark_function (selection, function);
  Details *details = g_new0 (Details, 1);

  for (guint32 path = 1; path < selection->paths->n; path++)
    if (marks[path])
      {
        ps_cost_add (&details->total, selection->self[path]);
        if (PS_PATH_FUNCTION (selection->paths->nodes[path].item) == function)
          ps_cost_add (&details->self, selection->self[path]);
      }

  details->function = function;
  details->callers = ps_sum_list_new (selection, ps_sum_callers (selection, function));
  details->callees = ps_sum_list_new (selection, ps_sum_callees (selection, function));
  return details;
}

static void
show_list (PsTableView *table, GtkWidget *empty, PsSumList *list)
{
  ps_table_view_set_model (table, G_LIST_MODEL (list));
  ps_table_view_scroll_to (table, 0);
  gtk_widget_set_visible (empty, ps_table_view_get_n_rows (table) == 0);

  /* A list that fits in its least height leaves the room to the other. */
  gtk_widget_set_vexpand (gtk_widget_get_parent (empty), ps_table_view_get_n_rows (table) > 2);
}

static void
show_heading (PsFunctionDetails *self, const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  const PsFunction *function = &profile->functions[self->details->function];
  const char *binary = profile->dsos[function->dso].name;
  const char *path = function->file != PS_NONE ? profile->files[function->file] : NULL;
  g_autofree char *name = ps_format_short_name (function->signature, 64);
  g_autofree char *file = path != NULL ? g_path_get_basename (path) : NULL;
  g_autofree char *place = file != NULL
                               ? g_strdup_printf ("%s · %s:%u", binary, file, function->line)
                               : g_strdup (binary);
  g_autofree char *own = ps_format_cost (selection, self->details->self);
  g_autofree char *total = ps_format_cost (selection, self->details->total);
  /* Translators: both are costs, such as “1.75 s” */
  g_autofree char *costs = g_strdup_printf (_ ("Self %s · Total %s"), own, total);

  gtk_label_set_text (self->name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->name), function->signature);
  gtk_label_set_text (self->place, place);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->place), path);
  gtk_label_set_text (self->costs, costs);
}

static void
apply_details (gpointer owner, gpointer result, const GError *error)
{
  PsFunctionDetails *self = owner;
  Details *old = self->details;

  self->details = result;
  ps_page_show_content (PS_PAGE (self));
  show_heading (self, ps_sum_list_get_selection (self->details->callers));
  show_list (self->callers, self->callers_empty, self->details->callers);
  show_list (self->callees, self->callees_empty, self->details->callees);
  if (!gtk_widget_get_vexpand (gtk_widget_get_parent (self->callers_empty)))
    gtk_widget_set_vexpand (gtk_widget_get_parent (self->callees_empty), TRUE);
  ps_release_later (old, details_free);
}

static void
ps_function_details_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { sum_details, apply_details, NULL, details_free };
  guint32 function = ps_session_get_function (ps_page_get_session (page));

  if (function != PS_NONE)
    ps_page_compute (page, &job, GUINT_TO_POINTER (function));
  else
    {
      ps_page_cancel (page);
      ps_page_show_empty (page, NULL, "", _ ("No function is selected"));
    }
}

static void
ps_function_details_reset (PsPage *page)
{
  PsFunctionDetails *self = PS_FUNCTION_DETAILS (page);

  ps_table_view_set_model (self->callers, NULL);
  ps_table_view_set_model (self->callees, NULL);
  ps_clear_later (&self->details, details_free);
}

static void
fill_cell (gpointer item, guint position, guint column, PsCell *cell, gpointer data)
{
  const PsSumRow *row = item;

  if (column == PS_COST_COLUMN_TOTAL)
    ps_cell_set_cost (cell, row->selection, row->sum.total);
  else
    ps_cell_set_function (cell, row->selection->profile, row->sum.id, row->sum.inlined);
}

static guint32
get_row_function (gpointer item, guint position, gpointer data)
{
  return PS_SUM_ROW (item)->sum.id;
}

static void
on_row_activated (PsTableView *table, guint position, PsFunctionDetails *self)
{
  PsSumList *list = table == self->callers ? self->details->callers : self->details->callees;

  ps_session_select_function (ps_page_get_session (PS_PAGE (self)),
                              ps_sum_list_get (list, position)->id);
}

static void
set_up_table (PsFunctionDetails *self, PsTableView *table, const char *title)
{
  ps_table_view_setup (table, title, fill_cell, self);
  ps_table_view_set_function_func (table, get_row_function, NULL);
  ps_table_view_add_column (table, PS_COST_COLUMN_FUNCTION, title, PS_COLUMN_FUNCTION, 12,
                            PS_COLUMN_EXPANDS);
  ps_table_view_add_column (table, PS_COST_COLUMN_TOTAL, _ ("Cost"), PS_COLUMN_COST, 8, 0);
  g_signal_connect (table, "row-activated", G_CALLBACK (on_row_activated), self);
}

static void
ps_function_details_finalize (GObject *object)
{
  ps_release_later (PS_FUNCTION_DETAILS (object)->details, details_free);

  G_OBJECT_CLASS (ps_function_details_parent_class)->finalize (object);
}

static void
ps_function_details_class_init (PsFunctionDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_function_details_finalize;
  PS_PAGE_CLASS (klass)->reset = ps_function_details_reset;
  PS_PAGE_CLASS (klass)->update = ps_function_details_update;

  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH
                                               "/functions/ps-function-details.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, name);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, place);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, costs);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, callers);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, callees);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, callers_empty);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, callees_empty);
}

static void
ps_function_details_init (PsFunctionDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  set_up_table (self, self->callers, _ ("Callers"));
  set_up_table (self, self->callees, _ ("Callees"));
}
