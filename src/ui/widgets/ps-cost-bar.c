#include "ps-cost-bar.h"

#include "ps-compat.h"

#include <math.h>

static const GdkRGBA tints[] = {
  [PS_TINT_NEUTRAL] = { 0.5f, 0.5f, 0.5f, 0.7f },
  [PS_TINT_WORSE] = { 0.95f, 0.2f, 0.16f, 1 },
  [PS_TINT_BETTER] = { 0.2f, 0.52f, 0.9f, 1 },
  [PS_TINT_UNSURE] = { 0.9f, 0.65f, 0.04f, 1 },
};

void
ps_draw_cost_bar (GtkWidget *widget,
                  GtkSnapshot *snapshot,
                  float x,
                  float y,
                  float width,
                  double fraction,
                  PsTint tint)
{
  gboolean rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  float length = roundf (width * CLAMP (fraction, 0, 1));
  GdkRGBA trough, color = tints[tint];
  GskRoundedRect box;

  ps_widget_get_color (widget, &trough);
  trough.alpha *=
      adw_style_manager_get_high_contrast (adw_style_manager_get_default ()) ? 0.25 : 0.08;
  if (tint == PS_TINT_ACCENT)
    ps_widget_get_accent (widget, &color);

  gsk_rounded_rect_init_from_rect (&box, &GRAPHENE_RECT_INIT (x, y, width, PS_COST_BAR_HEIGHT),
                                   PS_COST_BAR_HEIGHT / 2.f);
  gtk_snapshot_push_rounded_clip (snapshot, &box);
  gtk_snapshot_append_color (snapshot, &trough, &box.bounds);
  if (length >= 1)
    gtk_snapshot_append_color (
        snapshot, &color,
        &GRAPHENE_RECT_INIT (rtl ? x + width - length : x, y, length, PS_COST_BAR_HEIGHT));
  gtk_snapshot_pop (snapshot);
}
