#pragma once

#include "ps-diff-format.h"
#include "ps-diff-tree.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* The columns of a comparison are the PsDiffFields, and these. */
enum
{
  PS_DIFF_COLUMN_FUNCTION = PS_N_DIFF_FIELDS,
  PS_DIFF_COLUMN_BINARY,
};

typedef struct
{
  const PsTreeNode *node;
  const PsDelta *delta; /* the one that is shown */
  guint depth;
  gboolean expanded;
  char *label; /* for a terminal */
} PsDiffRow;

typedef enum
{
  PS_DIFF_TABLE_LIST,
  PS_DIFF_TABLE_TREE,
  PS_DIFF_TABLE_LABELS, /* each row's label stands for its function and binary */
} PsDiffTableStyle;

/* Takes @rows, which are PsDiffRows of @tree. A full bar stands for @largest_change. */
PsTable *
ps_diff_table_new (PsTree *tree, GArray *rows, PsDiffTableStyle style, double largest_change);

/* Orders two nodes by a column, rising, with their self or @total costs. */
int ps_diff_table_compare (const PsTreeNode *a, const PsTreeNode *b, guint column, gboolean total);

G_END_DECLS
