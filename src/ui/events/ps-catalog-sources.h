#pragma once

#include <adwaita.h>

#include "ps-event-catalog.h"

G_BEGIN_DECLS

#define PS_CATALOG_PATHS_KEY "catalog-paths"

#define PS_TYPE_CATALOG_SOURCES (ps_catalog_sources_get_type ())

/* The dialog for the catalogs that the user has added. It says where to get more. */
G_DECLARE_FINAL_TYPE (PsCatalogSources, ps_catalog_sources, PS, CATALOG_SOURCES, AdwBin)

/* It lists the warnings of @model too. */
void ps_catalog_sources_present (GtkWidget *parent, PsEventCatalog *model);

/* The paths and the CPU that the command line and the settings give, with no flags. */
PsCatalogOptions *ps_catalog_sources_dup_options (void);

G_END_DECLS
