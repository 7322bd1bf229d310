#include "config.h"

#include "ps-picture.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-canvas.h"
#include "ps-error.h"
#include "ps-paths.h"

#define MAX_ROWS 1000 /* cairo's images end at 32,767 pixels */
#define MIN_LABEL_WIDTH 20
#define MIN_LABEL_CHARS 4
#define LEAST_CHAR_WIDTH 5
#define KEY_GAP 18

#define FONT(style, size) "Sans " style " " G_STRINGIFY (size) "px"

static const char plain[] = FONT ("", PS_PICTURE_FONT_SIZE);
static const char italic[] = FONT ("Italic", PS_PICTURE_FONT_SIZE);
static const char title[] = FONT ("Bold", PS_PICTURE_TITLE_SIZE);

typedef struct
{
  const PsCanvasFuncs *funcs;
  PsCanvas *canvas;
} Painter;

static void
fill (Painter *self, PsColor color, PsPictureBounds bounds)
{
  self->funcs->fill (self->canvas, color, bounds.x, bounds.y, bounds.width, bounds.height);
}

/* Draws as much of @name as fits in @room, and returns the width that it took. */
static int
draw_text (Painter *self,
           const char *font,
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
      int width = self->funcs->draw_text (self->canvas, font, text, color, x, y, room);

      if (width <= room)
        return width;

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
    draw_text (self, frame->inlined ? italic : plain, frame->mark, frame->name,
               ps_flame_text_color (color), bounds.x + PS_PICTURE_INSET,
               bounds.y + PS_PICTURE_BASELINE, bounds.width - PS_PICTURE_INSET - 1);
}

static void
draw_shape (Painter *self, const PsPictureShape *shape)
{
  if (shape->is_filled)
    fill (self, shape->color, shape->bounds);
  if (shape->label != NULL)
    draw_text (self, shape->italic ? italic : plain, NULL, shape->label,
               shape->is_filled ? ps_flame_text_color (shape->color) : shape->color,
               shape->bounds.x + PS_PICTURE_INSET, shape->bounds.y + PS_PICTURE_BASELINE,
               shape->bounds.width - PS_PICTURE_INSET - 1);
}

static void
draw (Painter *self, const PsPicture *picture, const PsExport *export)
{
  guint32 n_boxes =
      picture->shapes != NULL ? picture->shapes->len : picture->layout->rows[picture->n_rows];
  double x = PS_PICTURE_MARGIN, right = picture->width - PS_PICTURE_MARGIN;

  fill (self, picture->background, (PsPictureBounds){ 0, 0, picture->width, picture->height });
  draw_text (self, title, NULL, picture->title, picture->foreground, x, PS_PICTURE_TITLE_Y,
             right - x);
  draw_text (self, plain, NULL, picture->subtitle, picture->dim, x, PS_PICTURE_SUBTITLE_Y,
             right - x);

  for (guint32 box = 0; box < n_boxes && ps_export_step (export, box, n_boxes); box++)
    if (picture->shapes != NULL)
      draw_shape (self, &g_array_index (picture->shapes, PsPictureShape, box));
    else
      draw_box (self, picture, box);

  for (const PsFlameKey *key = picture->keys; key < picture->keys + picture->n_keys; key++)
    {
      fill (self, key->color,
            (PsPictureBounds){ x, picture->legend_y + 3, PS_PICTURE_SWATCH, PS_PICTURE_SWATCH });
      x += PS_PICTURE_SWATCH + PS_PICTURE_INSET;
      x += KEY_GAP + draw_text (self, key->italic ? italic : plain, NULL, key->label, picture->dim,
                                x, picture->legend_y + PS_PICTURE_BASELINE, right - x);
    }
}

gboolean
ps_export_write_png (const PsExport *export, GError **error)
{
  Painter self = { ps_paths_load_module ("output", "ps-canvas.so", "ps_canvas_funcs", error) };
  g_auto (PsPicture) picture = { 0 };
  const char *problem;

  if (self.funcs == NULL)
    {
      g_prefix_error (error, "%s ",
                      _ ("PNG needs the libraries Pango and cairo, and SVG does not:"));
      return FALSE;
    }

  if (export->options->view == PS_VIEW_FLAME_GRAPH)
    ps_picture_init (&picture, export, 1, MAX_ROWS);
  else if (!ps_picture_init_time (&picture, export, error))
    return FALSE;

  self.canvas = self.funcs->create (picture.width, picture.height);
  draw (&self, &picture, export);

  if ((problem = self.funcs->finish (self.canvas, export->out)) != NULL)
    g_set_error (error, PS_ERROR, PS_ERROR_FAILED, _ ("The picture could not be drawn: %s"),
                 problem);
  return problem == NULL;
}
