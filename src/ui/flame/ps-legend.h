#pragma once

#include <adwaita.h>

#include "ps-flame-colors.h"

G_BEGIN_DECLS

typedef enum
{
  PS_SWATCH_FILL,
  PS_SWATCH_INLINED, /* with an italic label */
  PS_SWATCH_HATCHED,
  PS_SWATCH_LINE,
  PS_SWATCH_DIAMOND,
  PS_SWATCH_TRIANGLE,
} PsSwatch;

/* A legend is a GtkBox of these entries. */
void ps_legend_clear (GtkBox *legend);
void ps_legend_add (GtkBox *legend, PsSwatch swatch, const GdkRGBA *color, const char *label);

/* Paints @swatch in the current colour of @cr, so that a chart can look like its legend. */
void ps_swatch_draw (cairo_t *cr, PsSwatch swatch, double x, double y, double width, double height);

static inline GdkRGBA
ps_color_to_rgba (PsColor color)
{
  return (GdkRGBA){ color.red, color.green, color.blue, 1 };
}

static inline GdkRGBA
ps_rgba_fade (GdkRGBA color, float alpha)
{
  color.alpha *= alpha;
  return color;
}

static inline gboolean
ps_style_is_dark (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ());
}

G_END_DECLS
