#pragma once

#include <gtk/gtk.h>

#include "ps-wait-side.h"

G_BEGIN_DECLS

#define PS_TYPE_WAIT_CARD (ps_wait_card_get_type ())

/* One side of a wait: a "title", a line of text, and a few frames that each lead to Source. It is a
 * child of a GtkFlowBox. */
G_DECLARE_FINAL_TYPE (PsWaitCard, ps_wait_card, PS, WAIT_CARD, GtkBox)

/* It hides when @place has no such side. */
void ps_wait_card_show (PsWaitCard *self,
                        const PsProfile *profile,
                        const PsWaitPlace *place,
                        PsWaitSideKind kind);

/* Goes to Source, if there is a frame with that @index. */
void ps_wait_card_open (PsWaitCard *self, guint index);

G_END_DECLS
