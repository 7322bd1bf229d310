#pragma once

#include "ps-table.h"
#include "ps-waits.h"

G_BEGIN_DECLS

/* The ids of the columns that sort. */
typedef enum
{
  PS_WAITS_KEY_TOTAL,
  PS_WAITS_KEY_COUNT,
  PS_WAITS_KEY_LONGEST,
} PsWaitsKey;

/* A row for each of @places, which are copied. It leaves out columns that would be empty. */
PsTable *ps_waits_table_new (PsProfile *profile, const PsWaitPlace *places, guint n_places);

/* A row for each number of threads, with how long in the time range of @selection that many were on
 * a CPU; and their @mean. */
PsTable *ps_busy_table_new (const PsSelection *selection, double *mean);

/* The thread that ended most of the waits, or in words why there is none. */
char *ps_wait_place_describe_end (const PsProfile *profile, const PsWaitPlace *place);

/* Its name or its address; NULL when it is not known. */
char *ps_wait_place_describe_lock (const PsProfile *profile, const PsWaitPlace *place);

G_END_DECLS
