#include "config.h"

#include "ps-cost-columns.h"
#include "ps-feature.h"
#include "ps-format.h"
#include "ps-tree-page.h"

#include <glib/gi18n.h>

/* Bottom-up, a long first path would push the other hot functions out of sight. */
#define FIRST_LEVELS_BOTTOM_UP 6

#define PS_TYPE_CALL_GRAPH_PAGE (ps_call_graph_page_get_type ())

G_DECLARE_FINAL_TYPE (PsCallGraphPage, ps_call_graph_page, PS, CALL_GRAPH_PAGE, PsTreePage)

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
  PsTreePage parent_instance;

  PsTreeShape shape;

  PsTableView *table;
  GtkMenuButton *grouping_button;
  GMenuModel *row_menu;
};

G_DEFINE_FINAL_TYPE (PsCallGraphPage, ps_call_graph_page, PS_TYPE_TREE_PAGE)

static const struct
{
  const char *word, *label;
} groupings[] = {
  [PS_TREE_UNGROUPED] = { "none", N_ ("Not Grouped") },
  [PS_TREE_BY_PROCESS] = { "process", N_ ("By Process") },
  [PS_TREE_BY_THREAD] = { "thread", N_ ("By Thread") },
  [PS_TREE_BY_COMM] = { "comm", N_ ("By Thread Name") },
  [PS_TREE_BY_FILE] = { "file", N_ ("By File") },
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
describe_node (const PsTreeNode *node)
{
  return (PsCostRow){ node->name,
                      node->function,
                      node->self,
                      node->total,
                      node->inlined,
                      node,
                      .expandable = node->has_children,
                      .inferred = node->inferred };
}

static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer columns)
{
  PsCostRow first = describe_node (*(PsTreeNode *const *) a);
  PsCostRow second = describe_node (*(PsTreeNode *const *) b);

  return ps_cost_columns_compare (columns, &first, &second);
}

static PsTable *
new_table (PsTreeList *list)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsCostRow));
  const PsTreeNode *node;

  while ((node = ps_tree_list_get_node (list, rows->len)) != NULL)
    {
      PsCostRow row = describe_node (node);

      row.depth = ps_tree_list_get_depth (list, node);
      row.expanded = ps_tree_list_is_expanded (list, node);
      g_array_append_val (rows, row);
    }

  return ps_cost_columns_new_table (ps_tree_list_get_data (list), rows, G_OBJECT (list));
}

static gpointer
build_graph (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  Graph *graph = g_memdup2 (input, sizeof (Graph));
  const PsTreeShape *shape = &graph->shape;
  g_autoptr (PsTree) tree = ps_tree_new (selection, shape->direction, shape->grouping);
  PsCostColumns *columns = g_steal_pointer (&graph->columns);
  gboolean heaviest_first = columns->sort_column == PS_COST_COLUMN_TOTAL && columns->descending;
  gboolean fresh;

  *(Graph *) input = (Graph){ 0 };
  ps_cost_columns_prepare (columns, selection, shape, cancellable);
  graph->list = ps_tree_list_new (tree, heaviest_first ? NULL : compare_nodes, columns,
                                  (GDestroyNotify) ps_cost_columns_free);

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

static char *
format_root (PsCallGraphPage *self, const char *function)
{
  g_autofree char *name = ps_format_short_name (function, 32);

  /* Translators: %s is the function that the call graph starts with */
  return g_strdup_printf (_ ("Root: %s"), name);
}

static void
apply_graph (gpointer owner, gpointer result, const GError *error)
{
  Graph *graph = result;

  ps_page_check_samples (owner, ps_tree_get_selection (ps_tree_list_get_tree (graph->list)));
  ps_tree_page_show (owner, g_steal_pointer (&graph->list), graph->selected);
  if (graph->selected == NULL)
    ps_table_view_scroll_to (PS_CALL_GRAPH_PAGE (owner)->table, 0);
  graph_free (graph);
}

static void
ps_call_graph_page_update (PsPage *page, PsChange changes)
{
  static const PsJob job = { build_graph, apply_graph, graph_free, graph_free };
  PsCallGraphPage *self = PS_CALL_GRAPH_PAGE (page);
  guint32 function = ps_session_get_function (ps_page_get_session (page));
  PsTreeNode *selected = ps_tree_page_get_selected (PS_TREE_PAGE (self));
  Graph *graph;

  if (changes == PS_CHANGE_FUNCTION && selected != NULL && selected->function == function)
    {
      ps_tree_page_select (PS_TREE_PAGE (self), selected);
      return;
    }

  graph = g_new0 (Graph, 1);
  graph->shape = self->shape;
  graph->columns = ps_cost_columns_new (self->table);
  graph->function = function;
  graph->chosen = ps_session_is_function_chosen (ps_page_get_session (page));
  graph->state =
      ps_tree_page_save (PS_TREE_PAGE (self), self->shape.direction, self->shape.grouping);
  if (graph->state != NULL && selected != NULL && selected->function == PS_NONE &&
      !(changes & PS_CHANGE_FUNCTION))
    graph->function = PS_NONE;
  ps_page_compute (page, &job, graph);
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
ps_call_graph_page_class_init (PsCallGraphPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  PsPageClass *page_class = PS_PAGE_CLASS (klass);

  PS_TREE_PAGE_CLASS (klass)->new_table = new_table;
  page_class->update = ps_call_graph_page_update;
  page_class->add_command = ps_call_graph_page_add_command;

  gtk_widget_class_set_template_from_resource (widget_class, PS_RESOURCE_PATH
                                               "/call-graph/ps-call-graph-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, table);
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, grouping_button);
  gtk_widget_class_bind_template_child (widget_class, PsCallGraphPage, row_menu);
  gtk_widget_class_bind_template_callback (widget_class, format_root);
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
  ps_tree_page_setup (PS_TREE_PAGE (self), self->table, self->row_menu, TRUE);
  ps_table_view_set_sort (self->table, PS_COST_COLUMN_TOTAL, TRUE);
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
