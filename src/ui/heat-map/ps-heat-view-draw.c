#include "ps-heat-view-private.h"

#include <math.h>

#include "ps-chart-text.h"
#include "ps-compat.h"
#include "ps-legend.h"
#include "ps-raster.h"
#include "ps-time-format.h"

#define COLUMN_LABEL_PIXELS 64
#define ROW_LABEL_PIXELS 36
#define LABEL_GAP 6

/* @align is the share of the text's width that lies to the left of @x. @y is its middle. */
static void
draw_text (
    PsHeatView *self, GtkSnapshot *snapshot, const char *text, double x, double y, double align)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  int width, height;
  GdkRGBA color;

  ps_widget_get_color (GTK_WIDGET (self), &color);
  color = ps_rgba_fade (color, 0.7f);
  pango_layout_get_pixel_size (layout, &width, &height);
  if (x + width * (1 - align) > gtk_widget_get_width (GTK_WIDGET (self)))
    return;

  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT (round (x - width * align), round (y - height / 2.0)));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

static void
draw_axes (PsHeatView *self, GtkSnapshot *snapshot, guint32 first_column, guint32 end_column)
{
  const PsHeatMap *map = self->map;
  double period = (double) map->period;
  double step = ps_round_time_step (period / self->area.size.height * ROW_LABEL_PIXELS);
  guint32 every = ps_round_time_step (COLUMN_LABEL_PIXELS / self->column_width);

  for (guint tick = 0; tick * step < period - step / 2; tick++)
    {
      g_autofree char *text = ps_format_offset (tick * step, step);

      draw_text (self, snapshot, text, self->area.origin.x - LABEL_GAP,
                 self->area.origin.y + tick * step / period * self->area.size.height + LABEL_GAP,
                 1);
    }

  for (guint32 column = (first_column + every - 1) / every * every; column < end_column;
       column += every)
    {
      g_autofree char *text = ps_format_time (column * period, every * period);
      double x = ps_heat_view_get_bounds (self, column * map->n_rows, TRUE).origin.x;

      if (x >= self->area.origin.x)
        draw_text (self, snapshot, text, x, self->area.origin.y / 2, 0);
    }
}

static void
fill_cell (PsHeatView *self, PsRaster *raster, graphene_rect_t bounds, PsColor color)
{
  GdkRGBA rgba = ps_color_to_rgba (color);

  if (graphene_rect_intersection (&bounds, &self->area, &bounds))
    ps_raster_fill (raster, &bounds, &rgba);
}

static GskRenderNode *
draw_picture (PsHeatView *self)
{
  const PsHeatMap *map = self->map;
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  double scrolled = gtk_adjustment_get_value (self->adjustment);
  guint32 first = scrolled / self->column_width;
  guint32 end = MIN ((scrolled + self->area.size.width) / self->column_width + 1, map->n_columns);
  gboolean dark = ps_style_is_dark ();
  PsRaster raster;

  ps_raster_init (&raster, GTK_WIDGET (self));
  for (guint32 cell = first * map->n_rows; cell < MIN (end * map->n_rows, map->n_cells); cell++)
    {
      graphene_rect_t bounds = ps_heat_view_get_bounds (self, cell, FALSE);

      if (self->marks[cell] != PS_MARK_NONE && self->is_crowded)
        {
          fill_cell (self, &raster, bounds, ps_heat_map_get_color (map, NULL, cell, dark));
          bounds.size.width = ceilf (bounds.size.width / 4);
        }
      fill_cell (self, &raster, bounds, ps_heat_map_get_color (map, self->marks, cell, dark));
    }

  ps_raster_finish (&raster, snapshot);
  draw_axes (self, snapshot, first, end);
  return gtk_snapshot_free_to_node (snapshot);
}

/* Fills the cells from @first to before @end: the rest of a column, whole ones, and the start of
 * one. */
static void
fill_cells (PsHeatView *self, GtkSnapshot *snapshot, guint32 first, guint32 end, GdkRGBA color)
{
  guint32 n_rows = self->map->n_rows;

  while (first < end)
    {
      guint32 stop = first % n_rows == 0 && end - first >= n_rows
                         ? end - end % n_rows
                         : MIN (end, (first / n_rows + 1) * n_rows);
      graphene_rect_t from = ps_heat_view_get_bounds (self, first, TRUE);
      graphene_rect_t to = ps_heat_view_get_bounds (self, stop - 1, TRUE);

      graphene_rect_union (&from, &to, &from);
      gtk_snapshot_append_color (snapshot, &color, &from);
      first = stop;
    }
}

static void
draw_range (PsHeatView *self, GtkSnapshot *snapshot)
{
  const PsQuerySpec *spec = ps_query_get_spec (self->query);
  GdkRGBA veil = ps_rgba_fade (ps_color_to_rgba (ps_flame_background (ps_style_is_dark ())), 0.6f);

  fill_cells (self, snapshot, 0, ps_heat_map_find (self->map, spec->time_start), veil);
  fill_cells (self, snapshot, ps_heat_map_find (self->map, MAX (spec->time_end, 1) - 1) + 1,
              self->map->n_cells, veil);
}

static void
outline_cell (PsHeatView *self, GtkSnapshot *snapshot, guint32 cell, float width, GdkRGBA color)
{
  graphene_rect_t bounds = ps_heat_view_get_bounds (self, cell, FALSE);
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (&outline, graphene_rect_inset (&bounds, -1, -1), 2);
  gtk_snapshot_append_border (snapshot, &outline, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ color, color, color, color });
}

void
ps_heat_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsHeatView *self = PS_HEAT_VIEW (widget);
  graphene_rect_t clip;
  GdkRGBA color;

  if (self->map == NULL)
    return;

  if (self->picture == NULL)
    self->picture = draw_picture (self);
  if (self->picture != NULL)
    gtk_snapshot_append_node (snapshot, self->picture);

  graphene_rect_inset_r (&self->area, -1, -1, &clip);
  gtk_snapshot_push_clip (snapshot, &clip);
  draw_range (self, snapshot);
  ps_widget_get_color (widget, &color);
  if (self->hovered != PS_NONE)
    outline_cell (self, snapshot, self->hovered, 1, color);
  if (self->cursor != PS_NONE)
    outline_cell (self, snapshot, self->cursor, gtk_widget_has_visible_focus (widget) ? 2 : 1,
                  color);
  gtk_snapshot_pop (snapshot);
}
