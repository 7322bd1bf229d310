#pragma once

#include "ps-readable.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* Costs for people, in their unit. */

/* "1.75 s", "3.2 M cycles", "12 samples" */
char *ps_format_value (guint64 value, PsUnit unit);
char *ps_format_cost (const PsSelection *selection, PsCost cost);

G_END_DECLS
