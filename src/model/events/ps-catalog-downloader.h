#pragma once

#include "ps-catalog.h"

G_BEGIN_DECLS

#define PS_TYPE_CATALOG_DOWNLOADER (ps_catalog_downloader_get_type ())

/* Downloads and removes the catalog of one CPU, on another thread. It emits "changed" when it has
 * done either. Dropping it cancels. Main thread only. Properties:
 *
 *   terms              where a download comes from, as markup
 *   title, status      the CPU, and where its events come from or how far the download is
 *   verb               the label for ps_catalog_downloader_toggle()
 *   busy, fraction
 *   failed, failure    of the last attempt
 *   can-remove
 */
G_DECLARE_FINAL_TYPE (PsCatalogDownloader, ps_catalog_downloader, PS, CATALOG_DOWNLOADER, GObject)

/* Takes its CPU from @catalog. Until then it does nothing. */
void ps_catalog_downloader_set_catalog (PsCatalogDownloader *self, const PsCatalog *catalog);

/* Starts the download, or cancels the one that is running. */
void ps_catalog_downloader_toggle (PsCatalogDownloader *self);
void ps_catalog_downloader_remove (PsCatalogDownloader *self);

G_END_DECLS
