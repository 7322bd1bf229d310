#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

typedef enum
{
  PS_BRANCHES_BY_ADDRESS,
  PS_BRANCHES_BY_FUNCTION,
  PS_BRANCHES_BLOCKS, /* code that ran straight from one entry's target to the next one's source */
} PsBranchGrouping;

typedef enum
{
  PS_BRANCH_KEY_COUNT,
  PS_BRANCH_KEY_FROM,
  PS_BRANCH_KEY_TO,
  PS_BRANCH_KEY_MISPREDICTED,
  PS_BRANCH_KEY_RATE,
  PS_BRANCH_KEY_CYCLES,
  PS_BRANCH_KEY_MEAN_CYCLES,
  PS_BRANCH_KEY_TYPE,
  PS_BRANCH_KEY_SIZE,
} PsBranchKey;

/* In a block, `from` is the first instruction and `to` the branch that ends it, which the flags and
 * the type are about. */
typedef struct
{
  guint32 from, to; /* sites: the first that were seen, of all that the row stands for */
  guint64 count;
  guint64 n_judged, mispredicted; /* entries with a prediction bit; zero when there are none */
  guint64 n_timed, cycles;        /* entries with a cycle count, and their sum */
  guint8 type, new_type;
  gboolean mixed_types;
} PsBranchRow;

/* The taken branches in the samples that a query keeps. Entries that are all zero do not count, nor
 * do those of an LBR call stack, which are calls still open and not a history. */
typedef struct
{
  PsSelection *selection;
  PsBranchGrouping grouping;
  GArray *rows;      /* PsBranchRow, by falling ps_branch_sums_get_rank() */
  PsBranchRow total; /* with the blocks that hold nothing but their branch, which have no row */
  gboolean has_types;
} PsBranchSums;

PsBranchSums *ps_branch_sums_new (PsSelection *selection,
                                  PsBranchGrouping grouping,
                                  GCancellable *cancellable,
                                  GError **error);
PsBranchSums *ps_branch_sums_ref (PsBranchSums *self);
void ps_branch_sums_unref (PsBranchSums *self);

/* Rows that lack the value come last either way, and equal ones keep their order. */
void ps_branch_sums_sort (PsBranchSums *self, PsBranchKey key, gboolean descending);

/* For sorting in the direction of @sign, with NAN last. */
int ps_branches_compare (double a, double b, int sign);

/* What the rows are ranked by, and have their share of: blocks by cycles where there are any. */
PsBranchKey ps_branch_sums_get_rank (const PsBranchSums *self);

/* Why @profile has no taken branches, or not @every_branch, as translated sentences; or NULL. */
const char *ps_branches_explain_lack (const PsProfile *profile, gboolean every_branch);

/* Why there are no rows, as translated sentences. */
const char *ps_branch_sums_explain_empty (const PsBranchSums *self);

/* The innermost frame at @site, or the physical one when the query has no inlines. */
const PsFrame *ps_branch_sums_get_frame (const PsBranchSums *self, guint32 site);

/* NAN when the hardware did not say. */
double ps_branch_row_get_rate (const PsBranchRow *self);
double ps_branch_row_get_mean_cycles (const PsBranchRow *self);

/* From the start of a block to the start of its last instruction. */
guint64 ps_branch_row_get_span (const PsBranchRow *self, const PsProfile *profile);

/* NULL when unknown or mixed. */
const char *ps_branch_row_get_type_name (const PsBranchRow *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsBranchSums, ps_branch_sums_unref)

G_END_DECLS
