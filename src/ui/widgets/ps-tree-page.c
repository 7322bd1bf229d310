#include "config.h"

#include "ps-tree-page.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-diff-tree.h"
#include "ps-toast.h"

#define MAX_EXPANDED_AT_ONCE 2000

typedef struct
{
  PsTableView *table;
  PsTreeNode *selected;
  gboolean arranged; /* the user has opened or chosen something */
} PsTreePagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PsTreePage, ps_tree_page, PS_TYPE_PAGE)

#define PRIV(self) ((PsTreePagePrivate *) ps_tree_page_get_instance_private (self))
#define LIST(self) ((PsTreeList *) ps_page_get_result (PS_PAGE (self)))

static guint32
get_function (PsTreePage *self, const PsTreeNode *node)
{
  return ps_tree_find_in_profile (ps_tree_list_get_tree (LIST (self)), node,
                                  ps_session_get_profile (ps_page_get_session (PS_PAGE (self))));
}

static guint32
get_row_function (gpointer self, guint row)
{
  return get_function (self, ps_tree_list_get_node (LIST (self), row));
}

PsTreeNode *
ps_tree_page_get_selected (PsTreePage *self)
{
  return PRIV (self)->selected;
}

void
ps_tree_page_select (PsTreePage *self, PsTreeNode *node)
{
  PRIV (self)->selected = node;
  ps_table_view_select (PRIV (self)->table, ps_tree_list_find (LIST (self), node));
}

static void
show_rows (PsTreePage *self, PsTreeNode *selected)
{
  g_autoptr (PsTable) table = PS_TREE_PAGE_GET_CLASS (self)->new_table (LIST (self));

  ps_table_view_set_table (PRIV (self)->table, table);
  ps_tree_page_select (self, selected);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tree.reset-root",
                                 ps_tree_list_get_root (LIST (self)) != NULL);
}

void
ps_tree_page_show (PsTreePage *self, PsTreeList *list, PsTreeNode *selected)
{
  ps_page_apply_result (self, list, NULL);
  if (list != NULL)
    show_rows (self, selected);
  else
    {
      *PRIV (self) = (PsTreePagePrivate){ PRIV (self)->table };
      ps_table_view_set_table (PRIV (self)->table, NULL);
    }
}

PsTreeState *
ps_tree_page_save (PsTreePage *self, PsTreeDirection direction, PsTreeGrouping grouping)
{
  PsTree *tree = PRIV (self)->arranged ? ps_tree_list_get_tree (LIST (self)) : NULL;

  if (tree == NULL || ps_tree_get_direction (tree) != direction ||
      ps_tree_get_grouping (tree) != grouping)
    return NULL;
  return ps_tree_list_save (LIST (self), PRIV (self)->selected);
}

static void
choose (PsTreePage *self, PsTreeNode *node)
{
  guint32 function = get_function (self, node);

  PRIV (self)->arranged = TRUE;
  PRIV (self)->selected = node;
  if (function != PS_NONE)
    ps_session_select_function (ps_page_get_session (PS_PAGE (self)), function);
}

void
ps_tree_page_go_to (PsTreePage *self, PsTreeNode *node)
{
  if (node != NULL && ps_tree_list_find (LIST (self), node) == PS_NONE)
    ps_tree_list_reveal (LIST (self), node);
  show_rows (self, node);
  choose (self, node);
}

static void
on_row_selected (PsTreePage *self, guint row)
{
  choose (self, ps_tree_list_get_node (LIST (self), row));
}

static void
on_row_toggled (PsTreePage *self, guint row)
{
  PsTreeNode *node = ps_tree_list_get_node (LIST (self), row);

  ps_tree_list_set_expanded (LIST (self), node, !ps_tree_list_is_expanded (LIST (self), node));
  ps_tree_page_go_to (self, node);
}

static void
show_source (PsTreePage *self, guint row)
{
  on_row_selected (self, row);
  if (get_row_function (self, row) != PS_NONE)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.page", "s", "source");
}

static void
on_sort_changed (PsPage *page)
{
  ps_page_invalidate (page, PS_CHANGE_SELECTION);
}

/* Returns the node to select afterwards. */
static PsTreeNode *
run_on_node (PsTreePage *self, const char *command, PsTreeNode *node)
{
  PsTreeList *list = LIST (self);
  gboolean expanded = ps_tree_list_is_expanded (list, node);

  if (g_str_equal (command, "expand") && expanded)
    return ps_tree_list_get_node (list, ps_tree_list_find (list, node) + 1);
  if (g_str_equal (command, "collapse") && !expanded)
    return ps_tree_list_find (list, node->parent) != PS_NONE ? node->parent : node;

  if (g_str_equal (command, "expand") || g_str_equal (command, "collapse"))
    ps_tree_list_set_expanded (list, node, !expanded);
  else if (g_str_equal (command, "make-root"))
    ps_tree_list_set_root (list, node);
  else if (g_str_equal (command, "reset-root"))
    ps_tree_list_set_root (list, NULL);
  else if (g_str_equal (command, "hot-path"))
    return ps_tree_list_follow_hot_path (list, node, G_MAXUINT);
  else if (g_str_equal (command, "collapse-all"))
    {
      ps_tree_list_collapse_all (list);
      while (node->parent != NULL && ps_tree_list_find (list, node) == PS_NONE)
        node = node->parent;
    }
  else if (!ps_tree_list_expand_below (list, node, MAX_EXPANDED_AT_ONCE))
    ps_toast (GTK_WIDGET (self), _ ("Only the upper levels were expanded; repeat for more"));
  return node;
}

static void
activate_command (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsTreePage *self = PS_TREE_PAGE (widget);
  guint row = ps_table_view_get_selected (PRIV (self)->table);

  if (ps_table_view_get_n_rows (PRIV (self)->table) > 0)
    ps_tree_page_go_to (
        self, run_on_node (
                  self, action + strlen ("tree."),
                  ps_tree_list_get_node (LIST (self), row != GTK_INVALID_LIST_POSITION ? row : 0)));
}

static void
add_keys (PsTableView *table)
{
  gboolean rtl = gtk_widget_get_default_direction () == GTK_TEXT_DIR_RTL;
  const char *const keys[][2] = {
    { rtl ? "Left" : "Right", "tree.expand" },
    { rtl ? "Right" : "Left", "tree.collapse" },
    { "plus|KP_Add", "tree.expand" },
    { "minus|KP_Subtract", "tree.collapse" },
    { "asterisk|KP_Multiply", "tree.expand-all" },
    { "slash|KP_Divide", "tree.collapse-all" },
    { "h", "tree.hot-path" },
    { "n", "tree.next-change" }, /* where the page has it */
    { "r", "tree.make-root" },
    { "BackSpace", "tree.reset-root" },
  };
  GtkEventController *controller = gtk_shortcut_controller_new ();

  /* The list would take the arrows for moving the focus. */
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (keys[i][0]),
                          gtk_named_action_new (keys[i][1])));
  ps_table_view_add_key_controller (table, controller);
}

void
ps_tree_page_setup (PsTreePage *self, PsTableView *table, GMenuModel *menu, gboolean has_keys)
{
  PRIV (self)->table = table;
  ps_page_set_table (PS_PAGE (self), table);
  ps_table_view_set_function_menu (table, get_row_function, self, menu);
  if (has_keys)
    add_keys (table);

  g_signal_connect_swapped (table, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (table, "row-toggled", G_CALLBACK (on_row_toggled), self);
  g_signal_connect_swapped (table, "row-activated",
                            has_keys ? G_CALLBACK (on_row_toggled) : G_CALLBACK (show_source),
                            self);
  g_signal_connect_swapped (table, "sort-changed", G_CALLBACK (on_sort_changed), self);
}

static void
ps_tree_page_reset (PsPage *page)
{
  ps_tree_page_show (PS_TREE_PAGE (page), NULL, NULL);
}

static void
ps_tree_page_class_init (PsTreePageClass *klass)
{
  static const char *const commands[] = {
    "tree.expand",   "tree.collapse",  "tree.expand-all", "tree.collapse-all",
    "tree.hot-path", "tree.make-root", "tree.reset-root",
  };

  PS_PAGE_CLASS (klass)->reset = ps_tree_page_reset;
  g_type_ensure (PS_TYPE_TREE_LIST);
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), commands[i], NULL, activate_command);
}

static void
ps_tree_page_init (PsTreePage *self)
{
}
