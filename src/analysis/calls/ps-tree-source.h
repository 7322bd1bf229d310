#pragma once

#include "ps-outline.h"
#include "ps-tree.h"

G_BEGIN_DECLS

/* For those who make a kind of PsTree. */

/* Paths with their costs. A top-down tree needs them linked. */
typedef struct
{
  const PsOutline *outline;
  /* From the paths' functions to the tree's, which then ignores inlining; or NULL. */
  const guint32 *functions;
} PsTreeSource;

/* A node stands for some paths of each source. Top-down, such a member's cost is the total of `at`.
 * Bottom-up it is the self cost of `leaf`, and `at` is how far up its stack the node is. */
typedef struct
{
  guint32 source, leaf, at;
} PsTreeMember;

typedef struct
{
  /* Sets `name` and `weight`, and may change `key` and `data`. */
  void (*describe) (gpointer data, PsTreeNode *node, const PsTreeMember *members, guint32 n);
  GDestroyNotify free;
} PsTreeKind;

typedef struct
{
  const PsTreeKind *kind;
  gpointer data; /* which the tree takes, and which keeps the sources alive */
  const PsTreeSource *sources;
  guint32 n_sources, n_functions, n_threads;
  PsTreeDirection direction;
  gboolean flat; /* only the root has children */
} PsTreeRecipe;

PsTree *ps_tree_new_from (const PsTreeRecipe *recipe);

/* A list: a tree that has just @nodes, in their order, under its root. It takes them. */
PsTree *ps_tree_new_list (const PsTreeKind *kind, gpointer data, PsTreeNode *nodes, guint32 n);

/* NULL unless @self is of @kind. */
gpointer ps_tree_get_data (const PsTree *self, const PsTreeKind *kind);

G_END_DECLS
