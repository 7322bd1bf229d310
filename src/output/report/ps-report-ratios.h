#pragma once

#include "ps-breakdown.h"
#include "ps-json.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* The columns of a report that come from other events: metrics, and the shares of a group. */
typedef struct _PsReportRatios PsReportRatios;

/* @names are those of metrics, or "all" or "none"; NULL chooses the first few. Fails with
 * G_OPTION_ERROR for a metric that the recording lacks the events for. */
PsReportRatios *ps_report_ratios_new (const PsSelection *selection,
                                      PsBreakdownKeys keys,
                                      const char *const *names,
                                      GError **error);
void ps_report_ratios_free (PsReportRatios *self);

/* Adds the events that were counted in a group with that of @selection, or else all others. */
gboolean
ps_report_ratios_add_group (PsReportRatios *self, const PsSelection *selection, GError **error);

/* Appends to @rows, with no cost, those that only another event of the group has. */
void ps_report_ratios_complete_rows (const PsReportRatios *self, GArray *rows);

/* The columns get ids from @first_id on, and @column counts from there. With @total a value
 * includes what the row's code calls. */
void ps_report_ratios_add_columns (const PsReportRatios *self, PsTable *table, guint first_id);
void ps_report_ratios_get_value (const PsReportRatios *self,
                                 const PsBreakdownRow *row,
                                 guint column,
                                 gboolean total,
                                 PsValue *value);
void ps_report_ratios_write_legend (const PsReportRatios *self, FILE *out);

/* The members "metrics" and "group": of the report when @row is NULL, else of that row. */
void
ps_report_ratios_write_json (const PsReportRatios *self, PsJson *json, const PsBreakdownRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsReportRatios, ps_report_ratios_free)

G_END_DECLS
