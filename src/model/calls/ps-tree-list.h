#pragma once

#include "ps-tree.h"

G_BEGIN_DECLS

#define PS_TYPE_TREE_ROW (ps_tree_row_get_type ())
#define PS_TYPE_TREE_LIST (ps_tree_list_get_type ())

G_DECLARE_FINAL_TYPE (PsTreeRow, ps_tree_row, PS, TREE_ROW, GObject)

/* A row as it was when it was asked for. `node` lasts as long as the list. Properties: name,
 * depth, expandable, expanded, inlined, inferred. */
struct _PsTreeRow
{
  GObject parent_instance;

  PsTreeNode *node;
  guint depth; /* zero at the top of the list */
  gboolean expanded;
};

/* The open part of a PsTree as a flat GListModel of PsTreeRow, which are made on demand. One thread
 * uses it at a time, so it can be laid out in a worker and then handed to a view. Properties:
 * has-root and root-name, as ps_tree_list_get_root() gives them. */
G_DECLARE_FINAL_TYPE (PsTreeList, ps_tree_list, PS, TREE_LIST, GObject)

/* @compare orders siblings, and gets pointers to PsTreeNode pointers. With NULL they keep the
 * tree's order. The list takes @data, unless @destroy is NULL, and may free it on any thread. */
PsTreeList *
ps_tree_list_new (PsTree *tree, GCompareDataFunc compare, gpointer data, GDestroyNotify destroy);
gpointer ps_tree_list_get_data (PsTreeList *self);
PsTree *ps_tree_list_get_tree (PsTreeList *self);

/* NULL and PS_NONE when there is none. */
PsTreeNode *ps_tree_list_get_node (PsTreeList *self, guint position);
guint ps_tree_list_find (PsTreeList *self, const PsTreeNode *node);

guint ps_tree_list_get_depth (PsTreeList *self, const PsTreeNode *node);
gboolean ps_tree_list_is_expanded (PsTreeList *self, const PsTreeNode *node);
void ps_tree_list_set_expanded (PsTreeList *self, PsTreeNode *node, gboolean expanded);
void ps_tree_list_collapse_all (PsTreeList *self);

/* Opens at most @limit nodes from @node down, level by level. FALSE when more were left. */
gboolean ps_tree_list_expand_below (PsTreeList *self, PsTreeNode *node, guint limit);

/* Opens the heaviest child again and again, for at most @limit levels and until the cost has
 * scattered. @from may be NULL for the top. Returns where the path ends; NULL in an empty tree. */
PsTreeNode *ps_tree_list_follow_hot_path (PsTreeList *self, PsTreeNode *from, guint limit);

/* Opens the way to @node, and shows the whole tree if it lies outside the root. */
void ps_tree_list_reveal (PsTreeList *self, PsTreeNode *node);

/* Opens the way to the heaviest node of @function under the root, and returns it; or NULL. It may
 * go through the whole tree. */
PsTreeNode *ps_tree_list_reveal_function (PsTreeList *self, guint32 function);

/* The node that the list starts with, or NULL when it shows the whole tree. */
PsTreeNode *ps_tree_list_get_root (PsTreeList *self);
void ps_tree_list_set_root (PsTreeList *self, PsTreeNode *node);

/* What is open, the root and a selected node, in terms that hold for other trees of the same
 * kind and shape. */
typedef struct _PsTreeState PsTreeState;

PsTreeState *ps_tree_list_save (PsTreeList *self, const PsTreeNode *selected);
void ps_tree_state_free (PsTreeState *self);

/* Returns the selected node, or NULL when this tree lacks it. */
PsTreeNode *ps_tree_list_restore (PsTreeList *self, const PsTreeState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTreeState, ps_tree_state_free)

G_END_DECLS
