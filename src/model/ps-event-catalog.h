#pragma once

#include "ps-catalog-search.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_ITEM (ps_event_item_get_type ())

/* An event or a metric. It keeps its catalog alive. */
G_DECLARE_FINAL_TYPE (PsEventItem, ps_event_item, PS, EVENT_ITEM, GObject)

const PsCatalogEntry *ps_event_item_get_entry (PsEventItem *self);

#define PS_TYPE_EVENT_CATALOG (ps_event_catalog_get_type ())

/* A GListModel of the PsEventItem that a filter finds in a catalog. Items are made on demand, so
 * compare their entries. Main thread only. It emits "loaded" when the newest load has ended, before
 * it filters the new catalog, so that a handler can mend the filter. */
G_DECLARE_FINAL_TYPE (PsEventCatalog, ps_event_catalog, PS, EVENT_CATALOG, GObject)

PsEventCatalog *ps_event_catalog_new (void);

/* Reads on another thread. The catalog from before stays until then. When one of the `paths` cannot
 * be read, that becomes a warning, so there is always a catalog in the end. */
void ps_event_catalog_load (PsEventCatalog *self, const PsCatalogOptions *options);
gboolean ps_event_catalog_is_loading (PsEventCatalog *self);

/* NULL until the first load has ended. */
PsCatalog *ps_event_catalog_get_catalog (PsEventCatalog *self);

/* Copies @filter. It takes effect at once. */
void ps_event_catalog_set_filter (PsEventCatalog *self, const PsCatalogFilter *filter);

/* NULL past the end. */
const PsCatalogEntry *ps_event_catalog_get_entry (PsEventCatalog *self, guint position);

G_END_DECLS
