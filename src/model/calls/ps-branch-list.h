#pragma once

#include "ps-branch-table.h"

G_BEGIN_DECLS

#define PS_TYPE_BRANCH_LIST (ps_branch_list_get_type ())

/* The taken branches of a selection. It is immutable. Properties:
 *
 *   table      its rows
 *   has-rows, empty
 *   summary    "1,024 branches taken"
 *   caveat     what the hardware did not report
 *   reason     why it is empty
 */
G_DECLARE_FINAL_TYPE (PsBranchList, ps_branch_list, PS, BRANCH_LIST, GObject)

typedef struct
{
  PsBranchGrouping grouping;
  PsBranchKey key;
  gboolean descending;
} PsBranchOrder;

/* Call it in a worker. */
PsBranchList *ps_branch_list_new (PsSelection *selection,
                                  const PsBranchOrder *order,
                                  GCancellable *cancellable,
                                  GError **error);

/* The function that the branch of @row leaves. */
guint32 ps_branch_list_get_function (PsBranchList *self, guint row);

G_END_DECLS
