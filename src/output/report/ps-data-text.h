#pragma once

#include "ps-data-detail.h"

G_BEGIN_DECLS

/* Words for the cost of data. All are plain text, and translated. */

/* "totals.hits, totals.misses", or "[heap]". */
char *ps_data_group_dup_name (const PsDataGroup *self, const PsDataCosts *costs);

/* "server 1234", or "3 processes". */
char *ps_data_group_dup_process (const PsDataGroup *self, const PsDataCosts *costs);

/* What it is and where: "Cache line 0x4040 of server". */
char *ps_data_group_dup_title (const PsDataGroup *self, const PsDataCosts *costs);

/* Sentences on its sharing, or on why none is claimed. NULL when there is nothing to say. */
char *ps_data_group_dup_verdict (const PsDataGroup *self, const PsDataCosts *costs);

/* What a reader of all the groups should know, or NULL. */
char *ps_data_costs_dup_note (const PsDataCosts *self);

/* For when no group is listed. */
const char *ps_data_costs_explain_empty (const PsDataCosts *self);

/* "Write" */
const char *ps_data_tally_describe_kinds (const PsDataTally *self);

char *ps_slot_dup_name (const PsSlot *self);

/* "thread 1234", or "3 threads". */
char *ps_slot_dup_threads (const PsSlot *self);

/* Its name, type, bytes and cost, on lines of their own. */
char *ps_slot_describe (const PsSlot *self, const PsSelection *selection);

/* "parse.c:120", or else an offset in the function. */
char *ps_touch_dup_place (const PsTouch *self, const PsProfile *profile);

G_END_DECLS
