#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_DRAWER (ps_drawer_get_type ())

/* Two children: a sidebar, and the content beside it. While "folded", the content has all the room,
 * and the sidebar slides over it when "open", until Escape or a click on the content. */
G_DECLARE_FINAL_TYPE (PsDrawer, ps_drawer, PS, DRAWER, GtkWidget)

gboolean ps_drawer_is_folded (PsDrawer *self);
void ps_drawer_set_open (PsDrawer *self, gboolean open);

G_END_DECLS
