#pragma once

#include "ps-heat-map.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* A row for each cell that lies in the time range of the map's query. */
PsTable *ps_heat_map_table_new (PsHeatMap *map, const PsUnusual *unusual);

/* A row for each stretch that lies partly in the time range of @selection. */
PsTable *ps_unusual_table_new (PsUnusual *unusual, const PsSelection *selection);

G_END_DECLS
