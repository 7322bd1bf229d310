#pragma once

#include "ps-breakdown.h"
#include "ps-json.h"
#include "ps-text-table.h"

G_BEGIN_DECLS

/* The metric columns of a report. */
typedef struct _PsReportRatios PsReportRatios;

/* @names are those of metrics, or "all" or "none"; NULL chooses the first few. Fails with
 * G_OPTION_ERROR for a metric that the recording lacks the events for. */
PsReportRatios *ps_report_ratios_new (const PsSelection *selection,
                                      PsBreakdownKeys keys,
                                      const char *const *names,
                                      GError **error);
void ps_report_ratios_free (PsReportRatios *self);

/* With @total a cell includes what the row's code calls. */
void ps_report_ratios_add_columns (const PsReportRatios *self, PsTextTable *table);
void ps_report_ratios_add_cells (const PsReportRatios *self,
                                 PsTextTable *table,
                                 const PsBreakdownRow *row,
                                 gboolean total);
void ps_report_ratios_write_legend (const PsReportRatios *self, FILE *out);

/* The member "metrics": of the report when @row is NULL, else of that row. */
void
ps_report_ratios_write_json (const PsReportRatios *self, PsJson *json, const PsBreakdownRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsReportRatios, ps_report_ratios_free)

G_END_DECLS
