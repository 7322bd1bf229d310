#include "ps-canvas.h"

#include <math.h>
#include <pango/pangocairo.h>

struct _PsCanvas
{
  cairo_t *cr;
  PangoLayout *layout;
  const char *font; /* the layout's */
};

static PsCanvas *
create (int width, int height)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
  cairo_font_options_t *options = cairo_font_options_create ();
  PsCanvas *self = g_new0 (PsCanvas, 1);

  self->cr = cairo_create (surface);
  cairo_surface_destroy (surface);

  /* The picture is for other screens, whose subpixels may lie otherwise. */
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  cairo_set_font_options (self->cr, options);
  cairo_font_options_destroy (options);

  self->layout = pango_cairo_create_layout (self->cr);
  pango_layout_set_auto_dir (self->layout, FALSE);
  return self;
}

/* Rounded as in the SVG; cairo would cut the fraction off. */
static void
set_color (PsCanvas *self, PsColor color)
{
  cairo_set_source_rgb (self->cr, roundf (color.red * 255) / 255, roundf (color.green * 255) / 255,
                        roundf (color.blue * 255) / 255);
}

static void
fill (PsCanvas *self, PsColor color, double x, double y, double width, double height)
{
  set_color (self, color);
  cairo_rectangle (self->cr, x, y, width, height);
  cairo_fill (self->cr);
}

static int
draw_text (PsCanvas *self,
           const char *font,
           const char *text,
           PsColor color,
           double x,
           double y,
           double room)
{
  int width;

  if (font != self->font)
    {
      PangoFontDescription *description = pango_font_description_from_string (font);

      pango_layout_set_font_description (self->layout, description);
      pango_font_description_free (description);
      self->font = font;
    }

  pango_layout_set_text (self->layout, text, -1);
  pango_layout_get_pixel_size (self->layout, &width, NULL);
  if (width <= room && cairo_status (self->cr) == CAIRO_STATUS_SUCCESS)
    {
      set_color (self, color);
      cairo_move_to (self->cr, x, y - PANGO_PIXELS (pango_layout_get_baseline (self->layout)));
      pango_cairo_show_layout (self->cr, self->layout);
    }
  return width;
}

static cairo_status_t
write_bytes (void *out, const unsigned char *bytes, unsigned int size)
{
  fwrite (bytes, 1, size, out);
  return CAIRO_STATUS_SUCCESS;
}

static const char *
finish (PsCanvas *self, FILE *out)
{
  cairo_status_t status = cairo_status (self->cr);

  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_write_to_png_stream (cairo_get_target (self->cr), write_bytes, out);

  g_object_unref (self->layout);
  cairo_destroy (self->cr);
  g_free (self);
  return status == CAIRO_STATUS_SUCCESS ? NULL : cairo_status_to_string (status);
}

const PsCanvasFuncs ps_canvas_funcs = { create, fill, draw_text, finish };
