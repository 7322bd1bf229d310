#pragma once

#include <stdio.h>

#include "ps-tree.h"

G_BEGIN_DECLS

typedef struct
{
  double least_share; /* of the kept cost */
  guint max_depth;
  guint width; /* to shorten names for; zero to keep them whole */
} PsTreeOutputOptions;

void ps_tree_output_text (FILE *out, PsTree *tree, const PsTreeOutputOptions *options);
void ps_tree_output_json (FILE *out, PsTree *tree, const PsTreeOutputOptions *options);

G_END_DECLS
