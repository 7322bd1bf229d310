#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_HEALTH_VIEW (ps_health_view_get_type ())

/* Whether the profile can be trusted: one quiet line, or the findings of its "model", a
 * PsHealthList. */
G_DECLARE_FINAL_TYPE (PsHealthView, ps_health_view, PS, HEALTH_VIEW, GtkBox)

/* NULL empties the view. */
void ps_health_view_set_model (PsHealthView *self, GListModel *model);

G_END_DECLS
