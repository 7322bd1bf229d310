#pragma once

#include "ps-health-list.h"
#include "ps-summary-row.h"

G_BEGIN_DECLS

#define PS_TYPE_PROFILE_SUMMARY (ps_profile_summary_get_type ())

/* What was recorded, whatever the query. Its properties never change:
 *
 *   command                              text, or NULL when the file does not say
 *   duration, threads, lost              text
 *   events, facts                        GListModels of PsSummaryRow
 *   health                               a PsHealthList
 */
G_DECLARE_FINAL_TYPE (PsProfileSummary, ps_profile_summary, PS, PROFILE_SUMMARY, GObject)

/* @health is what ps_health_check() gave for @profile. */
PsProfileSummary *ps_profile_summary_new (PsProfile *profile, GArray *health);

G_END_DECLS
