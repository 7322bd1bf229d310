#pragma once

#include "ps-window.h"

G_BEGIN_DECLS

/* Asks for a format, and then exports what @window shows. @window has a profile. */
void ps_export_dialog_present (PsWindow *window);

G_END_DECLS
