#include "config.h"

#include "ps-cost-columns.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-tree-list.h"

#include <glib/gi18n.h>

/* Bottom-up, a long first path would push the other hot functions out of sight. */
#define FIRST_LEVELS_BOTTOM_UP 6
#define MAX_EXPANDED_AT_ONCE 2000

#define PS_TYPE_CALL_GRAPH_PAGE (ps_call_graph_page_get_type ())

G_DECLARE_FINAL_TYPE (PsCallGraphPage, ps_call_graph_page, PS, CALL_GRAPH_PAGE, PsPage)

/* It goes to the worker as a request, and comes back filled. */
typedef struct
{
  PsTreeShape shape;
  PsCostColumns *columns;
  PsTreeState *state; /* NULL to start from the hot path */
  guint32 function;
  gboolean chosen; /* by the user, rather than for being the hottest */

  PsTreeList *list;
  PsTreeNode *selected;

} Graph;

struct _PsCallGraphPage
{
  PsPage parent_instance;

  PsTreeShape shape;
  Graph *graph;
  gboolean arranged; /* the user has opened or chosen something, which new results should keep */

  PsTableView *table;
  GtkMenuButton *grouping_button;
  GtkWidget *root_chip;
  GtkLabel *root_label;
  GMenuModel *row_menu;
};

G_DEFINE_FINAL_TYPE (PsCallGraphPage, ps_call_graph_page, PS_TYPE_PAGE)

static const struct
{
  const char *word, *label;
} groupings[] = {
  [PS_TREE_UNGROUPED] = { "none", N_ ("Not Grouped") },
  [PS_TREE_BY_PROCESS] = { "process", N_ ("By Process") },
  [PS_TREE_BY_THREAD] = { "thread", N_ ("By Thread") },
  [PS_TREE_BY_COMM] = { "comm", N_ ("By Thread Name") },
};

static void
graph_free (gpointer data)
{
  Graph *graph = data;

  g_clear_object (&graph->list);
  g_clear_pointer (&graph->columns, ps_cost_columns_free);
  g_clear_pointer (&graph->state, ps_tree_state_free);
  g_free (graph);
}

static PsCostRow
describe_node (const Graph *graph, const PsTreeNode *node)
{
  const PsProfile *profile = graph->columns->selection->profile;
  const char *name = node->function != PS_NONE ? profile->functions[node->function].name
                     : graph->shape.grouping == PS_TREE_BY_PROCESS
                         ? profile->threads[node->thread].process
                         : profile->threads[node->thread].comm;

  return (PsCostRow){ name, node->function, node->self, node->total, node->inlined, node };
}

static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer data)
{
  const Graph *graph = data;
  PsCostRow first = describe_node (graph, *(PsTreeNode *const *) a);
  PsCostRow second = describe_node (graph, *(PsTreeNode *const *) b);

  return ps_cost_columns_compare (graph->columns, &first, &second);
}

static gpointer
build_graph (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Graph *graph = g_memdup2 (input, sizeof (Graph));
  const PsTreeShape *shape = &graph->shape;
  gboolean fresh;
  gboolean heaviest_first =
      graph->columns->sort_column == PS_COST_COLUMN_TOTAL && graph->columns->descending;

  *(Graph *) input = (Graph){ 0 };
  ps_cost_columns_prepare (graph->columns, selection, shape, cancellable);
  graph->list = ps_tree_list_new (selection, shape->direction, shape->grouping,
                                  heaviest_first ? NULL : compare_nodes, graph);

  if (graph->state != NULL)
    graph->selected = ps_tree_list_restore (graph->list, graph->state);
  if (graph->selected == NULL)
    ps_tree_list_follow_hot_path (graph->list, NULL,
                                  shape->direction == PS_TREE_TOP_DOWN ? G_MAXUINT
                                                                       : FIRST_LEVELS_BOTTOM_UP);
  fresh = graph->selected == NULL && !graph->chosen;

  if (graph->selected == NULL ||
      (graph->selected->function != graph->function && graph->function != PS_NONE))
    graph->selected = ps_tree_list_reveal_function (graph->list, graph->function);

  /* The hottest function is often spread over light paths. Going to one of those would take the
   * hot path out of sight, so until the user chooses, it is opened but not selected. */
  if (fresh && graph->selected != NULL &&
      ps_tree_list_find (graph->list, graph->selected) >= graph->selected->depth)
    graph->selected = NULL;
  return graph;
}

static void
show_selected (PsCallGraphPage *self, PsTreeNode *node)
{
  PsTreeNode *root = ps_tree_list_get_root (self->graph->list);

  self->graph->selected = node;
  ps_table_view_select (self->table, ps_tree_list_find (self->graph->list, node));

  gtk_widget_set_visible (self->root_chip, root != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tree.reset-root", root != NULL);
  if (root != NULL)
    {
      g_autofree char *name = ps_format_short_name (
          ps_tree_get_name (ps_tree_list_get_tree (self->graph->list), root), 32);
      /* Translators: %s is the function that the call graph starts with */
      g_autofree char *label = g_strdup_printf (_ ("Root: %s"), name);

      gtk_label_set_text (self->root_label, label);
    }
}

static void
apply_graph (gpointer owner, gpointer result, const GError *error)
{
  PsCallGraphPage *self = owner;
  Graph *old = self->graph;

  self->graph = result;
  ps_page_check_samples (PS_PAGE (self), self->graph->columns->selection);
  ps_table_view_set_model (self->table, G_LIST_MODEL (self->graph->list));
  ps_cost_columns_sync_table (self->graph->columns, self->table);
  show_selected (self, self->graph->selected);
  if (self->graph->selected == NULL)
    ps_table_view_scroll_to (self->table, 0);
  ps_release_later (old, graph_free);
}

static void
ps_call_graph_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { build_graph, apply_graph, graph_free, graph_free };
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (page);
  guint32 function = ps_session_get_function (ps_page_get_session (page));
  const Graph *old = self->graph;
  const PsTreeNode *selected = old != NULL ? old->selected : NULL;
  Graph *graph;

  if (changes == PS_CHANGE_FUNCTION && selected != NULL && selected->function == function)
    {
      show_selected (self, self->graph->selected);
      return;
    }

  graph = g_new0 (Graph, 1);
  graph->shape = self->shape;
  graph->columns = ps_cost_columns_new (self->table);
  graph->function = function;
  graph->chosen = ps_session_is_function_chosen (ps_page_get_session (page));
  if (self->arranged && old != NULL && old->shape.direction == self->shape.direction &&
      old->shape.grouping == self->shape.grouping)
    {
      graph->state = ps_tree_list_save (old->list, selected);
      if (selected != NULL && selected->function == PS_NONE && !(changes & PS_CHANGE_FUNCTION))
        graph->function = PS_NONE;
    }
  ps_page_compute (page, &job, graph);
}

static void
ps_call_graph_page_reset (PsPage *page)
{
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (page);

  ps_table_view_set_model (self->table, NULL);
  ps_clear_later (&self->graph, graph_free);
  self->arranged = FALSE;
}

static void
ps_call_graph_page_add_command (PsPage *page, GPtrArray *arguments)
{
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (page);

  g_ptr_array_add (arguments, g_strdup ("tree"));
  if (self->shape.direction == PS_TREE_BOTTOM_UP)
    g_ptr_array_add (arguments, g_strdup ("--bottom-up"));
  if (self->shape.grouping != PS_TREE_UNGROUPED)
    g_ptr_array_add (arguments,
                     g_strconcat ("--group-by=", groupings[self->shape.grouping].word, NULL));
}

static void
fill_cell (gpointer item, guint position, guint column, PsCell *cell, gpointer data)
{
  const Graph *graph = PS_CALL_GRAPH_PAGE (data)->graph;
  const PsTreeRow *row = item;
  PsCostRow costs = describe_node (graph, row->node);

  costs.name = ps_tree_get_name (ps_tree_list_get_tree (graph->list), row->node);
  ps_cost_columns_fill (graph->columns, &costs, column, cell);
  if (column == PS_COST_COLUMN_FUNCTION)
    {
      cell->depth = row->depth;
      cell->expandable = row->node->has_children;
      cell->expanded = row->expanded;
    }
}

static guint32
get_row_function (gpointer item, guint position, gpointer data)
{
  return PS_TREE_ROW (item)->node->function;
}

static void
note_choice (PsCallGraphPage *self, PsTreeNode *node)
{
  self->arranged = TRUE;
  self->graph->selected = node;
  if (node != NULL && node->function != PS_NONE)
    ps_session_select_function (ps_page_get_session (PS_PAGE (self)), node->function);
}

static void
on_row_selected (PsCallGraphPage *self, guint position)
{
  note_choice (self, ps_tree_list_get_node (self->graph->list, position));
}

static void
on_row_toggled (PsCallGraphPage *self, guint position)
{
  PsTreeList *list = self->graph->list;
  PsTreeNode *node = ps_tree_list_get_node (list, position);

  ps_tree_list_set_expanded (list, node, !ps_tree_list_is_expanded (list, node));
  show_selected (self, node);
  note_choice (self, node);
}

/* Returns the node to select afterwards. */
static PsTreeNode *
run_on_node (PsCallGraphPage *self, const char *command, PsTreeNode *node)
{
  PsTreeList *list = self->graph->list;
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
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (widget);
  guint position = ps_table_view_get_selected (self->table);
  PsTreeNode *node;

  if (ps_table_view_get_n_rows (self->table) == 0)
    return;

  node = ps_tree_list_get_node (self->graph->list,
                                position != GTK_INVALID_LIST_POSITION ? position : 0);
  node = run_on_node (self, action + strlen ("tree."), node);
  show_selected (self, node);
  note_choice (self, node);
}

static void
add_keys (PsCallGraphPage *self)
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
  ps_table_view_add_key_controller (self->table, controller);
}

static void
ps_call_graph_page_finalize (GObject *object)
{
  ps_release_later (PS_CALL_GRAPH_PAGE (object)->graph, graph_free);

  G_OBJECT_CLASS (ps_call_graph_page_parent_class)->finalize (object);
}

static void
ps_call_graph_page_class_init (PsCallGraphPageClass *klass)
{
  static const char *const commands[] = {
    "tree.expand",   "tree.collapse",  "tree.expand-all", "tree.collapse-all",
    "tree.hot-path", "tree.make-root", "tree.reset-root",
  };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ps_call_graph_page_finalize;
  page_class->reset = ps_call_graph_page_reset;
  page_class->update = ps_call_graph_page_update;
  page_class->add_command = ps_call_graph_page_add_command;

  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    gtk_widget_class_install_action (widget_class, commands[i], NULL, activate_command);

  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH
                                               "/call-graph/ps-call-graph-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, grouping_button);
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, root_chip);
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, root_label);
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, row_menu);
}

static void
recompute (PsCallGraphPage *self)
{
  gtk_menu_button_set_label (self->grouping_button, _ (groupings[self->shape.grouping].label));
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
ps_call_graph_page_init (PsCallGraphPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  ps_table_view_setup (self->table, _ ("Call Graph"), fill_cell, self);
  ps_table_view_set_function_func (self->table, get_row_function, self->row_menu);
  ps_cost_columns_add_to_table (self->table, TRUE);
  ps_page_set_table (PS_PAGE (self), self->table);
  add_keys (self);

  g_signal_connect_swapped (self->table, "row-selected", G_CALLBACK (on_row_selected), self);
  g_signal_connect_swapped (self->table, "row-toggled", G_CALLBACK (on_row_toggled), self);
  g_signal_connect_swapped (self->table, "row-activated", G_CALLBACK (on_row_toggled), self);
  g_signal_connect_swapped (self->table, "sort-changed", G_CALLBACK (recompute), self);
  recompute (self);
}

static void
change_direction (GSimpleAction *action, GVariant *value, gpointer window)
{
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (ps_window_get_page (window, "call-graph"));
  gboolean up = g_str_equal (g_variant_get_string (value, NULL), "bottom-up");

  g_simple_action_set_state (action, g_variant_new_string (up ? "bottom-up" : "top-down"));
  self->shape.direction = up ? PS_TREE_BOTTOM_UP : PS_TREE_TOP_DOWN;
  recompute (self);
}

static void
change_grouping (GSimpleAction *action, GVariant *value, gpointer window)
{
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (ps_window_get_page (window, "call-graph"));

  for (guint i = 0; i < G_N_ELEMENTS (groupings); i++)
    if (g_str_equal (g_variant_get_string (value, NULL), groupings[i].word))
      {
        g_simple_action_set_state (action, value);
        self->shape.grouping = i;
        recompute (self);
      }
}

static void
startup (PsApplication *application)
{
  const char *group = _ ("Call Graph");

  ps_application_add_shortcut (application, group, _ ("Expand"), "Right plus", NULL);
  ps_application_add_shortcut (application, group, _ ("Collapse"), "Left minus", NULL);
  ps_application_add_shortcut (application, group, _ ("Expand all below"), "asterisk", NULL);
  ps_application_add_shortcut (application, group, _ ("Collapse all"), "slash", NULL);
  ps_application_add_shortcut (application, group, _ ("Follow the hot path"), "h", NULL);
  ps_application_add_shortcut (application, group, _ ("Make this the root"), "r", NULL);
  ps_application_add_shortcut (application, group, _ ("Show the whole tree"), "BackSpace", NULL);
}

static void
window_added (PsWindow *window)
{
  static const GActionEntry entries[] = {
    { "call-graph-direction", NULL, "s", "'top-down'", change_direction },
    { "call-graph-grouping", NULL, "s", "'none'", change_grouping },
  };

  ps_window_add_page (window, "call-graph", PS_TYPE_CALL_GRAPH_PAGE);
  ps_window_add_profile_actions (window, entries, G_N_ELEMENTS (entries), window);
}

const PsFeature ps_feature_call_graph = { startup, window_added };
