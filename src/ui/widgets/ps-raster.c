#include "ps-raster.h"

#include <string.h>

#define PIXEL_BYTES 4

void
ps_raster_init (PsRaster *self, GtkWidget *widget)
{
  int scale = gtk_widget_get_scale_factor (widget);

  *self = (PsRaster){ NULL, gtk_widget_get_width (widget) * scale,
                      gtk_widget_get_height (widget) * scale, scale };
}

void
ps_raster_fill (PsRaster *self, const graphene_rect_t *area, const GdkRGBA *color)
{
  float scale = (float) self->scale;
  gsize left = CLAMP (area->origin.x * scale, 0, self->width);
  gsize right = CLAMP ((area->origin.x + area->size.width) * scale, 0, self->width);
  gsize top = CLAMP (area->origin.y * scale, 0, self->height);
  gsize bottom = CLAMP ((area->origin.y + area->size.height) * scale, 0, self->height);
  const guint8 pixel[PIXEL_BYTES] = { color->blue * 255, color->green * 255, color->red * 255,
                                      255 };

  if (self->pixels == NULL)
    self->pixels = g_malloc0_n ((gsize) self->width * self->height, PIXEL_BYTES);

  for (gsize y = top; y < bottom; y++)
    for (gsize x = left; x < right; x++)
      memcpy (self->pixels + (y * self->width + x) * PIXEL_BYTES, pixel, PIXEL_BYTES);
}

void
ps_raster_finish (PsRaster *self, GtkSnapshot *snapshot)
{
  gsize stride = (gsize) self->width * PIXEL_BYTES;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GdkTexture) texture = NULL;

  if (self->pixels == NULL)
    return;

  bytes = g_bytes_new_take (g_steal_pointer (&self->pixels), stride * self->height);
  texture = gdk_memory_texture_new (self->width, self->height, GDK_MEMORY_B8G8R8A8_PREMULTIPLIED,
                                    bytes, stride);
  gtk_snapshot_append_texture (snapshot, texture,
                               &GRAPHENE_RECT_INIT (0, 0, (float) self->width / self->scale,
                                                    (float) self->height / self->scale));
}
