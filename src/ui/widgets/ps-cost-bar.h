#pragma once

#include "ps-table.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* A cost's bar is a thin line under its figure. It grows from the side where reading starts. */
#define PS_COST_BAR_HEIGHT 3

void ps_draw_cost_bar (GtkWidget *widget,
                       GtkSnapshot *snapshot,
                       float x,
                       float y,
                       float width,
                       double fraction,
                       PsTint tint);

G_END_DECLS
