#pragma once

#include "ps-heat-view.h"

G_BEGIN_DECLS

struct _PsHeatView
{
  GtkWidget parent_instance;

  PsQuery *query;
  GtkAdjustment *adjustment;
  PsHeatMap *map;
  PsUnusual *unusual;
  guint8 *marks;       /* for each cell, whether it is unusual */
  gboolean is_crowded; /* the marks would hide the costs, so they take only a side of their cells */

  guint32 cursor, hovered; /* cells, or PS_NONE */
  guint32 anchor;          /* the cell that a selection grows from */

  graphene_rect_t area; /* of the cells, between the axes */
  double column_width;
  GskRenderNode *picture; /* all but the range and the cursors */
};

/* A pixel stays free between cells that can spare it, unless @whole. */
graphene_rect_t ps_heat_view_get_bounds (PsHeatView *self, guint32 cell, gboolean whole);

void ps_heat_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot);

G_END_DECLS
