#include "config.h"

#include "ps-picture.h"

#include <dlfcn.h>
#include <glib/gi18n.h>
#include <math.h>
#include <pango/pangocairo.h>

#include "ps-error.h"

/* Linking Pango and cairo would more than double the time that every command takes to start, so
 * they are loaded for the first PNG. */

#define MAX_ROWS 1000 /* cairo's images end at 32,767 pixels */
#define MIN_LABEL_WIDTH 20
#define MIN_LABEL_CHARS 4
#define LEAST_CHAR_WIDTH 5
#define KEY_GAP 18

#define FUNCTIONS(X)                                                                               \
  X (cairo_create)                                                                                 \
  X (cairo_destroy)                                                                                \
  X (cairo_fill)                                                                                   \
  X (cairo_font_options_create)                                                                    \
  X (cairo_font_options_destroy)                                                                   \
  X (cairo_font_options_set_antialias)                                                             \
  X (cairo_image_surface_create)                                                                   \
  X (cairo_move_to)                                                                                \
  X (cairo_rectangle)                                                                              \
  X (cairo_set_font_options)                                                                       \
  X (cairo_set_source_rgb)                                                                         \
  X (cairo_status)                                                                                 \
  X (cairo_status_to_string)                                                                       \
  X (cairo_surface_destroy)                                                                        \
  X (cairo_surface_write_to_png_stream)                                                            \
  X (pango_cairo_create_layout)                                                                    \
  X (pango_cairo_show_layout)                                                                      \
  X (pango_font_description_free)                                                                  \
  X (pango_font_description_from_string)                                                           \
  X (pango_layout_get_baseline)                                                                    \
  X (pango_layout_get_pixel_size)                                                                  \
  X (pango_layout_set_auto_dir)                                                                    \
  X (pango_layout_set_font_description)                                                            \
  X (pango_layout_set_text)

#define DECLARE(name) __typeof__ (name) *(name);
#define LOAD(name) &&(lib.name = dlsym (handle, #name)) != NULL

static struct
{
  FUNCTIONS (DECLARE)
} lib;

/* Returns why it failed, or NULL. */
static gpointer
load_library (gpointer data)
{
  void *handle = dlopen ("libpangocairo-1.0.so.0", RTLD_LAZY | RTLD_LOCAL);

  return handle != NULL FUNCTIONS (LOAD) ? NULL : g_strdup (dlerror ());
}

#define FONT(style, size) "Sans " style " " G_STRINGIFY (size) "px"

typedef struct
{
  cairo_t *cr;
  PangoLayout *plain, *italic, *title;
} Painter;

static PangoLayout *
make_layout (cairo_t *cr, const char *font_name)
{
  PangoFontDescription *font = lib.pango_font_description_from_string (font_name);
  PangoLayout *layout = lib.pango_cairo_create_layout (cr);

  lib.pango_layout_set_font_description (layout, font);
  lib.pango_layout_set_auto_dir (layout, FALSE);
  lib.pango_font_description_free (font);
  return layout;
}

/* Rounded as in the SVG; cairo would cut the fraction off. */
static void
set_color (Painter *self, PsColor color)
{
  lib.cairo_set_source_rgb (self->cr, roundf (color.red * 255) / 255,
                            roundf (color.green * 255) / 255, roundf (color.blue * 255) / 255);
}

static void
fill (Painter *self, PsColor color, PsPictureBounds bounds)
{
  set_color (self, color);
  lib.cairo_rectangle (self->cr, bounds.x, bounds.y, bounds.width, bounds.height);
  lib.cairo_fill (self->cr);
}

/* Draws as much of @name as fits in @room, and returns the width that it took. */
static int
draw_text (Painter *self,
           PangoLayout *layout,
           const char *mark,
           const char *name,
           PsColor color,
           double x,
           double y,
           double room)
{
  for (guint chars = MAX (room, 0) / LEAST_CHAR_WIDTH; chars >= MIN_LABEL_CHARS;)
    {
      g_autofree char *text = ps_picture_shorten (mark, name, chars);
      int width;

      lib.pango_layout_set_text (layout, text, -1);
      lib.pango_layout_get_pixel_size (layout, &width, NULL);
      if (width <= room)
        {
          set_color (self, color);
          lib.cairo_move_to (self->cr, x,
                             y - PANGO_PIXELS (lib.pango_layout_get_baseline (layout)));
          lib.pango_cairo_show_layout (self->cr, layout);
          return width;
        }

      chars = MIN (chars - 1, g_utf8_strlen (text, -1) * room / width);
    }

  return 0;
}

static void
draw_box (Painter *self, const PsPicture *picture, guint32 box)
{
  const PsFlameFrame *frame = &picture->layout->boxes[box].frame;
  PsColor color = ps_flame_layout_get_color (picture->layout, box, picture->dark);
  PsPictureBounds bounds = ps_picture_get_bounds (picture, box);
  double end = round (bounds.x + bounds.width);

  /* Whole pixels keep the edges sharp, and the last one parts neighbours. */
  bounds.x = round (bounds.x);
  bounds.width = MAX (end - bounds.x - 1, 1);
  if (box < picture->layout->zoom)
    color = ps_color_mix (color, picture->background, PS_PICTURE_FADE);

  fill (self, color, bounds);
  if (bounds.width >= MIN_LABEL_WIDTH)
    draw_text (self, frame->inlined ? self->italic : self->plain, frame->mark, frame->name,
               ps_flame_text_color (color), bounds.x + PS_PICTURE_INSET,
               bounds.y + PS_PICTURE_BASELINE, bounds.width - PS_PICTURE_INSET - 1);
}

static void
draw (Painter *self, const PsPicture *picture, const PsExport *export)
{
  guint32 n_boxes = picture->layout->rows[picture->n_rows];
  double x = PS_PICTURE_MARGIN, right = picture->width - PS_PICTURE_MARGIN;

  fill (self, picture->background, (PsPictureBounds){ 0, 0, picture->width, picture->height });
  draw_text (self, self->title, NULL, picture->title, picture->foreground, x, PS_PICTURE_TITLE_Y,
             right - x);
  draw_text (self, self->plain, NULL, picture->subtitle, picture->dim, x, PS_PICTURE_SUBTITLE_Y,
             right - x);

  for (guint32 box = 0; box < n_boxes && ps_export_step (export, box, n_boxes); box++)
    draw_box (self, picture, box);

  for (const PsPictureKey *key = picture->keys; key < picture->keys + picture->n_keys; key++)
    {
      fill (self, key->color,
            (PsPictureBounds){ x, picture->legend_y + 3, PS_PICTURE_SWATCH, PS_PICTURE_SWATCH });
      x += PS_PICTURE_SWATCH + PS_PICTURE_INSET;
      x +=
          KEY_GAP + draw_text (self, key->italic ? self->italic : self->plain, NULL, key->label,
                               picture->dim, x, picture->legend_y + PS_PICTURE_BASELINE, right - x);
    }
}

static cairo_status_t
write_bytes (void *out, const unsigned char *bytes, unsigned int size)
{
  fwrite (bytes, 1, size, out);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t
paint (cairo_surface_t *surface, const PsPicture *picture, const PsExport *export)
{
  cairo_font_options_t *options = lib.cairo_font_options_create ();
  Painter self = { lib.cairo_create (surface) };
  cairo_status_t status;

  /* The picture is for other screens, whose subpixels may lie otherwise. */
  lib.cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  lib.cairo_set_font_options (self.cr, options);
  lib.cairo_font_options_destroy (options);

  self.plain = make_layout (self.cr, FONT ("", PS_PICTURE_FONT_SIZE));
  self.italic = make_layout (self.cr, FONT ("Italic", PS_PICTURE_FONT_SIZE));
  self.title = make_layout (self.cr, FONT ("Bold", PS_PICTURE_TITLE_SIZE));
  if (lib.cairo_status (self.cr) == CAIRO_STATUS_SUCCESS)
    draw (&self, picture, export);
  status = lib.cairo_status (self.cr);

  g_object_unref (self.plain);
  g_object_unref (self.italic);
  g_object_unref (self.title);
  lib.cairo_destroy (self.cr);
  return status;
}

gboolean
ps_export_write_png (const PsExport *export, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const char *problem = g_once (&once, load_library, NULL);
  g_auto (PsPicture) picture = { 0 };
  cairo_surface_t *surface;
  cairo_status_t status;

  if (problem != NULL)
    {
      g_set_error (error, PS_ERROR, PS_ERROR_UNSUPPORTED,
                   _ ("PNG needs the libraries Pango and cairo, and SVG does not: %s"), problem);
      return FALSE;
    }

  ps_picture_init (&picture, export, 1, MAX_ROWS);
  surface = lib.cairo_image_surface_create (CAIRO_FORMAT_RGB24, picture.width, picture.height);
  status = paint (surface, &picture, export);
  if (status == CAIRO_STATUS_SUCCESS)
    status = lib.cairo_surface_write_to_png_stream (surface, write_bytes, export->out);
  lib.cairo_surface_destroy (surface);

  if (status != CAIRO_STATUS_SUCCESS)
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("The picture could not be drawn: %s"),
                 lib.cairo_status_to_string (status));
  return status == CAIRO_STATUS_SUCCESS;
}
