#pragma once

#include <gtk/gtk.h>

#include "ps-heat-map.h"
#include "ps-query.h"

G_BEGIN_DECLS

#define PS_TYPE_HEAT_VIEW (ps_heat_view_get_type ())

/* A heat map, which shows and edits the time range of a query. Signals:
 *
 *   changed ()    the cursor, or the cell under the pointer
 *   activate ()   a double click, or Enter
 */
G_DECLARE_FINAL_TYPE (PsHeatView, ps_heat_view, PS, HEAT_VIEW, GtkWidget)

/* It scrolls by @adjustment when the columns do not fit. */
PsHeatView *ps_heat_view_new (PsQuery *query, GtkAdjustment *adjustment);

/* These take their argument, which may be NULL. */
void ps_heat_view_set_map (PsHeatView *self, PsHeatMap *map);
void ps_heat_view_set_unusual (PsHeatView *self, PsUnusual *unusual);
PsHeatMap *ps_heat_view_get_map (PsHeatView *self);
PsUnusual *ps_heat_view_get_unusual (PsHeatView *self);

/* The time stamps that the cursor's cell starts and ends at. FALSE when there is no cursor. */
gboolean ps_heat_view_get_cursor (PsHeatView *self, guint64 *from, guint64 *to);

/* Puts the cursor at a time stamp, and scrolls to it. */
void ps_heat_view_set_cursor (PsHeatView *self, guint64 time);

/* The cell under the pointer, or else the cursor's, on one line; or NULL. */
char *ps_heat_view_describe (PsHeatView *self);

G_END_DECLS
