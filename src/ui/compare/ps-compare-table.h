#pragma once

#include "ps-comparison.h"
#include "ps-tree-page.h"

G_BEGIN_DECLS

#define PS_TYPE_COMPARE_TABLE (ps_compare_table_get_type ())

/* A comparison as a list of functions, or as a call graph. */
G_DECLARE_FINAL_TYPE (PsCompareTable, ps_compare_table, PS, COMPARE_TABLE, PsTreePage)

PsPage *ps_compare_table_new (PsSession *session, PsComparison *comparison, gboolean is_tree);

G_END_DECLS
