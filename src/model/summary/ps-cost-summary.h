#pragma once

#include "ps-selection.h"
#include "ps-summary-row.h"

G_BEGIN_DECLS

#define PS_SUMMARY_FUNCTIONS 10

#define PS_TYPE_COST_SUMMARY (ps_cost_summary_get_type ())

/* Where a selection's cost is, at a glance. Its properties never change:
 *
 *   total, title                           the whole cost, and what it is of
 *   samples                                their number, or NULL where that would add nothing
 *   functions, binaries, threads, cgroups  GListModels of PsSummaryRow, by self cost. There are no
 *                                          cgroups unless the recording has several
 */
G_DECLARE_FINAL_TYPE (PsCostSummary, ps_cost_summary, PS, COST_SUMMARY, GObject)

/* This goes through the samples, so keep it off the main loop. */
PsCostSummary *ps_cost_summary_new (const PsSelection *selection);

G_END_DECLS
