#pragma once

#include <stdio.h>

#include "ps-json.h"
#include "ps-tree.h"

G_BEGIN_DECLS

typedef struct
{
  double least_share; /* of the kept cost */
  guint max_depth;
  gboolean is_cut; /* ps_tree_output_bound() chose that depth, and the output says so */
  guint width;     /* to shorten names for; zero to keep them whole */
} PsTreeOutputOptions;

/* Bottom-up, a tree can have as many nodes as all its stacks have frames. This lowers `max_depth`
 * to what keeps it in proportion to the number of stacks, if it must. */
void ps_tree_output_bound (PsTree *tree, PsTreeOutputOptions *options);

void ps_tree_output_text (FILE *out, PsTree *tree, const PsTreeOutputOptions *options);
void ps_tree_output_json (FILE *out, PsTree *tree, const PsTreeOutputOptions *options);

/* For writers of any kind of tree: a walk in depth-first order over the nodes that `is_shown`
 * accepts and whose parents it does. Start with the first four members set, `node` to the root. */
typedef struct
{
  PsTree *tree;
  PsTreeNode *node;
  gboolean (*is_shown) (const PsTreeNode *node, gconstpointer data);
  gconstpointer data;

  GString *guides; /* after ps_tree_walk_dup_prefix(), the lines that go on below the node */
  GArray *lengths; /* of those, at each depth */
} PsTreeWalk;

gboolean ps_tree_walk_next (PsTreeWalk *self);
void ps_tree_walk_clear (PsTreeWalk *self);

/* Moves on, and closes the JSON objects, each with an open array of children, that this leaves. The
 * root's stays open. */
gboolean ps_tree_walk_next_json (PsTreeWalk *self, PsJson *json);

/* The lines that go before the node's name. Call it once for each node. Only a fork indents, so
 * that a long chain of single calls stays on the screen. */
char *ps_tree_walk_dup_prefix (PsTreeWalk *self);

/* "PREFIXNAME  (DSO)", shortened for @room columns unless that is G_MAXINT. @dso may be NULL. */
char *ps_tree_format_label (
    const PsTreeNode *node, const char *prefix, const char *name, const char *dso, int room);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsTreeWalk, ps_tree_walk_clear)

G_END_DECLS
