#pragma once

#include "ps-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_HEALTH_VIEW (ps_health_view_get_type ())

/* Whether the profile can be trusted: one quiet line, or each doubt with its remedy. */
G_DECLARE_FINAL_TYPE (PsHealthView, ps_health_view, PS, HEALTH_VIEW, GtkBox)

/* Shows the health of the profile that @session has now. NULL empties the view. */
void ps_health_view_show (PsHealthView *self, PsSession *session);

G_END_DECLS
