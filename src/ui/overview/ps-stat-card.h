#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_STAT_CARD (ps_stat_card_get_type ())

/* A large "value" over its "title". */
G_DECLARE_FINAL_TYPE (PsStatCard, ps_stat_card, PS, STAT_CARD, GtkBox)

G_END_DECLS
