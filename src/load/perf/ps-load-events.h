#pragma once

#include "ps-attr-table.h"
#include "ps-profile.h"

G_BEGIN_DECLS

/* Gives @profile an event for each attribute of @table. This is the one place that knows what a
 * perf_event_attr means. */
void ps_load_describe_events (PsProfile *profile, const PsAttrTable *table);

G_END_DECLS
