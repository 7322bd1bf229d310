#pragma once

#include "ps-flame.h"
#include "ps-heat-map.h"

G_BEGIN_DECLS

/* The stack chart and the heat map in words and colours, for the window and the exports. Times
 * count from @origin. */

/* "worker, thread 1234" */
char *ps_chart_format_lane (const PsChart *chart, const PsLane *lane);

/* The name, kind and style of any call but the root. */
PsFlameFrame ps_chart_get_frame (const PsChart *chart, guint32 call);

/* Fills @keys, and returns how many there are. */
guint ps_chart_list_keys (const PsChart *chart, gboolean dark, PsFlameKey *keys);

/* "about 30 ms (30 samples) at 1.20 s". It claims no more than the samples tell. */
char *ps_chart_format_amount (const PsChart *chart, const PsChartBox *box, guint64 origin);

/* One line, or with @details several of which the first is a title. */
char *
ps_chart_format_box (const PsChart *chart, const PsChartBox *box, guint64 origin, gboolean details);

/* Fills at most two @keys, and returns how many. @unusual may be NULL. */
guint ps_unusual_list_keys (const PsUnusual *unusual, gboolean dark, PsFlameKey *keys);

/* "Unusual time in collect: 10 times, up to 31 ms, every 1.00 s" */
char *ps_unusual_format_cause (const PsUnusual *unusual, guint32 cause);

/* @marks are those of ps_heat_map_mark(), or NULL for the cost alone. */
PsColor
ps_heat_map_get_color (const PsHeatMap *map, const guint8 *marks, guint32 cell, gboolean dark);

#define PS_HEAT_MAX_KEYS 4

/* Fills @keys, and returns their labels, which they borrow. @unusual may be NULL. */
GStrv ps_heat_map_list_keys (const PsHeatMap *map,
                             const PsUnusual *unusual,
                             gboolean dark,
                             PsFlameKey *keys);

/* Lines about @cell, of which the first is its time. @unusual may be NULL. */
char *ps_heat_map_format_cell (const PsHeatMap *map, const PsUnusual *unusual, guint32 cell);

G_END_DECLS
