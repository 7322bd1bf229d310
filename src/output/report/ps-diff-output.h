#pragma once

#include <stdio.h>

#include "ps-diff-tree.h"
#include "ps-gate.h"
#include "ps-json.h"
#include "ps-table.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean is_tree;    /* and not a list */
  gboolean total;      /* total costs, in place of self costs; always so in a tree */
  gboolean with_noise; /* in text, also what is within the noise; JSON always has it */
  double least_weight; /* leave out what ps_diff_get_weight() makes less than this */
  guint limit;         /* rows of a list */
  guint max_depth;     /* of a tree; zero for all that ps_tree_find_cut() allows */
  guint width;         /* of the terminal, or zero */
  const PsGate *gate;  /* for JSON; may be NULL */
} PsDiffOutputOptions;

/* @tree is a comparison's call tree or list. */
void ps_diff_output_text (FILE *out, PsTree *tree, const PsDiffOutputOptions *options);
void ps_diff_output_json (FILE *out, PsTree *tree, const PsDiffOutputOptions *options);

/* The parts of those that other answers embed: the table alone, and the members of the object. */
PsTable *ps_diff_output_new_table (PsTree *tree, const PsDiffOutputOptions *options);
void ps_diff_output_json_members (PsJson *json, PsTree *tree, const PsDiffOutputOptions *options);

G_END_DECLS
