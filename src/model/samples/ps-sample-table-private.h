#pragma once

#include "ps-payload-cache-private.h"
#include "ps-sample-list.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* The columns that say something for the event of @list. Their ids are PsSampleKeys. */
PsTable *ps_sample_table_new (PsSampleList *list, PsPayloadCache *payloads);

/* The function that was sampled. */
guint32 ps_sample_list_get_function (PsSampleList *list, guint position);

/* Whether its event has any, so that there is a column for them. */
gboolean ps_selection_has_payloads (const PsSelection *selection);

G_END_DECLS
