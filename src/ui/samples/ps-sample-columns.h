#pragma once

#include "ps-payload-cache.h"
#include "ps-sample-list.h"
#include "ps-table-view.h"

G_BEGIN_DECLS

/* Gives @table the columns that say something for @profile. Their numbers are PsSampleKeys. */
void ps_sample_columns_set_up (PsTableView *table, const PsProfile *profile);

void ps_sample_columns_fill (
    PsSampleList *list, PsPayloadCache *payloads, guint position, PsSampleKey column, PsCell *cell);

/* The function that was sampled. */
guint32 ps_sample_columns_get_function (PsSampleList *list, guint position);

G_END_DECLS
