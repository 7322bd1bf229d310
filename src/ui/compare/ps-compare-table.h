#pragma once

#include "ps-comparison.h"
#include "ps-tree-page.h"

G_BEGIN_DECLS

#define PS_TYPE_COMPARE_TABLE (ps_compare_table_get_type ())

/* A comparison as a list of functions, or as a call graph. */
G_DECLARE_FINAL_TYPE (PsCompareTable, ps_compare_table, PS, COMPARE_TABLE, PsTreePage)

/* It follows @comparison. With NULL, it shows what ps_compare_table_show_diff() gives it. */
PsPage *ps_compare_table_new (PsSession *session, PsComparison *comparison, gboolean is_tree);
void ps_compare_table_show_diff (PsCompareTable *self, PsDiff *diff);

G_END_DECLS
