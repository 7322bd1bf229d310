#include "config.h"

#include "ps-cost-columns.h"
#include "ps-feature.h"
#include "ps-function-details.h"
#include "ps-function-list.h"
#include "ps-sort.h"
#include "ps-sums.h"

#define PS_TYPE_FUNCTIONS_PAGE (ps_functions_page_get_type ())

G_DECLARE_FINAL_TYPE (PsFunctionsPage, ps_functions_page, PS, FUNCTIONS_PAGE, PsPage)

struct _PsFunctionsPage
{
  PsPage parent_instance;

  PsTableView *table;
  gboolean resorted;
};

G_DEFINE_FINAL_TYPE (PsFunctionsPage, ps_functions_page, PS_TYPE_PAGE)

static PsCostRow
describe_sum (const PsSum *sum)
{
  return (PsCostRow){ NULL, sum->id, sum->self, sum->total, sum->inlined };
}

static int
compare_sums (gconstpointer a, gconstpointer b, gpointer columns)
{
  PsCostRow first = describe_sum (a), second = describe_sum (b);

  return ps_cost_columns_compare (columns, &first, &second);
}

static gpointer
list_functions (PsSelection *selection, gpointer columns, GCancellable *cancellable, GError **error)
{
  GArray *sums = ps_sum_functions (selection);
  GArray *rows = g_array_sized_new (FALSE, FALSE, sizeof (PsCostRow), sums->len);

  ps_cost_columns_prepare (columns, selection, NULL, cancellable);
  ps_sort (sums->data, sums->len, sizeof (PsSum), compare_sums, columns);
  g_array_set_size (rows, sums->len);
  for (guint i = 0; i < sums->len; i++)
    g_array_index (rows, PsCostRow, i) = describe_sum (&g_array_index (sums, PsSum, i));
  return ps_function_list_new (selection, sums, ps_cost_columns_new_table (columns, rows, NULL));
}

static void
show_function (PsPage *page)
{
  guint32 function = ps_session_get_function (ps_page_get_session (page));

  if (ps_page_get_result (page) != NULL)
    ps_table_view_select (PS_FUNCTIONS_PAGE (page)->table,
                          ps_function_list_find (ps_page_get_result (page), function));
}

static void
apply_list (gpointer owner, gpointer list, const GError *error)
{
  PsFunctionsPage *self = owner;

  ps_page_check_samples (owner, ps_function_list_get_selection (list));
  ps_page_apply_result (owner, list, error);
  show_function (owner);

  /* Who sorts wants to see what comes first. */
  if (self->resorted)
    ps_table_view_scroll_to (self->table, 0);
  self->resorted = FALSE;
}

static void
ps_functions_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { list_functions, apply_list, (GDestroyNotify) ps_cost_columns_free,
                             g_object_unref };

  if (changes & PS_CHANGE_SELECTION)
    ps_page_compute (page, &job, ps_cost_columns_new (PS_FUNCTIONS_PAGE (page)->table));
  else
    show_function (page);
}

static void
ps_functions_page_add_command (PsPage *page, GPtrArray *arguments)
{
  g_ptr_array_add (arguments, g_strdup ("report"));
  if (ps_table_view_get_sort (PS_FUNCTIONS_PAGE (page)->table, NULL) == PS_COST_COLUMN_TOTAL)
    g_ptr_array_add (arguments, g_strdup ("--children"));
}

static guint32
get_row_function (gpointer page, guint row)
{
  return ps_function_list_get_function (ps_page_get_result (page), row);
}

static void
on_row_selected (PsPage *page, guint row)
{
  ps_session_select_function (ps_page_get_session (page), get_row_function (page, row));
}

static void
on_row_activated (PsPage *page, guint row)
{
  on_row_selected (page, row);
  gtk_widget_activate_action (GTK_WIDGET (page), "win.page", "s", "source");
}

static void
on_sort_changed (PsPage *page)
{
  PS_FUNCTIONS_PAGE (page)->resorted = TRUE;
  ps_page_cancel (page);
  ps_page_invalidate (page, PS_CHANGE_SELECTION);
}

static void
ps_functions_page_class_init (PsFunctionsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  page_class->needs = PS_HAS_SAMPLES;
  page_class->update = ps_functions_page_update;
  page_class->add_command = ps_functions_page_add_command;

  g_type_ensure (PS_TYPE_FUNCTION_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/functions/ps-functions-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFunctionsPage, table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_sort_changed);
}

static void
ps_functions_page_init (PsFunctionsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_set_sort (self->table, PS_COST_COLUMN_SELF, TRUE);
  ps_table_view_set_function_menu (self->table, get_row_function, self, NULL);
  ps_page_set_table (PS_PAGE (self), self->table);
}

static void
window_added (PsWindow *window)
{
  ps_window_add_page (window, "functions", PS_TYPE_FUNCTIONS_PAGE);
  ps_window_add_details_section (window, PS_TYPE_FUNCTION_DETAILS);
}

const PsFeature ps_feature_functions = { NULL, window_added };
