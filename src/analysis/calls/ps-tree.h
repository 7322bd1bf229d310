#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* A call tree, of one selection or of several laid over each other (ps-diff-tree.h). Making one
 * sums over the selection, so do that in a worker. Children are laid out when first asked for,
 * which is quick but changes the tree: one thread does that at a time. What a node says never
 * changes. */
typedef struct _PsTree PsTree;

typedef enum
{
  PS_TREE_TOP_DOWN,
  PS_TREE_BOTTOM_UP,
} PsTreeDirection;

typedef enum
{
  PS_TREE_UNGROUPED,
  PS_TREE_BY_PROCESS,
  PS_TREE_BY_THREAD,
  PS_TREE_BY_COMM,
  PS_TREE_BY_FILE, /* of a profile that is made of several */
} PsTreeGrouping;

typedef struct _PsTreeNode PsTreeNode;

/* Nodes stay where they are for as long as the tree lives. */
struct _PsTreeNode
{
  PsTreeNode *parent; /* NULL for the root */
  const char *name;   /* a function's; a group's, such as "worker (1234)"; or "" for the root */
  guint32 function;   /* PS_NONE for the root and for groups */
  guint32 thread;     /* for a group, an entry of PsProfile.threads that names it; else PS_NONE */
  guint32 key;        /* tells it from its siblings, and is the same in other trees of its kind */
  guint32 depth;      /* the root's is 0 */
  guint8 inlined;
  guint8 inferred; /* most of its samples lack this frame: the calling code shows it */
  guint8 has_children;
  double weight;      /* what siblings are ranked by; no more than its parent's */
  gconstpointer data; /* a comparison's */
  /* Bottom-up, `total` is the cost of the leaf reached through these callers, and only the leaves,
   * at the top, have `self` cost. */
  PsCost self, total;

  /*< private >*/
  PsTreeNode *children;
  guint32 n_children;
  guint32 first, count;
};

PsTree *ps_tree_new (PsSelection *selection, PsTreeDirection direction, PsTreeGrouping grouping);
PsTree *ps_tree_ref (PsTree *self);
void ps_tree_unref (PsTree *self);

/* NULL for a comparison. */
PsSelection *ps_tree_get_selection (const PsTree *self);
PsTreeDirection ps_tree_get_direction (const PsTree *self);
PsTreeGrouping ps_tree_get_grouping (const PsTree *self);
PsTreeNode *ps_tree_get_root (PsTree *self);

/* An array of @n_children nodes, heaviest first, then by name. */
PsTreeNode *ps_tree_get_children (PsTree *self, PsTreeNode *node, guint32 *n_children);

static inline const char *
ps_tree_get_name (PsTree *self, const PsTreeNode *node)
{
  return node->name;
}

/* The node after @node in depth-first order, or NULL after the last one below @top. With @descend
 * FALSE it passes over the children of @node. */
PsTreeNode *ps_tree_next (PsTree *self, const PsTreeNode *top, PsTreeNode *node, gboolean descend);

typedef gboolean (*PsTreeFilter) (const PsTreeNode *node, gconstpointer data);

/* Bottom-up, a tree can have as many nodes as all its stacks have frames. This gives the depth at
 * which to cut it so that the nodes that @filter accepts stay in proportion to the number of
 * stacks, or zero if all of them do. @filter may be NULL. */
guint32 ps_tree_find_cut (PsTree *self, PsTreeFilter filter, gconstpointer data);

/* The node of @self that is reached by the same keys as @node of another tree, or NULL. */
PsTreeNode *ps_tree_find_like (PsTree *self, const PsTreeNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTree, ps_tree_unref)

G_END_DECLS
