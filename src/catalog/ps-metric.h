#pragma once

#include "ps-event-use.h"

G_BEGIN_DECLS

/* What a metric rests on, through all the other metrics that it names. */

#define PS_METRIC_MAX_DEPTH 64

/* Its formula with those of the other metrics put in. The result borrows from the catalog. */
PsExpr *ps_metric_expand (const PsMetric *self);

/* The events that it needs, as PsEventUse. Where the formula chooses by something that only a
 * running system knows, such as #smt_on, those of both choices. */
GPtrArray *ps_metric_list_events (const PsMetric *self, const PsCatalog *catalog);

/* Adds the PsEventUse of an event, or those of a metric, to @uses, but for those it has. */
void
ps_catalog_entry_add_uses (const PsCatalogEntry *self, const PsCatalog *catalog, GPtrArray *uses);

/* The metrics that need @event. */
GPtrArray *ps_catalog_list_metrics_using (const PsCatalog *self, const PsPmuEvent *event);

G_END_DECLS
