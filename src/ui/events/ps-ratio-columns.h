#pragma once

#include "ps-window.h"

G_BEGIN_DECLS

/* Offers the metrics of the window's recording as columns of Functions and Call Graph: in the view
 * menu, and as the action win.metric-N for each. */
void ps_ratio_columns_attach (PsWindow *window);

G_END_DECLS
