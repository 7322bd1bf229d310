#pragma once

#include "ps-extra-column.h"

G_BEGIN_DECLS

/* The columns that Functions and Call Graph share. */
enum
{
  PS_COST_COLUMN_TOTAL,
  PS_COST_COLUMN_SELF,
  PS_COST_COLUMN_VALUE, /* the page's main cost in its unit */
  PS_COST_COLUMN_FUNCTION,
  PS_COST_COLUMN_BINARY,
  PS_COST_COLUMN_EXTRA, /* the first PsExtraColumn */
};

/* A function's or a tree node's line. */
typedef struct
{
  const char *name; /* of a group */
  guint32 function; /* PS_NONE for a group */
  PsCost self, total;
  gboolean inlined;
  const PsTreeNode *node; /* NULL in a flat list */
  guint depth;
  gboolean expandable, expanded, inferred;
} PsCostRow;

/* What it takes to fill and sort those columns for one selection. It is made on the main thread
 * and prepared in a worker; after that any thread may use it. */
typedef struct
{
  PsSelection *selection;
  gboolean is_tree;
  guint sort_column;
  gboolean descending;
  GPtrArray *extras;   /* PsExtraColumn */
  GPtrArray *prepared; /* for each of them */
  GMutex lock;         /* over those */
} PsCostColumns;

/* Takes the order from @table, and the extra columns from its window. */
PsCostColumns *ps_cost_columns_new (PsTableView *table);
void ps_cost_columns_free (PsCostColumns *self);

/* @shape is NULL for a flat list. */
void ps_cost_columns_prepare (PsCostColumns *self,
                              PsSelection *selection,
                              const PsTreeShape *shape,
                              GCancellable *cancellable);

/* Takes @rows, an array of PsCostRow. The table keeps @self, and a reference to @owner, which holds
 * their nodes and may be NULL. */
PsTable *ps_cost_columns_new_table (PsCostColumns *self, GArray *rows, GObject *owner);

/* By the order that @self took from the view. */
int ps_cost_columns_compare (const PsCostColumns *self, const PsCostRow *a, const PsCostRow *b);

G_END_DECLS
