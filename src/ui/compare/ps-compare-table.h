#pragma once

#include "ps-compare-rows.h"
#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_COMPARE_TABLE (ps_compare_table_get_type ())

/* A comparison as a list of functions, or as a call graph. */
G_DECLARE_FINAL_TYPE (PsCompareTable, ps_compare_table, PS, COMPARE_TABLE, PsPage)

PsCompareTable *ps_compare_table_new (PsSession *session, gboolean is_tree);

/* @diff may be NULL. @total is for a list, and @direction for a call graph. */
void ps_compare_table_show (PsCompareTable *self,
                            PsDiff *diff,
                            gboolean total,
                            PsTreeDirection direction);

G_END_DECLS
