#pragma once

#include "ps-export.h"
#include "ps-window.h"

G_BEGIN_DECLS

/* Asks for a file, and exports to it what @window then shows. Of @options, the format, the weight
 * and the table count; the visible page gives the rest. With @table, that is written instead. */
void ps_export_request (PsWindow *window, const PsExportOptions *options, PsTableView *table);

/* The table with the focus, or else the page's. NULL when none is on screen. */
PsTableView *ps_export_find_table (PsWindow *window);

/* What a picture of the visible page shows. */
PsExportView ps_export_find_view (PsWindow *window);

G_END_DECLS
