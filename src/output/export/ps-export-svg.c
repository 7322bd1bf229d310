#include "config.h"

#include "ps-picture.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-export-resources.h"
#include "ps-text.h"

/* The file is a whole picture without its script, for viewers that run none. Text from the
 * recording goes only into escaped text and attributes; the script and the style hold none. */

#define DETAIL 10 /* frames down to a tenth of a pixel, for zooming in */
#define MAX_ROWS 10000
#define COLUMN_WIDTH 7.25 /* of a monospace font, which is 0.6 of its size */
#define MIN_LABEL_CHARS 4
#define KEY_GAP 18

static void
write_escaped (FILE *out, const char *text)
{
  for (; *text != '\0'; text++)
    if (strchr ("<>&\"", *text) != NULL)
      fprintf (out, "&#%d;", *text);
    else if (g_str_has_prefix (text, "\xef\xbf\xbe") || g_str_has_prefix (text, "\xef\xbf\xbf"))
      {
        /* XML has no way to write U+FFFE and U+FFFF. */
        text += 2;
        fprintf (out, "\\xef\\xbf\\x%02x", (guchar) *text);
      }
    else
      putc_unlocked (*text, out);
}

static void
write_attribute (FILE *out, const char *name, const char *value)
{
  fprintf (out, " %s=\"", name);
  write_escaped (out, value);
  putc_unlocked ('"', out);
}

static void
write_length (FILE *out, const char *name, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  write_attribute (out, name,
                   g_ascii_formatd (text, sizeof text, "%.8g", round (value * 100) / 100));
}

static guint
to_hex (PsColor color)
{
  return (guint) lroundf (color.red * 255) << 16 | (guint) lroundf (color.green * 255) << 8 |
         (guint) lroundf (color.blue * 255);
}

static void
write_rect (FILE *out, PsPictureBounds bounds, PsColor color)
{
  fputs ("<rect", out);
  write_length (out, "x", bounds.x);
  write_length (out, "y", bounds.y);
  write_length (out, "width", bounds.width);
  write_length (out, "height", bounds.height);
  fprintf (out, " rx=\"2\" fill=\"#%06x\"/>", to_hex (color));
}

/* @attributes is markup. */
static void
write_text (FILE *out, const char *attributes, double x, double y, PsColor color, const char *text)
{
  fprintf (out, "<text%s", attributes);
  write_length (out, "x", x);
  write_length (out, "y", y);
  fprintf (out, " fill=\"#%06x\">", to_hex (color));
  write_escaped (out, text);
  fputs ("</text>", out);
}

static char *
fit_label (const char *mark, const char *name, double width)
{
  guint columns = MAX (width - PS_PICTURE_INSET - 1, 0) / COLUMN_WIDTH;

  for (guint chars = columns; chars >= MIN_LABEL_CHARS;)
    {
      g_autofree char *label = ps_picture_shorten (mark, name, chars);
      guint taken = ps_text_width (label);

      if (taken <= columns)
        return g_steal_pointer (&label);
      chars = MIN (chars - 1, g_utf8_strlen (label, -1) * columns / taken);
    }

  return NULL;
}

/* The title is the name, a line break and the cost. */
static void
write_box (FILE *out, const PsPicture *picture, guint32 index)
{
  const PsFlameBox *box = &picture->layout->boxes[index];
  const PsFlameFrame *frame = &box->frame;
  PsPictureBounds bounds = ps_picture_get_bounds (picture, index);
  PsColor color = ps_flame_layout_get_color (picture->layout, index, picture->dark);
  g_autofree char *amount = ps_picture_describe_box (picture, index);
  g_autofree char *label = NULL;

  if (index < picture->layout->zoom)
    color = ps_color_mix (color, picture->background, PS_PICTURE_FADE);
  if (bounds.width > 2)
    bounds.width -= 1;

  fprintf (out,
           "<g%s data-depth=\"%u\" data-start=\"%" G_GUINT64_FORMAT
           "\" data-value=\"%" G_GUINT64_FORMAT "\"",
           frame->inlined                                       ? " class=\"inlined\""
           : frame->kind == PS_FLAME_GROUP || box->node == NULL ? " class=\"group\""
                                                                : "",
           box->depth, box->start, frame->value);
  if (frame->mark != NULL)
    write_attribute (out, "data-mark", frame->mark);

  fputs ("><title>", out);
  write_escaped (out, frame->name);
  putc_unlocked ('\n', out);
  write_escaped (out, amount);
  fputs ("</title>", out);

  write_rect (out, bounds, color);
  label = fit_label (frame->mark, frame->name, bounds.width);
  write_text (out, "", bounds.x + PS_PICTURE_INSET, bounds.y + PS_PICTURE_BASELINE,
              ps_flame_text_color (color), label != NULL ? label : "");
  fputs ("</g>\n", out);
}

static void
write_heading (FILE *out, const PsPicture *picture)
{
  PsColor match = ps_flame_color (PS_FLAME_MATCH, NULL, FALSE, picture->dark);

  fprintf (out,
           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
           "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"%d\">\n<title>",
           picture->width, picture->height, picture->width, picture->height, PS_PICTURE_FONT_SIZE);
  write_escaped (out, picture->title);
  fprintf (out,
           "</title>\n<style>\n"
           "#title { font-size: %dpx; font-weight: bold }\n"
           "#frames { font-family: monospace; cursor: pointer }\n"
           ".inlined { font-style: italic }\n"
           ".faded rect { opacity: 0.4 }\n"
           ".match rect { fill: #%06x }\n"
           ".match text { fill: #%06x; font-weight: bold }\n"
           "#frames g:hover rect, #frames .cursor rect { stroke: #%06x }\n"
           "</style>\n"
           "<rect id=\"background\" width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
           PS_PICTURE_TITLE_SIZE, to_hex (match), to_hex (ps_flame_text_color (match)),
           to_hex (picture->foreground), to_hex (picture->background));

  write_text (out, " id=\"title\"", PS_PICTURE_MARGIN, PS_PICTURE_TITLE_Y, picture->foreground,
              picture->title);
  write_text (out, " id=\"subtitle\"", PS_PICTURE_MARGIN, PS_PICTURE_SUBTITLE_Y, picture->dim,
              picture->subtitle);
}

static void
write_legend (FILE *out, const PsPicture *picture)
{
  double x = PS_PICTURE_MARGIN;

  fputs ("<g id=\"legend\">", out);
  for (const PsFlameKey *key = picture->keys; key < picture->keys + picture->n_keys; key++)
    {
      write_rect (
          out, (PsPictureBounds){ x, picture->legend_y + 3, PS_PICTURE_SWATCH, PS_PICTURE_SWATCH },
          key->color);
      x += PS_PICTURE_SWATCH + PS_PICTURE_INSET;
      write_text (out, key->italic ? " class=\"inlined\"" : "", x,
                  picture->legend_y + PS_PICTURE_BASELINE, picture->dim, key->label);
      x += ps_text_width (key->label) * COLUMN_WIDTH + KEY_GAP;
    }
  fputs ("</g>\n", out);
}

/* What the script needs to know. */
static void
begin_frames (FILE *out, const PsPicture *picture)
{
  fprintf (out,
           "\n<g id=\"frames\" data-whole=\"%" G_GUINT64_FORMAT "\" data-zoom=\"%u\" "
           "data-scheme=\"%s\"%s%s",
           picture->whole, picture->layout->zoom, picture->dark ? "dark" : "light",
           picture->hanging ? " data-hanging=\"\"" : "",
           picture->layout->partial || picture->n_rows < picture->layout->n_rows
               ? " data-partial=\"\""
               : "");
  write_attribute (out, "data-search", _ ("Search frames"));
  write_attribute (out, "data-reset", _ ("Reset Zoom"));
  write_attribute (out, "data-hint", _ ("Click a frame to zoom in."));
  write_attribute (out, "data-matched", _ ("Matched: %s"));
  write_attribute (out, "data-matched-partly", _ ("Matched: at least %s"));
  write_attribute (out, "data-unmatched", _ ("No frame in the picture matches"));
  fputs (">\n", out);
}

static void
write_shape (FILE *out, const PsPictureShape *shape)
{
  g_autofree char *label =
      shape->label != NULL ? fit_label (NULL, shape->label, shape->bounds.width) : NULL;

  fputs ("<g>", out);
  if (shape->tooltip != NULL)
    {
      fputs ("<title>", out);
      write_escaped (out, shape->tooltip);
      fputs ("</title>", out);
    }
  if (shape->is_filled)
    write_rect (out, shape->bounds, shape->color);
  if (label != NULL)
    write_text (out, shape->italic ? " class=\"inlined\"" : "", shape->bounds.x + PS_PICTURE_INSET,
                shape->bounds.y + PS_PICTURE_BASELINE,
                shape->is_filled ? ps_flame_text_color (shape->color) : shape->color, label);
  fputs ("</g>\n", out);
}

static gboolean
write_shapes (const PsExport *export, GError **error)
{
  g_auto (PsPicture) picture = { 0 };

  if (!ps_picture_init_time (&picture, export, error))
    return FALSE;

  write_heading (export->out, &picture);
  fputs ("\n<g id=\"shapes\" font-family=\"monospace\">\n", export->out);
  for (guint i = 0; i < picture.shapes->len && ps_export_step (export, i, picture.shapes->len); i++)
    write_shape (export->out, &g_array_index (picture.shapes, PsPictureShape, i));
  fputs ("</g>\n", export->out);
  write_legend (export->out, &picture);
  fputs ("</svg>\n", export->out);
  return TRUE;
}

gboolean
ps_export_write_svg (const PsExport *export, GError **error)
{
  g_autoptr (GBytes) script = g_resource_lookup_data (
      ps_export_get_resource (), "/io/github/perfscope/export/flame-graph.js", 0, error);
  g_auto (PsPicture) picture = { 0 };
  FILE *out = export->out;
  guint32 n_boxes;

  if (script == NULL)
    return FALSE;

  if (export->options->view != PS_VIEW_FLAME_GRAPH)
    return write_shapes (export, error);

  ps_picture_init (&picture, export, DETAIL, MAX_ROWS);
  n_boxes = picture.layout->rows[picture.n_rows];

  write_heading (out, &picture);
  begin_frames (out, &picture);
  for (guint32 box = 0; box < n_boxes && ps_export_step (export, box, n_boxes); box++)
    write_box (out, &picture, box);
  fputs ("</g>\n", out);
  write_legend (out, &picture);

  fprintf (out, "<script><![CDATA[\n%s]]></script>\n</svg>\n",
           (const char *) g_bytes_get_data (script, NULL));
  return TRUE;
}
