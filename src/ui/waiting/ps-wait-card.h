#pragma once

#include <gtk/gtk.h>

#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_WAIT_CARD (ps_wait_card_get_type ())

/* One side of a wait: a "title", a line of text, and a few frames that each lead to Source. It is a
 * child of a GtkFlowBox. */
G_DECLARE_FINAL_TYPE (PsWaitCard, ps_wait_card, PS, WAIT_CARD, GtkFlowBoxChild)

/* The frames are those of @stack, or with none the functions of @path, from @function outwards.
 * @event is one in which they have cost. A NULL @text hides the card. */
void ps_wait_card_show (PsWaitCard *self,
                        const PsProfile *profile,
                        const char *text,
                        guint32 stack,
                        guint32 path,
                        guint32 function,
                        const char *event);

G_END_DECLS
