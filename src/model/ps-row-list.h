#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define PS_TYPE_ROW_LIST (ps_row_list_get_type ())

/* A GListModel that is nothing but a length. Its items are blank objects made on demand, which
 * stand for positions in some array. It changes only at its end, which list views follow without
 * looking at every item. */
G_DECLARE_FINAL_TYPE (PsRowList, ps_row_list, PS, ROW_LIST, GObject)

PsRowList *ps_row_list_new (void);
void ps_row_list_set_length (PsRowList *self, guint length);

G_END_DECLS
