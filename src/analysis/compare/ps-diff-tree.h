#pragma once

#include "ps-diff.h"
#include "ps-tree.h"

G_BEGIN_DECLS

/* The call trees of a comparison's recordings, laid over each other. A node's `function` is the
 * comparison's, and it weighs the cost of both sides together. */
PsTree *ps_diff_tree_new (PsDiff *diff, PsTreeDirection direction);

/* The functions that have a self or @total cost, or @all, as ps_diff_list_functions() orders them.
 */
PsTree *ps_diff_tree_new_list (PsDiff *diff, gboolean total, gboolean all);

/* NULL for any other tree. */
PsDiff *ps_tree_get_diff (const PsTree *self);

/* The function of @node in @profile, which may lack it; or PS_NONE. For a tree of either kind. */
guint32
ps_tree_find_in_profile (const PsTree *self, const PsTreeNode *node, const PsProfile *profile);

/* The function of @node, with the node's own costs. The root's has empty names. */
static inline const PsDiffFunction *
ps_diff_node (const PsTreeNode *node)
{
  return node->data;
}

/* The change that speaks for @node: its total's, unless its self cost says more. */
static inline const PsDelta *
ps_diff_node_delta (const PsTreeNode *node)
{
  const PsDiffFunction *costs = ps_diff_node (node);

  return ps_delta_rank (&costs->self) > ps_delta_rank (&costs->total) ? &costs->self
                                                                      : &costs->total;
}

/* The nodes whose self or total cost is beyond the noise. Those whose own cost changed come first,
 * as they say more than the callers that inherit the change. */
GPtrArray *ps_diff_tree_list_changes (PsTree *self);

/* That looks as deep as ps_diff_tree_find_cut() gives. This looks to @max_depth, unless it is zero.
 */
GPtrArray *ps_diff_tree_list_changes_to (PsTree *self, guint32 max_depth);
guint32 ps_diff_tree_find_cut (PsTree *self);

/* The nearest of @node and its ancestors that is in the program's own code, or else @node. */
PsTreeNode *ps_diff_node_find_own (const PsDiff *diff, PsTreeNode *node);

G_END_DECLS
