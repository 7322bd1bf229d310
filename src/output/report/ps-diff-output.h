#pragma once

#include <stdio.h>

#include "ps-diff-tree.h"
#include "ps-gate.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean total;      /* list by total cost, in place of self cost */
  gboolean with_noise; /* in text, also what is within the noise; JSON always has it */
  double least_weight; /* leave out what ps_diff_get_weight() makes less than this */
  guint limit;         /* rows of a list */
  guint width;         /* of the terminal, or zero */
  const PsGate *gate;  /* for JSON; may be NULL */
} PsDiffOutputOptions;

/* These write @tree, or the list of functions when that is NULL. */
void ps_diff_output_text (FILE *out,
                          const PsDiff *diff,
                          PsDiffTree *tree,
                          const PsDiffOutputOptions *options);
void ps_diff_output_json (FILE *out,
                          const PsDiff *diff,
                          PsDiffTree *tree,
                          const PsDiffOutputOptions *options);

G_END_DECLS
