#pragma once

#include "ps-diff.h"

G_BEGIN_DECLS

/* A comparison in words for people: translated, and in the locale's notation. */

typedef enum
{
  PS_DIFF_FIELD_BEFORE,   /* "387 ms", or "29.8 %" when shares are compared */
  PS_DIFF_FIELD_AFTER,    /* the same */
  PS_DIFF_FIELD_CHANGE,   /* "+77.0 ms", or "+3.9 pp" */
  PS_DIFF_FIELD_MARGIN,   /* "±51.2 ms", or "±2.4 pp" */
  PS_DIFF_FIELD_RELATIVE, /* "+19.9 %", "×12", "new" or "gone" */
  PS_DIFF_FIELD_VERDICT,  /* "▲ More", "▼ Less", "△ Unconfirmed" or "Noise" */
  PS_N_DIFF_FIELDS,
} PsDiffField;

const char *ps_verdict_get_label (PsVerdict verdict);

/* "▲ " or "▼ ", hollow when unconfirmed; NULL for noise. */
const char *ps_delta_get_mark (const PsDelta *delta);

/* Empty for a cost that has no samples. */
char *ps_diff_format_field (const PsDiff *diff, const PsDelta *delta, PsDiffField field);

/* "387 ms → 464 ms, +19.9 % (+77.0 ms, beyond the noise of ±51.2 ms)" */
char *ps_diff_format_delta (const PsDiff *diff, const PsDelta *delta);

/* A function's signature, changes and binary, on several lines. */
char *ps_diff_format_details (const PsDiff *diff, const PsDiffFunction *function);

/* The change of the overall cost, with "Overall: " in front. In wall-clock time a second line has
 * the elapsed time. */
char *ps_diff_format_overall (const PsDiff *diff);

/* "2 functions changed, 1 change is unconfirmed" */
char *ps_diff_format_findings (const PsDiff *diff, gboolean total);

/* What the verdicts rest on, and what would settle the unconfirmed ones, in whole sentences. */
char *ps_diff_format_method (const PsDiff *diff, gboolean total);

G_END_DECLS
