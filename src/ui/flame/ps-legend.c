#include "ps-legend.h"

#include <math.h>

#define SWATCH_SIZE 10
#define HATCH_PITCH 4

typedef struct
{
  PsSwatch swatch;
  GdkRGBA color;
} Entry;

/* Stripes are anchored to the surface, so those of neighbouring areas join up. */
static void
draw_hatched (cairo_t *cr, double x, double y, double width, double height)
{
  for (double top = floor (y / HATCH_PITCH) * HATCH_PITCH; top < y + height;)
    {
      double from = MAX (top, y), to = MIN (top + HATCH_PITCH / 2.0, y + height);

      if (to > from)
        cairo_rectangle (cr, x, from, width, to - from);
      top += HATCH_PITCH;
    }
}

void
ps_swatch_draw (cairo_t *cr, PsSwatch swatch, double x, double y, double width, double height)
{
  switch (swatch)
    {
    case PS_SWATCH_HATCHED:
      draw_hatched (cr, x, y, width, height);
      break;
    case PS_SWATCH_LINE:
      cairo_rectangle (cr, x, floor (y + height / 2) - 1, width, 2);
      break;
    case PS_SWATCH_DIAMOND:
      cairo_move_to (cr, x + width / 2, y);
      cairo_line_to (cr, x + width, y + height / 2);
      cairo_line_to (cr, x + width / 2, y + height);
      cairo_line_to (cr, x, y + height / 2);
      break;
    case PS_SWATCH_TRIANGLE:
      cairo_move_to (cr, x, y);
      cairo_line_to (cr, x + width, y);
      cairo_line_to (cr, x + width / 2, y + height);
      break;
    default:
      cairo_rectangle (cr, x, y, width, height);
    }

  cairo_fill (cr);
}

static void
draw_entry (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Entry *entry = data;

  gdk_cairo_set_source_rgba (cr, &entry->color);
  if (entry->swatch == PS_SWATCH_FILL || entry->swatch == PS_SWATCH_INLINED)
    {
      cairo_arc (cr, width / 2.0, height / 2.0, SWATCH_SIZE / 2.0, 0, 2 * G_PI);
      cairo_fill (cr);
    }
  else
    ps_swatch_draw (cr, entry->swatch, 0, 0, width, height);
}

void
ps_legend_clear (GtkBox *legend)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (legend))) != NULL)
    gtk_box_remove (legend, child);
}

void
ps_legend_add (GtkBox *legend, PsSwatch swatch, const GdkRGBA *color, const char *label)
{
  Entry entry = { swatch, *color };
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *text = gtk_label_new (label);
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "accessible-role",
                                  GTK_ACCESSIBLE_ROLE_PRESENTATION, "content-width", SWATCH_SIZE,
                                  "content-height", SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, NULL);

  if (swatch == PS_SWATCH_INLINED)
    {
      g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

      pango_attr_list_insert (attributes, pango_attr_style_new (PANGO_STYLE_ITALIC));
      gtk_label_set_attributes (GTK_LABEL (text), attributes);
    }

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw_entry,
                                  g_memdup2 (&entry, sizeof entry), g_free);
  gtk_label_set_ellipsize (GTK_LABEL (text), PANGO_ELLIPSIZE_END);
  gtk_widget_add_css_class (text, "caption");
  gtk_box_append (GTK_BOX (box), area);
  gtk_box_append (GTK_BOX (box), text);
  gtk_box_append (legend, box);
}
