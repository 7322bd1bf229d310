#include "ps-frame-view-private.h"

#include <math.h>

#include "ps-compat.h"
#include "ps-format.h"
#include "ps-legend.h"

#define CORNER_RADIUS 3
#define LABEL_INSET 4
#define MIN_LABEL_CHARS 4
#define MAX_LABEL_CHARS 400
#define MAX_CACHED_LABELS 4000

/* Shaping text is most of the cost of a frame, and zooming and scrolling show the same texts. */
static PangoLayout *
get_label (PsFrameView *self, const PsFlameFrame *frame, guint max_chars)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  const char *mark = frame->mark != NULL ? frame->mark : "";
  g_autofree char *name =
      ps_format_short_name (frame->name, max_chars - MIN (g_utf8_strlen (mark, -1), max_chars));
  g_autofree char *text = g_strconcat (mark, name, NULL);
  g_autofree char *key = g_strconcat (frame->inlined ? "i" : "p", text, NULL);
  PangoLayout *label = g_hash_table_lookup (priv->labels, key);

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

  g_hash_table_insert (priv->labels, g_steal_pointer (&key), label);
  return label;
}

void
ps_frame_view_draw_label (PsFrameView *self,
                          GtkSnapshot *snapshot,
                          const PsFlameFrame *frame,
                          const graphene_rect_t *bounds,
                          const GdkRGBA *color)
{
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  double room = bounds->size.width - LABEL_INSET - 1;
  guint chars = MIN (MAX (room, 0) / priv->char_width + 1, MAX_LABEL_CHARS);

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

  gsk_rounded_rect_init_from_rect (
      &outline, bounds, bounds->size.width >= PS_FRAME_LABELLED_WIDTH ? CORNER_RADIUS : 0);
  return outline;
}

void
ps_draw_rounded (GtkSnapshot *snapshot, const graphene_rect_t *bounds, GdkRGBA color)
{
  GskRoundedRect outline = get_outline (bounds);
  gboolean rounded = bounds->size.width >= PS_FRAME_LABELLED_WIDTH;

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

PsColor
ps_frame_view_get_fill (PsFrameView *self, guint32 function, PsColor color, gboolean faded)
{
  const PsFlameSearch *search = function != PS_NONE ? ps_frame_view_get_search (self) : NULL;
  gboolean dark = ps_style_is_dark ();

  if (search != NULL && search->functions[function])
    return ps_flame_color (PS_FLAME_MATCH, NULL, FALSE, dark);
  if (search != NULL || faded)
    return ps_color_mix (color, ps_flame_background (dark), dark ? 0.7f : 0.62f);
  return color;
}

void
ps_frame_view_draw_frame (PsFrameView *self,
                          GtkSnapshot *snapshot,
                          const PsFlameFrame *frame,
                          guint32 function,
                          PsColor fill,
                          const graphene_rect_t *bounds)
{
  GdkRGBA color;

  ps_draw_rounded (snapshot, bounds, ps_color_to_rgba (fill));
  if (function != PS_NONE && function == ps_frame_view_get_private (self)->function)
    {
      ps_widget_get_color (GTK_WIDGET (self), &color);
      draw_border (snapshot, bounds, 1, ps_rgba_fade (color, 0.7f));
    }

  if (bounds->size.width >= PS_FRAME_LABELLED_WIDTH)
    {
      color = ps_color_to_rgba (ps_flame_text_color (fill));
      ps_frame_view_draw_label (self, snapshot, frame, bounds, &color);
    }
}

void
ps_frame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PsFrameView *self = PS_FRAME_VIEW (widget);
  PsFrameViewPrivate *priv = ps_frame_view_get_private (self);
  PsFrameViewClass *klass = PS_FRAME_VIEW_GET_CLASS (self);
  graphene_rect_t bounds;
  GdkRGBA color;

  if (priv->picture == NULL && klass->get_height (self) > 0)
    {
      GtkSnapshot *frames = gtk_snapshot_new ();

      if (g_hash_table_size (priv->labels) > MAX_CACHED_LABELS)
        g_hash_table_remove_all (priv->labels);
      klass->draw (self, frames);
      priv->picture = gtk_snapshot_free_to_node (frames);
    }
  if (priv->picture == NULL)
    return;

  gtk_snapshot_append_node (snapshot, priv->picture);
  ps_widget_get_color (widget, &color);
  if (klass->get_bounds (self, PS_SPOT_HOVERED, &bounds))
    ps_draw_rounded (snapshot, &bounds, ps_rgba_fade (color, 0.14f));

  if (klass->get_bounds (self, PS_SPOT_CURSOR, &bounds) && bounds.size.width > 0)
    {
      graphene_rect_inset (&bounds, -1, -1);
      if (gtk_widget_has_visible_focus (widget))
        ps_widget_get_accent (widget, &color);
      draw_border (snapshot, &bounds, 2, color);
    }

  if (klass->draw_over != NULL)
    klass->draw_over (self, snapshot);
}
