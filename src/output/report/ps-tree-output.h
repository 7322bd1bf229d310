#pragma once

#include <stdio.h>

#include "ps-json.h"
#include "ps-tree.h"

G_BEGIN_DECLS

typedef struct
{
  double least_share; /* of the kept cost */
  guint max_depth;    /* zero for all that ps_tree_find_cut() allows */
  guint width;        /* to shorten names for; zero to keep them whole */
} PsTreeOutputOptions;

void ps_tree_output_text (FILE *out, PsTree *tree, const PsTreeOutputOptions *options);
void ps_tree_output_json (FILE *out, PsTree *tree, const PsTreeOutputOptions *options);

/* For writers of any kind of tree: a walk in depth-first order over the nodes that `is_shown`
 * accepts and whose parents it does. Start with the first five members set, `node` to the root. */
typedef struct
{
  PsTree *tree;
  PsTreeNode *node;
  PsTreeFilter is_shown;
  gconstpointer data;
  guint32 max_depth; /* or zero */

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

/* Each says where a tree is cut, unless @cut is zero. */
void ps_tree_output_cut_text (FILE *out, guint32 cut);
void ps_tree_output_cut_json (PsJson *json, guint32 cut);

/* "PREFIXNAME  (DSO)", shortened for @room columns unless that is G_MAXINT. @dso may be NULL. */
char *ps_tree_format_label (
    const PsTreeNode *node, const char *prefix, const char *name, const char *dso, int room);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsTreeWalk, ps_tree_walk_clear)

G_END_DECLS
