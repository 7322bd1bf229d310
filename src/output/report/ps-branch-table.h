#pragma once

#include <stdio.h>

#include "ps-branch-sums.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* What --sort calls each PsBranchKey. */
#define PS_BRANCH_KEYS "count|from|to|mispredicted|rate|cycles|mean-cycles|type|size"

/* The rows of @sums, which must not be sorted again. A column that sorts has its PsBranchKey as its
 * id. What the hardware did not give is unknown, and never a zero. */
PsTable *ps_branch_table_new_for_window (PsBranchSums *sums);
PsTable *ps_branch_table_new_for_csv (PsBranchSums *sums);

/* At most @limit rows. */
void ps_branch_write_text (PsBranchSums *sums, guint limit, FILE *out);
void ps_branch_write_json (PsBranchSums *sums, guint limit, FILE *out);

/* A translated sentence on what no entry of @sums has, or NULL. */
const char *ps_branch_describe_absent (const PsBranchSums *sums);

G_END_DECLS
