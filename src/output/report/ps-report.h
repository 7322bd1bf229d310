#pragma once

#include <stdio.h>

#include "ps-report-chains.h"
#include "ps-report-ratios.h"

G_BEGIN_DECLS

typedef struct
{
  PsBreakdownKeys keys;
  guint limit;
  gboolean by_total;
  guint width;                  /* to shorten names for; zero to keep them whole */
  const PsReportRatios *ratios; /* for the same selection and keys; may be NULL */
  double least_share;           /* of the cost that the rows are ordered by */

  /* Text */
  gboolean bare; /* only the rows */
  gboolean periods;
  PsChainOptions chains;
} PsReportOptions;

#define PS_REPORT_KEYS "symbol|comm|dso|pid|tid|cpu|srcline|mem|cgroup|srcfile|file|labels"

/* From names separated by commas. Fails with G_OPTION_ERROR. */
gboolean ps_report_options_set_keys (PsReportOptions *self, const char *names, GError **error);

void ps_report_write_text (FILE *out, PsSelection *selection, const PsReportOptions *options);
void ps_report_write_json (FILE *out, PsSelection *selection, const PsReportOptions *options);

/* The rows with the columns of CSV. It borrows both arguments. */
PsTable *ps_report_table_new (PsSelection *selection, const PsReportOptions *options);

/* The columns that end a row of costs for programs, with ids from @first_id on; and their values.
 */
void ps_table_add_cost_columns (PsTable *table, guint first_id);
void ps_value_set_cost_column (
    PsValue *value, guint index, const PsSelection *selection, PsCost self, PsCost total);

G_END_DECLS
