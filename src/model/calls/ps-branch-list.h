#pragma once

#include "ps-branch-table.h"
#include "ps-loop-table.h"

G_BEGIN_DECLS

#define PS_TYPE_BRANCH_LIST (ps_branch_list_get_type ())

/* The taken branches, blocks or loops of a selection. It is immutable. Properties:
 *
 *   table      its rows
 *   has-rows, empty
 *   summary    "1,024 branches taken"
 *   caveat     what the hardware did not report, if has-caveat
 *   title      for when it is empty
 *   reason     likewise
 */
G_DECLARE_FINAL_TYPE (PsBranchList, ps_branch_list, PS, BRANCH_LIST, GObject)

typedef struct
{
  gboolean loops;
  PsBranchGrouping grouping; /* unless `loops` */
  guint key;                 /* a PsBranchKey or PsLoopKey; PS_NONE for the usual order */
  gboolean descending;
} PsBranchOrder;

/* Call it in a worker. */
PsBranchList *ps_branch_list_new (PsSelection *selection,
                                  const PsBranchOrder *order,
                                  GCancellable *cancellable,
                                  GError **error);

/* The order that it has, with a key. */
PsBranchOrder ps_branch_list_get_order (PsBranchList *self);

/* Where the branch, block or loop of @row is. */
PsFrame ps_branch_list_get_frame (PsBranchList *self, guint row);

/* The histogram of a loop's trip counts, and its heading. NULL for a list of branches. */
PsTable *ps_branch_list_dup_trips (PsBranchList *self, guint row, char **heading);

G_END_DECLS
