#pragma once

#include "ps-data-info.h"
#include "ps-data-table.h"

G_BEGIN_DECLS

#define PS_TYPE_DATA_LIST (ps_data_list_get_type ())

/* The data that a selection touched, as rows. It can be made on any thread. Properties:
 *
 *   table, has-rows, empty
 *   reason   why it is empty
 *   note     what a reader should know, or NULL
 */
G_DECLARE_FINAL_TYPE (PsDataList, ps_data_list, PS, DATA_LIST, GObject)

/* The profile must have PS_HAS_ACCESSES. @followed is one of its accesses, or NULL. */
PsDataList *ps_data_list_new (PsSelection *selection,
                              PsDataKey key,
                              PsDataOrder order,
                              const PsAccess *followed,
                              GCancellable *cancellable,
                              GError **error);

/* The row that has `followed`, or else the first. PS_NONE when there are none. */
guint ps_data_list_get_first_choice (PsDataList *self);

/* What stands for @row in another list of the same profile. */
const PsAccess *ps_data_list_get_access (PsDataList *self, guint row);

/* It goes through the samples of @row, on any thread. */
PsDataInfo *ps_data_list_look_into (PsDataList *self, guint row);

G_END_DECLS
