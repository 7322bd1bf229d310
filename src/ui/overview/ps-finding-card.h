#pragma once

#include <gtk/gtk.h>

#include "ps-finding-list.h"

G_BEGIN_DECLS

#define PS_TYPE_FINDING_CARD (ps_finding_card_get_type ())

/* A finding as a row of a list. */
G_DECLARE_FINAL_TYPE (PsFindingCard, ps_finding_card, PS, FINDING_CARD, GtkListBoxRow)

GtkWidget *ps_finding_card_new (PsFindingRow *item);

/* Goes to the view that proves it. */
void ps_finding_card_follow (PsFindingCard *self);

G_END_DECLS
