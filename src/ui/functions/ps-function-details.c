#include "config.h"

#include "ps-function-details.h"

#include "ps-application.h"
#include "ps-function-list.h"

#include <glib/gi18n.h>

struct _PsFunctionDetails
{
  PsPage parent_instance;

  PsTableView *callers, *callees;
};

G_DEFINE_FINAL_TYPE (PsFunctionDetails, ps_function_details, PS_TYPE_PAGE)

static gpointer
run (PsSelection *selection, gpointer function, GCancellable *cancellable, GError **error)
{
  return ps_function_calls_new (selection, GPOINTER_TO_UINT (function));
}

static void
apply (gpointer owner, gpointer result, const GError *error)
{
  PsFunctionDetails *self = owner;
  gboolean many_callers;

  ps_page_show_content (owner);
  ps_page_apply_result (owner, result, error);
  ps_table_view_scroll_to (self->callers, 0);
  ps_table_view_scroll_to (self->callees, 0);

  /* A list that fits in its least height leaves the room to the other. */
  many_callers = ps_table_view_get_n_rows (self->callers) > 2;
  gtk_widget_set_vexpand (gtk_widget_get_parent (GTK_WIDGET (self->callers)), many_callers);
  gtk_widget_set_vexpand (gtk_widget_get_parent (GTK_WIDGET (self->callees)),
                          !many_callers || ps_table_view_get_n_rows (self->callees) > 2);
}

static void
ps_function_details_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, NULL, g_object_unref };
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
  ps_table_view_set_table (PS_FUNCTION_DETAILS (page)->callers, NULL);
  ps_table_view_set_table (PS_FUNCTION_DETAILS (page)->callees, NULL);
}

static guint32
get_row_function (gpointer table, guint row)
{
  PsFunctionDetails *self = PS_FUNCTION_DETAILS (gtk_widget_get_ancestor (table, PS_TYPE_PAGE));
  PsFunctionCalls *calls = ps_page_get_result (PS_PAGE (self));

  return ps_function_list_get_function (table == self->callers
                                            ? ps_function_calls_get_callers (calls)
                                            : ps_function_calls_get_callees (calls),
                                        row);
}

static void
on_row_activated (PsTableView *table, guint row, PsPage *page)
{
  ps_session_select_function (ps_page_get_session (page), get_row_function (table, row));
}

static void
ps_function_details_class_init (PsFunctionDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  PS_PAGE_CLASS (klass)->reset = ps_function_details_reset;
  PS_PAGE_CLASS (klass)->update = ps_function_details_update;

  g_type_ensure (PS_TYPE_FUNCTION_CALLS);
  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH
                                               "/functions/ps-function-details.ui");
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, callers);
  gtk_widget_class_bind_template_child (widget_class, PsFunctionDetails, callees);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
ps_function_details_init (PsFunctionDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_set_function_menu (self->callers, get_row_function, self->callers, NULL);
  ps_table_view_set_function_menu (self->callees, get_row_function, self->callees, NULL);
}
