#pragma once

#include "ps-enclosures.h"
#include "ps-window.h"

G_BEGIN_DECLS

/* Where @window is looking, and the recordings that it compares. It has a profile. */
PsEnclosures *ps_pack_view_capture (PsWindow *window);

/* Goes where the sender was looking, if the profile of @window came from a pack. */
void ps_pack_view_restore (PsWindow *window);

/* Whether recordings of the comparison are still being read. */
gboolean ps_pack_view_is_loading (PsWindow *window);

G_END_DECLS
