#include "config.h"

#include "ps-cost-columns.h"
#include "ps-feature.h"
#include "ps-function-details.h"
#include "ps-sort.h"
#include "ps-sum-list.h"

#include <glib/gi18n.h>

#define PS_TYPE_FUNCTIONS_PAGE (ps_functions_page_get_type ())

G_DECLARE_FINAL_TYPE (PsFunctionsPage, ps_functions_page, PS, FUNCTIONS_PAGE, PsPage)

typedef struct
{
  PsCostColumns *columns;
  PsSumList *list;
} Listing;

struct _PsFunctionsPage
{
  PsPage parent_instance;

  Listing *listing;
  PsTableView *table;
};

G_DEFINE_FINAL_TYPE (PsFunctionsPage, ps_functions_page, PS_TYPE_PAGE)

static void
listing_free (gpointer data)
{
  Listing *listing = data;

  g_clear_pointer (&listing->columns, ps_cost_columns_free);
  g_clear_object (&listing->list);
  g_free (listing);
}

static PsCostRow
describe_sum (const PsCostColumns *columns, const PsSum *sum)
{
  return (PsCostRow){ columns->selection->profile->functions[sum->id].name, sum->id, sum->self,
                      sum->total, sum->inlined };
}

static int
compare_sums (gconstpointer a, gconstpointer b, gpointer columns)
{
  PsCostRow first = describe_sum (columns, a), second = describe_sum (columns, b);

  return ps_cost_columns_compare (columns, &first, &second);
}

static gpointer
list_functions (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Listing *listing = g_new0 (Listing, 1);
  GArray *sums = ps_sum_functions (selection);

  listing->columns = g_steal_pointer (&((Listing *) input)->columns);
  ps_cost_columns_prepare (listing->columns, selection, NULL, cancellable);
  ps_sort (sums->data, sums->len, sizeof (PsSum), compare_sums, listing->columns);
  listing->list = ps_sum_list_new (selection, sums);
  return listing;
}

static void
show_function (PsFunctionsPage *self)
{
  guint32 function = ps_session_get_function (ps_page_get_session (PS_PAGE (self)));

  if (self->listing != NULL)
    ps_table_view_select (self->table, ps_sum_list_find (self->listing->list, function));
}

static void
apply_listing (gpointer owner, gpointer result, const GError *error)
{
  PsFunctionsPage *self = owner;
  Listing *old = self->listing;
  const PsCostColumns *columns = ((Listing *) result)->columns;

  self->listing = result;
  ps_page_check_samples (PS_PAGE (self), columns->selection);
  ps_table_view_set_model (self->table, G_LIST_MODEL (self->listing->list));
  ps_cost_columns_sync_table (columns, self->table);
  show_function (self);

  /* Who sorts wants to see what comes first. */
  if (old != NULL && (old->columns->sort_column != columns->sort_column ||
                      old->columns->descending != columns->descending))
    ps_table_view_scroll_to (self->table, 0);
  ps_release_later (old, listing_free);
}

static void
ps_functions_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { list_functions, apply_listing, listing_free, listing_free };
  PsFunctionsPage *self = PS_FUNCTIONS_PAGE (page);

  if (changes & PS_CHANGE_SELECTION)
    {
      Listing *request = g_new0 (Listing, 1);

      request->columns = ps_cost_columns_new (self->table);
      ps_page_compute (page, &job, request);
    }
  else
    show_function (self);
}

static void
ps_functions_page_reset (PsPage *page)
{
  PsFunctionsPage *self = PS_FUNCTIONS_PAGE (page);

  ps_table_view_set_model (self->table, NULL);
  ps_clear_later (&self->listing, listing_free);
}

static void
ps_functions_page_add_command (PsPage *page, GPtrArray *arguments)
{
  g_ptr_array_add (arguments, g_strdup ("report"));
  if (ps_table_view_get_sort (PS_FUNCTIONS_PAGE (page)->table, NULL) == PS_COST_COLUMN_TOTAL)
    g_ptr_array_add (arguments, g_strdup ("--children"));
}

static void
fill_cell (gpointer item, guint position, guint column, PsCell *cell, gpointer data)
{
  const PsCostColumns *columns = PS_FUNCTIONS_PAGE (data)->listing->columns;
  PsCostRow row = describe_sum (columns, &PS_SUM_ROW (item)->sum);

  ps_cost_columns_fill (columns, &row, column, cell);
}

static guint32
get_row_function (gpointer item, guint position, gpointer data)
{
  return PS_SUM_ROW (item)->sum.id;
}

static void
on_row_selected (PsFunctionsPage *self, guint position)
{
  ps_session_select_function (ps_page_get_session (PS_PAGE (self)),
                              ps_sum_list_get (self->listing->list, position)->id);
}

static void
on_row_activated (PsFunctionsPage *self, guint position)
{
  on_row_selected (self, position);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.page", "s", "source");
}

static void
on_sort_changed (PsPage *page)
{
  ps_page_invalidate (page, PS_CHANGE_SELECTION);
}

static void
ps_functions_page_finalize (GObject *object)
{
  ps_release_later (PS_FUNCTIONS_PAGE (object)->listing, listing_free);

  G_OBJECT_CLASS (ps_functions_page_parent_class)->finalize (object);
}

static void
ps_functions_page_class_init (PsFunctionsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_functions_page_finalize;
  page_class->reset = ps_functions_page_reset;
  page_class->update = ps_functions_page_update;
  page_class->add_command = ps_functions_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/functions/ps-functions-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFunctionsPage, table);
}

static void
ps_functions_page_init (PsFunctionsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  ps_table_view_setup (self->table, _ ("Functions"), fill_cell, self);
  ps_table_view_set_function_func (self->table, get_row_function, NULL);
  ps_cost_columns_add_to_table (self->table, FALSE);
  ps_page_set_table (PS_PAGE (self), self->table);

  g_signal_connect_swapped (self->table, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect_swapped (self->table, "sort-changed", G_CALLBACK (on_sort_changed), self);
}

static void
window_added (PsWindow *window)
{
  ps_window_add_page (window, "functions", PS_TYPE_FUNCTIONS_PAGE);
  ps_window_add_details_section (window, PS_TYPE_FUNCTION_DETAILS);
}

const PsFeature ps_feature_functions = { NULL, window_added };
