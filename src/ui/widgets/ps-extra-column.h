#pragma once

#include "ps-table-view.h"
#include "ps-tree.h"

G_BEGIN_DECLS

typedef struct
{
  PsTreeDirection direction;
  PsTreeGrouping grouping;
} PsTreeShape;

#define PS_TYPE_EXTRA_COLUMN (ps_extra_column_get_type ())

/* A column of numbers that a feature adds to Functions and Call Graph. Set its "title" property on
 * construction. It must not change afterwards, since other threads use it. */
G_DECLARE_DERIVABLE_TYPE (PsExtraColumn, ps_extra_column, PS, EXTRA_COLUMN, GObject)

struct _PsExtraColumnClass
{
  GObjectClass parent_class;

  /* In a worker: sums what get_value() needs. @shape is NULL for Functions. A NULL result leaves
   * the cells empty. */
  gpointer (*prepare) (PsExtraColumn *self,
                       PsSelection *selection,
                       const PsTreeShape *shape,
                       GCancellable *cancellable);
  GDestroyNotify free_prepared;

  /* Gives @value its `real` and, unless it is for programs, its text. One that is unknown or `dim`
   * sorts last. @node is NULL for Functions. It must be quick; one thread at a time uses
   * @prepared. */
  void (*get_value) (PsExtraColumn *self,
                     gpointer prepared,
                     guint32 function,
                     const PsTreeNode *node,
                     PsValue *value);
};

const char *ps_extra_column_get_title (PsExtraColumn *self);

G_END_DECLS
