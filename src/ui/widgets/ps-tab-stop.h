#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define PS_TYPE_TAB_STOP (ps_tab_stop_get_type ())

/* Makes its child one stop for the Tab key. Tab would otherwise visit each row of a list, and
 * select it. The arrow keys still move inside. */
G_DECLARE_FINAL_TYPE (PsTabStop, ps_tab_stop, PS, TAB_STOP, AdwBin)

G_END_DECLS
