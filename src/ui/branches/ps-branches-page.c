#include "config.h"

#include "ps-feature.h"

#include <glib/gi18n.h>

#include "ps-branch-list.h"
#include "ps-panes.h"
#include "ps-source-link.h"

/* The views are the PsBranchGroupings, and then this one. */
#define VIEW_LOOPS (PS_BRANCHES_BLOCKS + 1)

static const struct
{
  const char *name, *option;
} views[] = {
  { "address" },
  { "function", "--group-by=function" },
  { "blocks", "--blocks" },
  { "loops", "--loops" },
};

#define PS_TYPE_BRANCHES_PAGE (ps_branches_page_get_type ())
G_DECLARE_FINAL_TYPE (PsBranchesPage, ps_branches_page, PS, BRANCHES_PAGE, PsPage)

struct _PsBranchesPage
{
  PsPage parent_instance;

  GtkDropDown *view_list;
  PsTableView *table, *trips;
  GtkWidget *trips_pane, *no_trips;
  GtkLabel *trips_heading;

  guint view;
  guint key; /* that was asked for in this view, or PS_NONE */
  gboolean descending;
};

G_DEFINE_FINAL_TYPE (PsBranchesPage, ps_branches_page, PS_TYPE_PAGE)

static guint32
get_function (gpointer page, guint row)
{
  return ps_branch_list_get_frame (ps_page_get_result (page), row).function;
}

static void
show_trips (PsBranchesPage *self, PsBranchList *list, guint row)
{
  g_autofree char *heading = NULL;
  g_autoptr (PsTable) trips = list != NULL ? ps_branch_list_dup_trips (list, row, &heading) : NULL;

  ps_table_view_set_table (self->trips, trips);
  gtk_label_set_text (self->trips_heading, heading != NULL ? heading : "");
  gtk_widget_set_visible (self->trips_pane, trips != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->trips), trips != NULL && trips->n_rows > 0);
  gtk_widget_set_visible (self->no_trips, trips != NULL && trips->n_rows == 0);
}

static void
on_row_selected (PsBranchesPage *self, guint index)
{
  ps_session_select_function (ps_page_get_session (PS_PAGE (self)), get_function (self, index));
  show_trips (self, ps_page_get_result (PS_PAGE (self)), index);
}

static void
on_row_activated (PsBranchesPage *self, guint index)
{
  const PsSelection *selection = ps_session_get_selection (ps_page_get_session (PS_PAGE (self)));
  PsFrame frame = ps_branch_list_get_frame (ps_page_get_result (PS_PAGE (self)), index);

  on_row_selected (self, index);
  ps_window_show_source (ps_window_for_widget (GTK_WIDGET (self)), frame, selection->spec->event);
}

static void
on_sort_changed (PsBranchesPage *self)
{
  PsBranchList *shown = ps_page_get_result (PS_PAGE (self));

  /* The columns of the last view stay until the new one is ready. */
  if (ps_branch_list_get_order (shown).loops == (self->view == VIEW_LOOPS))
    self->key = ps_table_view_get_sort (self->table, &self->descending);
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
on_view_chosen (PsBranchesPage *self)
{
  guint view = gtk_drop_down_get_selected (self->view_list);

  if (view != self->view && view < G_N_ELEMENTS (views))
    gtk_widget_activate_action (GTK_WIDGET (self), "win.branch-grouping", "s", views[view].name);
}

static gpointer
run (PsSelection *selection, gpointer order, GCancellable *cancellable, GError **error)
{
  return ps_branch_list_new (selection, order, cancellable, error);
}

static void
apply (gpointer page, gpointer result, const GError *error)
{
  PsBranchesPage *self = page;
  PsBranchOrder order;

  ps_page_apply_result (page, result, error);
  show_trips (self, result, 0);
  if (result == NULL)
    return;

  order = ps_branch_list_get_order (result);
  ps_table_view_set_sort (self->table, order.key, order.descending);
  if (gtk_widget_get_visible (self->trips_pane))
    ps_table_view_select (self->table, 0);
  else
    ps_table_view_scroll_to (self->table, 0);
}

static PsBranchOrder
get_order (PsBranchesPage *self)
{
  gboolean loops = self->view == VIEW_LOOPS;

  return (PsBranchOrder){ loops, loops ? PS_BRANCHES_BY_ADDRESS : self->view, self->key,
                          self->descending };
}

static void
ps_branches_page_reset (PsPage *page)
{
  show_trips (PS_BRANCHES_PAGE (page), NULL, 0);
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
  PsBranchesPage *self = PS_BRANCHES_PAGE (page);
  PsBranchOrder order = get_order (self);
  g_auto (GStrv) keys = g_strsplit (order.loops ? PS_LOOP_KEYS : PS_BRANCH_KEYS, "|", -1);

  g_ptr_array_add (arguments, g_strdup ("branches"));
  if (views[self->view].option != NULL)
    g_ptr_array_add (arguments, g_strdup (views[self->view].option));
  if (order.key != PS_NONE)
    g_ptr_array_add (arguments, g_strconcat ("--sort=", keys[order.key], NULL));
}

static void
ps_branches_page_take_option (PsPage *page, const char *option)
{
  PsBranchesPage *self = PS_BRANCHES_PAGE (page);

  if (!g_str_equal (option, "--sort=mispredicted"))
    return;

  gtk_widget_activate_action (GTK_WIDGET (self), "win.branch-grouping", "s", "address");
  self->key = PS_BRANCH_KEY_MISPREDICTED;
  self->descending = TRUE;
}

static void
ps_branches_page_class_init (PsBranchesPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  page_class->needs = PS_HAS_BRANCHES;
  page_class->reset = ps_branches_page_reset;
  page_class->update = ps_branches_page_update;
  page_class->add_command = ps_branches_page_add_command;
  page_class->take_option = ps_branches_page_take_option;

  g_type_ensure (PS_TYPE_BRANCH_LIST);
  g_type_ensure (PS_TYPE_PANES);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PS_RESOURCE_PATH "/branches/ps-branches-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, view_list);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, trips);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, trips_pane);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, no_trips);
  gtk_widget_class_bind_template_child (widget_class, PsBranchesPage, trips_heading);
  gtk_widget_class_bind_template_callback (widget_class, on_view_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_sort_changed);
}

static void
ps_branches_page_init (PsBranchesPage *self)
{
  self->key = PS_NONE;
  gtk_widget_init_template (GTK_WIDGET (self));
  ps_table_view_set_function_menu (self->table, get_function, self, NULL);
  ps_page_set_table (PS_PAGE (self), self->table);
}

static void
change_grouping (GSimpleAction *action, GVariant *name, gpointer window)
{
  PsBranchesPage *self = PS_BRANCHES_PAGE (ps_window_get_page (window, "branches"));

  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    if (g_str_equal (views[i].name, g_variant_get_string (name, NULL)))
      {
        self->view = i;
        self->key = PS_NONE;
        g_simple_action_set_state (action, name);
        gtk_drop_down_set_selected (self->view_list, i);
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
