#pragma once

#include <stdio.h>

#include "ps-selection.h"

G_BEGIN_DECLS

/* Streams comma-separated values, quoted as in RFC 4180, with a line feed after each row. Numbers
 * ignore the locale. Start with `PsCsv csv = { .out = stream }`. */
typedef struct
{
  FILE *out;
  gboolean needs_comma;
} PsCsv;

/* @text is valid UTF-8, or NULL for an empty cell. Where a spreadsheet would take it for a formula,
 * it gets an apostrophe in front. */
void ps_csv_text (PsCsv *self, const char *text);

/* For text that the program made itself: a number, or several titles with commas between them. */
void ps_csv_literal (PsCsv *self, const char *text);

void ps_csv_uint (PsCsv *self, guint64 value);
void ps_csv_int (PsCsv *self, gint64 value);
/* What is not finite is an empty cell. */
void ps_csv_double (PsCsv *self, double value);
void ps_csv_bool (PsCsv *self, gboolean value);
void ps_csv_address (PsCsv *self, guint64 value);

#define PS_CSV_COST_TITLES                                                                         \
  "self_samples,self_period,total_samples,total_period,self_percent,total_percent"

void ps_csv_costs (PsCsv *self, const PsSelection *selection, PsCost own, PsCost total);

void ps_csv_end_row (PsCsv *self);

G_END_DECLS
