#pragma once

#include <adwaita.h>

#include "ps-event-catalog.h"

G_BEGIN_DECLS

#define PS_CATALOG_PATHS_KEY "catalog-paths"
#define PS_RELOAD_CATALOGS_ACTION "reload-catalogs"

#define PS_TYPE_CATALOG_SOURCES (ps_catalog_sources_get_type ())

/* The dialog for downloading a catalog, and for those that the user has added. */
G_DECLARE_FINAL_TYPE (PsCatalogSources, ps_catalog_sources, PS, CATALOG_SOURCES, AdwBin)

/* It offers the catalog of the CPU of @model, and lists its warnings. */
void ps_catalog_sources_present (GtkWidget *parent, PsEventCatalog *model);

/* The paths and the CPU that the command line and the settings give, with no flags. */
PsCatalogOptions *ps_catalog_sources_dup_options (void);

/* Calls @func with @object, for as long as that lives, when a catalog has come or gone. */
void ps_catalog_sources_watch (GCallback func, gpointer object);

G_END_DECLS
