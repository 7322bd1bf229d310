#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define PS_TYPE_TOP_LIST (ps_top_list_get_type ())

/* A "title" over the few PsSummaryRows of a "model", which lead somewhere. It is hidden with none,
 * and emits "activated" (PsSummaryRow *row). */
G_DECLARE_FINAL_TYPE (PsTopList, ps_top_list, PS, TOP_LIST, GtkBox)

void ps_top_list_set_model (PsTopList *self, GListModel *model);

G_END_DECLS
