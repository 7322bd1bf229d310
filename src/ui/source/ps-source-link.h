#pragma once

#include "ps-window.h"

G_BEGIN_DECLS

/* Opens Source at @frame, or at the hottest line of its function when it has no file. Source shows
 * only functions that have cost. If the query leaves this one none, its event becomes @event and
 * its filters go, as one step that can be undone. */
void ps_window_show_source (PsWindow *window, PsFrame frame, const char *event);

G_END_DECLS
