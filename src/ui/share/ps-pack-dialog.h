#pragma once

#include "ps-window.h"

G_BEGIN_DECLS

/* Says what a pack holds, asks about what can hold secrets, and saves one. @window has a profile.
 */
void ps_pack_dialog_present (PsWindow *window);

G_END_DECLS
