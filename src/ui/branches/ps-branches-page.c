#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-branch-list.h"

/* In the order of PsBranchGrouping. */
static const char *const grouping_names[] = { "address", "function", "blocks" };

#define PS_TYPE_BRANCHES_PAGE (ps_branches_page_get_type ())
G_DECLARE_FINAL_TYPE (PsBranchesPage, ps_branches_page, PS, BRANCHES_PAGE, PsPage)

struct _PsBranchesPage
{
  PsPage parent_instance;

  PsTableView *table;
  PsBranchGrouping grouping;
};

G_DEFINE_FINAL_TYPE (PsBranchesPage, ps_branches_page, PS_TYPE_PAGE)

static guint32
get_function (gpointer page, guint row)
{
  return ps_branch_list_get_function (ps_page_get_result (page), row);
}

static void
on_row_selected (PsBranchesPage *self, guint index)
{
  ps_session_select_function (ps_page_get_session (PS_PAGE (self)), get_function (self, index));
}

static void
on_row_activated (PsBranchesPage *self, guint index)
{
  on_row_selected (self, index);
  ps_window_show_page (ps_window_for_widget (GTK_WIDGET (self)), "source");
}

static void
on_sort_changed (PsBranchesPage *self)
{
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static gpointer
run (PsSelection *selection, gpointer order, GCancellable *cancellable, GError **error)
{
  return ps_branch_list_new (selection, order, cancellable, error);
}

static void
apply (gpointer page, gpointer result, const GError *error)
{
  ps_page_apply_result (page, result, error);
  ps_table_view_scroll_to (PS_BRANCHES_PAGE (page)->table, 0);
}

static PsBranchOrder
get_order (PsBranchesPage *self)
{
  PsBranchOrder order = { self->grouping };
  guint column = ps_table_view_get_sort (self->table, &order.descending);

  if (column == PS_NONE)
    return (PsBranchOrder){ self->grouping, PS_BRANCH_KEY_COUNT, TRUE };

  order.key = column;
  return order;
}

static void
ps_branches_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { run, apply, g_free, g_object_unref };
  PsBranchOrder order = get_order (PS_BRANCHES_PAGE (page));

  if ((changes & PS_CHANGE_SELECTION) != 0 &&
      ps_page_check_samples (page, ps_session_get_selection (ps_page_get_session (page))))
    ps_page_compute (page, &job, g_memdup2 (&order, sizeof order));
}

static void
ps_branches_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsBranchOrder order = get_order (PS_BRANCHES_PAGE (page));
  g_auto (GStrv) keys = g_strsplit (PS_BRANCH_KEYS, "|", -1);

  g_ptr_array_add (arguments, g_strdup ("branches"));
  if (order.grouping != PS_BRANCHES_BY_ADDRESS)
    g_ptr_array_add (
        arguments,
        g_strdup (order.grouping == PS_BRANCHES_BLOCKS ? "--blocks" : "--group-by=function"));
  if (order.key != PS_BRANCH_KEY_COUNT)
    g_ptr_array_add (arguments, g_strconcat ("--sort=", keys[order.key], NULL));
}

static void
ps_branches_page_class_init (PsBranchesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  page_class->needs = PS_HAS_BRANCHES;
  page_class->update = ps_branches_page_update;
  page_class->add_command = ps_branches_page_add_command;

  g_type_ensure (PS_TYPE_BRANCH_LIST);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/branches/ps-branches-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, table);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_sort_changed);
}

static void
ps_branches_page_init (PsBranchesPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_set_function_menu (self->table, get_function, self, NULL);
  ps_table_view_set_sort (self->table, PS_BRANCH_KEY_COUNT, TRUE);
  ps_page_set_table (PS_PAGE (self), self->table);
}

static void
change_grouping (GSimpleAction *action, GVariant *name, gpointer window)
{
  PsBranchesPage *self = PS_BRANCHES_PAGE (ps_window_get_page (window, "branches"));

  for (PsBranchGrouping i = 0; i < G_N_ELEMENTS (grouping_names); i++)
    if (g_str_equal (grouping_names[i], g_variant_get_string (name, NULL)))
      {
        self->grouping = i;
        g_simple_action_set_state (action, name);
        ps_table_view_set_sort (self->table, PS_BRANCH_KEY_COUNT, TRUE);
        ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
      }
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "branch-grouping", NULL, "s", "'address'", change_grouping },
  };

  ps_window_add_page (window, "branches", PS_TYPE_BRANCHES_PAGE);
  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
}

const PsFeature ps_feature_branches = { .window_added = window_added };
