#pragma once

#include <stdio.h>

#include "ps-report-ratios.h"

G_BEGIN_DECLS

typedef struct
{
  PsBreakdownKeys keys;
  guint limit;
  gboolean by_total;
  guint width;                  /* to shorten names for; zero to keep them whole */
  const PsReportRatios *ratios; /* for the same selection and keys; may be NULL */
} PsReportOptions;

/* From names separated by commas. Fails with G_OPTION_ERROR. */
gboolean ps_report_options_set_keys (PsReportOptions *self, const char *names, GError **error);

void ps_report_write_text (FILE *out, PsSelection *selection, const PsReportOptions *options);
void ps_report_write_json (FILE *out, PsSelection *selection, const PsReportOptions *options);
void ps_report_write_csv (FILE *out, PsSelection *selection, const PsReportOptions *options);

G_END_DECLS
