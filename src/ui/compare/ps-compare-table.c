#include "config.h"

#include "ps-compare-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-diff-table.h"

#define MOST_REVEALED 20

struct _PsCompareTable
{
  PsTreePage parent_instance;

  PsComparison *comparison; /* may be NULL */
  PsDiff *diff;
  PsTableView *table;
  gboolean is_tree;
  guint32 function; /* the session's, as last seen here */
};

/* The data of a list. */
typedef struct
{
  gboolean is_tree, total;
  guint sort_column;
  gboolean descending;
  GPtrArray *changes; /* of a tree: the nodes that changed, the most telling first */
  /* What a full bar stands for. It only grows, so that bars do not jump as a tree is opened. */
  double largest_change;
} Order;

/* It goes to the worker as a request, and comes back filled. */
typedef struct
{
  PsDiff *diff;
  PsTreeDirection direction;
  Order order;
  PsTreeState *state; /* NULL to open the tree afresh */

  PsTreeList *list;
  PsTreeNode *selected;
} Work;

G_DEFINE_FINAL_TYPE (PsCompareTable, ps_compare_table, PS_TYPE_TREE_PAGE)

static void
order_free (gpointer data)
{
  g_clear_pointer (&((Order *) data)->changes, g_ptr_array_unref);
  g_free (data);
}

static void
work_free (gpointer data)
{
  Work *work = data;

  ps_clear_later (&work->diff, ps_diff_unref);
  g_clear_pointer (&work->state, ps_tree_state_free);
  g_clear_object (&work->list);
  g_free (work);
}

static int
compare_nodes (gconstpointer a, gconstpointer b, gpointer data)
{
  const Order *order = data;
  int result = ps_diff_table_compare (*(PsTreeNode *const *) a, *(PsTreeNode *const *) b,
                                      order->sort_column, order->total);

  return order->descending ? -result : result;
}

static PsTable *
new_table (PsTreeList *list)
{
  Order *order = ps_tree_list_get_data (list);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PsDiffRow));
  const PsTreeNode *node;

  while ((node = ps_tree_list_get_node (list, rows->len)) != NULL)
    {
      PsDiffRow row = { node, ps_diff_function_delta (ps_diff_node (node), order->total),
                        ps_tree_list_get_depth (list, node),
                        ps_tree_list_is_expanded (list, node) };

      order->largest_change = fmax (order->largest_change, fabs (ps_delta_change (row.delta)));
      g_array_append_val (rows, row);
    }

  return ps_diff_table_new (ps_tree_list_get_tree (list), rows,
                            order->is_tree ? PS_DIFF_TABLE_TREE : PS_DIFF_TABLE_LIST,
                            order->largest_change);
}

/* Slow spans mostly differ by waits, each a dozen frames into the kernel. Opening those would push
 * the program's own functions, which are the answer, out of sight. */
static PsTreeNode *
find_revealed (const PsDiff *diff, PsTreeNode *change)
{
  return diff->of_spans ? ps_diff_node_find_own (diff, change) : change;
}

/* A tree starts open down to its changes, or along its heaviest path when there are none. */
static gpointer
run_work (PsSelection *selection, gpointer input, GCancellable *cancellable, GError **error)
{
  const Work *request = input;
  Order *order = g_memdup2 (&request->order, sizeof *order);
  g_autoptr (PsTree) tree = order->is_tree
                                ? ps_diff_tree_new (request->diff, request->direction)
                                : ps_diff_tree_new_list (request->diff, order->total, FALSE);
  Work *work = g_new0 (Work, 1);

  work->list = ps_tree_list_new (tree, compare_nodes, order, order_free);
  if (!order->is_tree)
    return work;

  order->changes = ps_diff_tree_list_changes (tree);
  if (request->state != NULL)
    work->selected = ps_tree_list_restore (work->list, request->state);
  else if (order->changes->len == 0 && request->direction == PS_TREE_TOP_DOWN)
    ps_tree_list_follow_hot_path (work->list, NULL, G_MAXUINT);
  for (guint i = 0; request->state == NULL && i < MIN (order->changes->len, MOST_REVEALED); i++)
    ps_tree_list_reveal (work->list, find_revealed (request->diff, order->changes->pdata[i]));
  return work;
}

/* The first row of the function that the user chose. The hottest one is no place to start here. */
static PsTreeNode *
find_chosen (PsCompareTable *self, PsTreeList *list)
{
  PsSession *session = ps_page_get_session (PS_PAGE (self));
  PsTreeNode *node = NULL;
  guint32 function;

  if (list == NULL || !ps_session_is_function_chosen (session))
    return NULL;

  function = ps_diff_find_function (ps_tree_get_diff (ps_tree_list_get_tree (list)),
                                    ps_session_get_profile (session), self->function);
  for (guint i = 0; (node = ps_tree_list_get_node (list, i)) != NULL && node->function != function;)
    i++;
  return node;
}

static void
apply_work (gpointer owner, gpointer result, const GError *error)
{
  PsCompareTable *self = owner;
  Work *work = result;
  PsTreeList *old_list = ps_page_get_result (owner);
  const Order *order = ps_tree_list_get_data (work->list);
  const Order *old = old_list != NULL ? ps_tree_list_get_data (old_list) : NULL;
  gboolean resorted =
      old == NULL || old->sort_column != order->sort_column || old->descending != order->descending;
  PsTreeNode *node = work->selected != NULL ? work->selected : find_chosen (self, work->list);

  if (node == NULL && order->is_tree && order->changes->len > 0)
    node = order->changes->pdata[0];
  if (ps_tree_list_find (work->list, node) == PS_NONE)
    node = ps_tree_list_get_node (work->list, 0);
  ps_tree_page_show (owner, g_steal_pointer (&work->list), node);

  /* Who sorts a list, or starts a comparison, wants to see what comes first. */
  if (!self->is_tree && resorted)
    ps_table_view_scroll_to (self->table, 0);
  work_free (work);
}

static gboolean
shows_diff (PsCompareTable *self, const PsDiff *diff)
{
  PsTreeList *list = ps_page_get_result (PS_PAGE (self));

  return list != NULL && ps_tree_get_diff (ps_tree_list_get_tree (list)) == diff;
}

static void
start_work (PsCompareTable *self, PsDiff *diff)
{
  static const PsJob job = { run_work, apply_work, work_free, work_free };
  const PsCompareChoices *choices = self->comparison != NULL
                                        ? ps_comparison_get_choices (self->comparison)
                                        : &(PsCompareChoices){ .direction = PS_TREE_TOP_DOWN };
  Work *work = g_new0 (Work, 1);

  work->diff = ps_diff_ref (diff);
  work->direction = choices->direction;
  work->order = (Order){ self->is_tree, self->is_tree || choices->total };
  work->order.sort_column = ps_table_view_get_sort (self->table, &work->order.descending);
  /* Each comparison of spans has its own answer, which the tree should open on. */
  if (self->is_tree && (!diff->of_spans || shows_diff (self, diff)))
    work->state = ps_tree_page_save (PS_TREE_PAGE (self), work->direction, PS_TREE_UNGROUPED);
  ps_page_compute (PS_PAGE (self), &job, work);
}

static void
ps_compare_table_update (PsPage *page, PsChange changes)
{
  PsCompareTable *self = PS_COMPARE_TABLE (page);
  guint32 function = ps_session_get_function (ps_page_get_session (page));
  const PsTreeNode *selected = ps_tree_page_get_selected (PS_TREE_PAGE (self));
  gboolean moved = function != self->function;
  PsTreeNode *chosen;

  self->function = function;
  if ((changes & PS_CHANGE_SELECTION) && self->diff != NULL)
    start_work (self, self->diff);
  else if (moved && (chosen = find_chosen (self, ps_page_get_result (page))) != NULL &&
           (selected == NULL || selected->function != chosen->function))
    ps_tree_page_select (PS_TREE_PAGE (self), chosen);
}

void
ps_compare_table_show_diff (PsCompareTable *self, PsDiff *diff)
{
  ps_clear_later (&self->diff, ps_diff_unref);
  self->diff = diff != NULL ? ps_diff_ref (diff) : NULL;
  if (diff == NULL)
    {
      ps_page_cancel (PS_PAGE (self));
      ps_tree_page_show (PS_TREE_PAGE (self), NULL, NULL);
    }
  ps_page_invalidate (PS_PAGE (self), PS_CHANGE_SELECTION);
}

static void
on_comparison_changed (PsCompareTable *self)
{
  ps_compare_table_show_diff (self, ps_comparison_get_diff (self->comparison));
}

static void
go_to_next_change (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PsTreeList *list = ps_page_get_result (PS_PAGE (widget));
  GPtrArray *changes = list != NULL ? ((Order *) ps_tree_list_get_data (list))->changes : NULL;
  PsTreePage *page = PS_TREE_PAGE (widget);
  guint index;

  if (changes == NULL || changes->len == 0)
    return;

  index = g_ptr_array_find (changes, ps_tree_page_get_selected (page), &index) ? index + 1 : 0;
  ps_tree_page_go_to (page, changes->pdata[index % changes->len]);
}

static void
ps_compare_table_finalize (GObject *object)
{
  g_clear_object (&PS_COMPARE_TABLE (object)->comparison);
  g_clear_pointer (&PS_COMPARE_TABLE (object)->diff, ps_diff_unref);

  G_OBJECT_CLASS (ps_compare_table_parent_class)->finalize (object);
}

static void
ps_compare_table_class_init (PsCompareTableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ps_compare_table_finalize;
  PS_PAGE_CLASS (klass)->update = ps_compare_table_update;
  PS_TREE_PAGE_CLASS (klass)->new_table = new_table;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "tree.next-change", NULL,
                                   go_to_next_change);
}

static void
ps_compare_table_init (PsCompareTable *self)
{
  self->function = PS_NONE;
}

PsPage *
ps_compare_table_new (PsSession *session, PsComparison *comparison, gboolean is_tree)
{
  PsCompareTable *self = PS_COMPARE_TABLE (ps_page_new (PS_TYPE_COMPARE_TABLE, session));

  self->is_tree = is_tree;
  self->table = g_object_new (PS_TYPE_TABLE_VIEW, "label",
                              is_tree ? _ ("Compared Call Graph") : _ ("Compared Functions"), NULL);
  ps_page_set_child (PS_PAGE (self), GTK_WIDGET (self->table));
  ps_table_view_set_sort (self->table, is_tree ? PS_DIFF_FIELD_AFTER : PS_DIFF_FIELD_VERDICT,
                          is_tree);
  ps_tree_page_setup (PS_TREE_PAGE (self), self->table, NULL, is_tree);

  if (comparison == NULL)
    return PS_PAGE (self);

  self->comparison = g_object_ref (comparison);
  on_comparison_changed (self);
  g_signal_connect_object (comparison, "notify::diff", G_CALLBACK (on_comparison_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (comparison, is_tree ? "notify::direction" : "notify::costs",
                           G_CALLBACK (on_comparison_changed), self, G_CONNECT_SWAPPED);
  return PS_PAGE (self);
}
