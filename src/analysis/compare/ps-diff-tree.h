#pragma once

#include "ps-diff.h"
#include "ps-tree.h"

G_BEGIN_DECLS

/* The call trees of a comparison's recordings, laid over each other. As with PsTree, children are
 * made when first asked for, so one thread uses it at a time; what a node says never changes. */
typedef struct _PsDiffTree PsDiffTree;
typedef struct _PsDiffNode PsDiffNode;

/* Nodes stay where they are for as long as the tree lives. */
struct _PsDiffNode
{
  PsDiffNode *parent; /* NULL for the root */
  guint32 function;   /* of the PsDiff; PS_NONE for the root */
  guint32 depth;
  guint8 inlined; /* in every recording that has it */
  guint8 has_children;
  PsDelta self, total;

  /*< private >*/
  PsDiffNode *children;
  guint32 n_children;
  GArray *members;
};

PsDiffTree *ps_diff_tree_new (PsDiff *diff, PsTreeDirection direction);
PsDiffTree *ps_diff_tree_ref (PsDiffTree *self);
void ps_diff_tree_unref (PsDiffTree *self);

PsDiff *ps_diff_tree_get_diff (const PsDiffTree *self);
PsDiffNode *ps_diff_tree_get_root (PsDiffTree *self);

/* An array of @n_children nodes, heaviest first by the cost of both sides together. */
PsDiffNode *ps_diff_tree_get_children (PsDiffTree *self, PsDiffNode *node, guint32 *n_children);

/* The node after @node in depth-first order, or NULL. With @descend FALSE it passes over the
 * children of @node. */
PsDiffNode *ps_diff_tree_next (PsDiffTree *self, PsDiffNode *node, gboolean descend);

/* The nodes whose self or total cost changed beyond the noise, in depth-first order. */
GPtrArray *ps_diff_tree_list_changes (PsDiffTree *self);

/* The node that is reached by the same names as @like of a tree over @other, or NULL. */
PsDiffNode *ps_diff_tree_find_like (PsDiffTree *self, const PsDiff *other, const PsDiffNode *like);

/* The change that speaks for @node: its total's, unless only its self cost changed. */
static inline const PsDelta *
ps_diff_node_delta (const PsDiffNode *node)
{
  return node->total.verdict == PS_VERDICT_NOISE && node->self.verdict != PS_VERDICT_NOISE
             ? &node->self
             : &node->total;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDiffTree, ps_diff_tree_unref)

G_END_DECLS
