#pragma once

#include "ps-diff-format.h"
#include "ps-diff-tree.h"

G_BEGIN_DECLS

/* The columns are the PsDiffFields, and these. */
enum
{
  PS_COMPARE_COLUMN_FUNCTION = PS_N_DIFF_FIELDS,
  PS_COMPARE_COLUMN_BINARY,
};

typedef struct
{
  gboolean is_tree;
  PsTreeDirection direction; /* of a tree */
  gboolean total;            /* a list shows total costs; a tree always does */
  guint sort_column;
  gboolean descending;
} PsCompareShape;

typedef struct
{
  const PsDiffFunction *function;
  const PsDelta *self, *total;
  PsDiffNode *node; /* NULL in a list */
} PsCompareRow;

/* The rows of a comparison's table: its functions, or the open part of its call graph. One thread
 * uses it at a time. */
typedef struct
{
  PsDiff *diff;
  PsCompareShape shape;
  PsDiffTree *tree;      /* NULL for a list */
  GArray *rows;          /* PsCompareRow */
  GHashTable *expanded;  /* PsDiffNode */
  GPtrArray *changes;    /* the nodes that changed, the most telling first */
  double largest_change; /* what a bar of full length stands for */
} PsCompareRows;

/* A tree starts open down to its changes, or along its heaviest path when there are none. */
PsCompareRows *ps_compare_rows_new (PsDiff *diff, const PsCompareShape *shape);
void ps_compare_rows_free (PsCompareRows *self);

/* The cost that the table shows for @row. */
const PsDelta *ps_compare_rows_get_delta (const PsCompareRows *self, const PsCompareRow *row);

/* Makes `rows` follow `expanded`. */
void ps_compare_rows_lay_out (PsCompareRows *self);

/* Marks the nodes above @node as expanded. */
void ps_compare_rows_reveal (PsCompareRows *self, PsDiffNode *node);

/* The row of @node, or the first of @function; PS_NONE when there is none. */
guint ps_compare_rows_find_node (const PsCompareRows *self, const PsDiffNode *node);
guint ps_compare_rows_find_function (const PsCompareRows *self, guint32 function);

/* A function's signature, changes and binary, on several lines. @function is NULL for a root. */
char *ps_compare_describe (const PsDiff *diff,
                           const PsDiffFunction *function,
                           const PsDelta *self,
                           const PsDelta *total);

G_END_DECLS
