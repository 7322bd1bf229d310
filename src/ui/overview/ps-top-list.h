#pragma once

#include "ps-table-view.h"

G_BEGIN_DECLS

#define PS_TYPE_TOP_LIST (ps_top_list_get_type ())

/* A "title" over a few rows that lead somewhere. It emits "activated" (guint id). */
G_DECLARE_FINAL_TYPE (PsTopList, ps_top_list, PS, TOP_LIST, GtkBox)

/* The ids are functions, so the rows get the function context menu. */
void ps_top_list_offer_function_menu (PsTopList *self);

/* Rows are kept and filled again: set each from 0 up, then say how many there are. It takes the
 * texts of @name. A negative @share has no bar. */
void ps_top_list_set_row (
    PsTopList *self, guint index, guint32 id, PsCell *name, const char *value, double share);
void ps_top_list_set_length (PsTopList *self, guint length);

G_END_DECLS
