#pragma once

#include <gtk/gtk.h>

#include "ps-health-list.h"

G_BEGIN_DECLS

#define PS_TYPE_HEALTH_CARD (ps_health_card_get_type ())

/* One finding with its remedy. */
G_DECLARE_FINAL_TYPE (PsHealthCard, ps_health_card, PS, HEALTH_CARD, GtkListBoxRow)

GtkWidget *ps_health_card_new (PsHealthRow *item);

G_END_DECLS
