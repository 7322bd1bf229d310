#pragma once

#include <gio/gio.h>

#include "ps-health.h"

G_BEGIN_DECLS

#define PS_TYPE_HEALTH_ROW (ps_health_row_get_type ())
#define PS_TYPE_HEALTH_LIST (ps_health_list_get_type ())

/* One finding. Its properties never change, and a text that does not apply is NULL:
 *
 *   kind, serious, share, title, detail, remedy, command   as in PsHealthItem
 *   share-text    "affects 12.0 % of the cost"
 *   binary, dso   the name and id of the binary to locate
 *   places        where that was looked for, one to a line
 *   help-page
 */
G_DECLARE_FINAL_TYPE (PsHealthRow, ps_health_row, PS, HEALTH_ROW, GObject)

const char *ps_health_row_get_title (PsHealthRow *self);
const char *ps_health_row_get_binary (PsHealthRow *self);
guint ps_health_row_get_dso (PsHealthRow *self);
const char *ps_health_row_get_help_page (PsHealthRow *self);

/* An immutable GListModel of PsHealthRow, which are made on demand. */
G_DECLARE_FINAL_TYPE (PsHealthList, ps_health_list, PS, HEALTH_LIST, GObject)

/* @items are what ps_health_check() gave for @profile. */
PsHealthList *ps_health_list_new (PsProfile *profile, GArray *items);

G_END_DECLS
