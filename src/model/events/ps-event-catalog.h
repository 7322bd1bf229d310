#pragma once

#include "ps-catalog-search.h"
#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_ITEM (ps_event_item_get_type ())

/* An event or a metric. It keeps its catalog alive. Properties: name, tags, summary. */
G_DECLARE_FINAL_TYPE (PsEventItem, ps_event_item, PS, EVENT_ITEM, GObject)

const PsCatalogEntry *ps_event_item_get_entry (PsEventItem *self);

/* The PsEventUse that it takes to measure it. */
GPtrArray *ps_event_item_list_uses (PsEventItem *self);

#define PS_TYPE_EVENT_CATALOG (ps_event_catalog_get_type ())

/* A GListModel of the PsEventItem that a filter finds in a catalog. Items are made on demand, so
 * compare their entries. Main thread only. It emits "loaded" when the newest load has ended, before
 * it filters the new catalog, so that a handler can mend the filter. Properties:
 *
 *   loading
 *   cpu                  the id that the catalog was read for
 *   notice, has-notice   its first problem, or that there is no catalog for the CPU
 *   advice               for when nothing is found
 *   has-problem
 *   has-profile
 */
G_DECLARE_FINAL_TYPE (PsEventCatalog, ps_event_catalog, PS, EVENT_CATALOG, GObject)

/* Reads on another thread. The catalog from before stays until then. When one of the `paths` cannot
 * be read, that becomes a warning, so there is always a catalog in the end. */
void ps_event_catalog_load (PsEventCatalog *self, const PsCatalogOptions *options);

/* Before loading: the recording whose events a filter can ask for. */
void ps_event_catalog_set_profile (PsEventCatalog *self, PsProfile *profile);

/* NULL until the first load has ended. */
PsCatalog *ps_event_catalog_get_catalog (PsEventCatalog *self);

/* Copies @filter, but for `among`: @recorded keeps only the profile's events. It takes effect at
 * once. */
void ps_event_catalog_set_filter (PsEventCatalog *self,
                                  const PsCatalogFilter *filter,
                                  gboolean recorded);

/* G_MAXUINT when it is not among those found. */
guint ps_event_catalog_find (PsEventCatalog *self, const char *pmu, const char *name);

G_END_DECLS
