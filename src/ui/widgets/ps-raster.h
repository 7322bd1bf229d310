#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Pixels for a widget that has tens of thousands of small rectangles to show. A render node for
 * each would take longer than a frame. They start out transparent. */
typedef struct
{
  guint8 *pixels;
  int width, height, scale; /* the size is in device pixels */
} PsRaster;

void ps_raster_init (PsRaster *self, GtkWidget *widget);

/* @color is opaque. @area may reach outside. */
void ps_raster_fill (PsRaster *self, const graphene_rect_t *area, const GdkRGBA *color);

/* Appends the pixels, and frees them. */
void ps_raster_finish (PsRaster *self, GtkSnapshot *snapshot);

G_END_DECLS
