#include "ps-flame-view-private.h"

#include <math.h>

#include "ps-compat.h"
#include "ps-format.h"
#include "ps-legend.h"

#define CORNER_RADIUS 3
#define MIN_ROUNDED_WIDTH 16
#define LABEL_INSET 4
#define MIN_LABEL_CHARS 4
#define MAX_LABEL_CHARS 400
#define MAX_CACHED_LABELS 4000

/* Shaping text is most of the cost of a frame, and zooming and scrolling show the same texts. */
static PangoLayout *
get_label (PsFlameView *self, const PsFlameFrame *frame, guint max_chars)
{
  const char *mark = frame->mark != NULL ? frame->mark : "";
  g_autofree char *name =
      ps_format_short_name (frame->name, max_chars - MIN (g_utf8_strlen (mark, -1), max_chars));
  g_autofree char *text = g_strconcat (mark, name, NULL);
  g_autofree char *key = g_strconcat (frame->inlined ? "i" : "p", text, NULL);
  PangoLayout *label = g_hash_table_lookup (self->labels, key);

  if (label != NULL)
    return label;

  label = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  pango_layout_set_auto_dir (label, FALSE);
  if (frame->inlined)
    {
      g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

      pango_attr_list_insert (attributes, pango_attr_style_new (PANGO_STYLE_ITALIC));
      pango_layout_set_attributes (label, attributes);
    }

  g_hash_table_insert (self->labels, g_steal_pointer (&key), label);
  return label;
}

static void
draw_label (PsFlameView *self,
            GtkSnapshot *snapshot,
            const PsFlameFrame *frame,
            const graphene_rect_t *bounds,
            const GdkRGBA *color)
{
  double room = bounds->size.width - LABEL_INSET - 1;
  guint chars = MIN (MAX (room, 0) / self->char_width + 1, MAX_LABEL_CHARS);

  /* A frame too narrow for its name still shows its mark. */
  while (chars >= MIN_LABEL_CHARS || frame->mark != NULL)
    {
      gboolean mark_only = chars < MIN_LABEL_CHARS;
      PangoLayout *label = get_label (self, frame, mark_only ? 0 : chars);
      int width, height;

      pango_layout_get_pixel_size (label, &width, &height);
      if (width <= room || mark_only)
        {
          gtk_snapshot_save (snapshot);
          gtk_snapshot_translate (
              snapshot, &GRAPHENE_POINT_INIT (bounds->origin.x + LABEL_INSET,
                                              bounds->origin.y +
                                                  floorf ((bounds->size.height - height) / 2)));
          gtk_snapshot_append_layout (snapshot, label, color);
          gtk_snapshot_restore (snapshot);
          return;
        }

      chars = MIN (chars - 1, pango_layout_get_character_count (label) * room / width);
    }
}

static GskRoundedRect
get_outline (const graphene_rect_t *bounds)
{
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (&outline, bounds,
                                   bounds->size.width >= MIN_ROUNDED_WIDTH ? CORNER_RADIUS : 0);
  return outline;
}

static void
draw_fill (GtkSnapshot *snapshot, const graphene_rect_t *bounds, GdkRGBA color)
{
  GskRoundedRect outline = get_outline (bounds);
  gboolean rounded = bounds->size.width >= MIN_ROUNDED_WIDTH;

  if (rounded)
    gtk_snapshot_push_rounded_clip (snapshot, &outline);
  gtk_snapshot_append_color (snapshot, &color, bounds);
  if (rounded)
    gtk_snapshot_pop (snapshot);
}

static void
draw_border (GtkSnapshot *snapshot, const graphene_rect_t *bounds, float width, GdkRGBA color)
{
  GskRoundedRect outline = get_outline (bounds);

  if (bounds->size.width <= 2 * width)
    gtk_snapshot_append_color (snapshot, &color, bounds);
  else
    gtk_snapshot_append_border (snapshot, &outline, (float[]){ width, width, width, width },
                                (GdkRGBA[]){ color, color, color, color });
}

static void
draw_box (
    PsFlameView *self, GtkSnapshot *snapshot, guint32 box, gboolean dark, const GdkRGBA *foreground)
{
  const PsFlameFrame *frame = &self->layout->boxes[box].frame;
  graphene_rect_t bounds = ps_flame_view_get_bounds (self, box);
  PsColor background = dark ? (PsColor){ 0.12f, 0.12f, 0.12f } : (PsColor){ 1, 1, 1 };
  PsEmphasis emphasis;
  PsColor fill;

  if (bounds.size.width < 1)
    return;

  emphasis = ps_flame_view_get_emphasis (self, box);
  if (emphasis & PS_EMPHASIS_MATCH)
    fill = ps_flame_color (PS_FLAME_MATCH, NULL, FALSE, dark);
  else
    fill = ps_flame_layout_get_color (self->layout, box, dark);

  /* The ancestors of the zoomed frame are not to scale. */
  if (!(emphasis & PS_EMPHASIS_MATCH) &&
      ((emphasis & PS_EMPHASIS_FADED) || box < self->layout->zoom))
    fill = ps_color_mix (fill, background, dark ? 0.7f : 0.62f);

  draw_fill (snapshot, &bounds, ps_color_to_rgba (fill));
  if (emphasis & PS_EMPHASIS_SELECTED)
    draw_border (snapshot, &bounds, 1, ps_rgba_fade (*foreground, 0.7f));

  if (bounds.size.width >= MIN_ROUNDED_WIDTH)
    {
      GdkRGBA text = ps_color_to_rgba (ps_flame_text_color (fill));

      draw_label (self, snapshot, frame, &bounds, &text);
    }
}

/* Draws the narrow boxes from @box on that touch each other as one, and returns the last of them.
 */
static guint32
draw_narrow (PsFlameView *self, GtkSnapshot *snapshot, guint32 box, gboolean dark)
{
  const PsFlameBox *boxes = self->layout->boxes;
  guint32 end = self->layout->rows[boxes[box].depth + 1];
  graphene_rect_t bounds = ps_flame_view_get_bounds (self, box), last;

  while (box + 1 < end && boxes[box + 1].start == boxes[box].start + boxes[box].frame.value &&
         ps_flame_view_is_narrow (self, box + 1))
    box++;

  last = ps_flame_view_get_bounds (self, box);
  bounds.size.width = last.origin.x + last.size.width - bounds.origin.x;
  if (bounds.size.width >= 1)
    draw_fill (snapshot, &bounds,
               ps_color_to_rgba (ps_flame_color (PS_FLAME_NARROW, NULL, FALSE, dark)));
  return box;
}

static GskRenderNode *
draw_boxes (PsFlameView *self, const GdkRGBA *foreground)
{
  const PsFlameLayout *layout = self->layout;
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  double far_edge = self->scrolled + gtk_widget_get_height (GTK_WIDGET (self));
  guint32 first =
      MIN (MAX (self->scrolled - PS_FLAME_MARGIN, 0) / self->row_height, layout->n_rows);
  guint32 end = MIN (far_edge / self->row_height + 1, layout->n_rows);
  gboolean dark = ps_style_is_dark ();

  if (g_hash_table_size (self->labels) > MAX_CACHED_LABELS)
    g_hash_table_remove_all (self->labels);

  for (guint32 box = layout->rows[first]; box < layout->rows[end]; box++)
    if (ps_flame_view_is_drawn (self, box))
      draw_box (self, snapshot, box, dark, foreground);
    else if (ps_flame_view_is_narrow (self, box))
      box = draw_narrow (self, snapshot, box, dark);

  return gtk_snapshot_free_to_node (snapshot);
}

void
ps_flame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsFlameView *self = PS_FLAME_VIEW (widget);
  graphene_rect_t bounds;
  GdkRGBA color;

  if (self->layout == NULL)
    return;

  ps_widget_get_color (widget, &color);
  if (self->picture == NULL)
    self->picture = draw_boxes (self, &color);
  if (self->picture != NULL)
    gtk_snapshot_append_node (snapshot, self->picture);

  if (self->hovered != PS_NONE)
    {
      bounds = ps_flame_view_get_bounds (self, self->hovered);
      draw_fill (snapshot, &bounds, ps_rgba_fade (color, 0.14f));
    }

  if (self->cursor != PS_NONE)
    {
      bounds = ps_flame_view_get_bounds (self, self->cursor);
      graphene_rect_inset (&bounds, -1, -1);
      if (gtk_widget_has_visible_focus (widget))
        ps_widget_get_accent (widget, &color);
      draw_border (snapshot, &bounds, 2, color);
    }
}
