#include "config.h"

#include "ps-diff-format.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-format.h"

#define LARGEST_VALUE 1.8e19
#define LEAST_FACTOR 10 /* from here on, “×12” reads better than “+1100 %” */
#define FEW_RUNS 8
#define USUAL_DEVIATIONS 3 /* in a margin */

typedef enum
{
  STYLE_SHARES,
  STYLE_COSTS,
  STYLE_BRIEF_COSTS, /* for columns, which have no room for “instructions” */
} Style;

const char *
ps_diff_field_get_title (PsDiffField field)
{
  static const char *const titles[PS_N_DIFF_FIELDS] = {
    N_ ("Before"), N_ ("After"), N_ ("Change"), N_ ("Noise"), N_ ("Relative"), N_ ("Result"),
  };

  return _ (titles[field]);
}

const char *
ps_verdict_get_label (PsVerdict verdict)
{
  return verdict == PS_VERDICT_MORE   ? C_ ("change in cost", "▲ More")
         : verdict == PS_VERDICT_LESS ? C_ ("change in cost", "▼ Less")
                                      : C_ ("change in cost", "Noise");
}

static char *
format_value (const PsDiff *diff, Style style, double value)
{
  guint64 whole = (guint64) MIN (value + 0.5, LARGEST_VALUE);

  if (style == STYLE_BRIEF_COSTS && diff->unit != PS_UNIT_NANOSECONDS)
    return ps_format_amount (whole);
  return ps_format_value (whole, diff->unit);
}

static char *
format_difference (const PsDiff *diff, Style style, const char *sign, double size)
{
  g_autofree char *text = NULL;

  if (style == STYLE_SHARES)
    {
      g_autofree char *number = g_strdup_printf ("%.*f", size < 0.01 ? 2 : 1, size * 100);

      /* Translators: percentage points, as in “3.9 pp”. */
      text = g_strdup_printf (_ ("%s pp"), number);
    }
  else
    text = format_value (diff, style, size);
  return g_strconcat (sign, text, NULL);
}

static const char *
sign_of (double change)
{
  return change > 0 ? "+" : change < 0 ? "−" : "";
}

static char *
format_relative (const PsDelta *delta)
{
  double relative = ps_delta_relative (delta);
  g_autofree char *number = NULL;

  if (delta->cost[PS_BEFORE] == 0 && delta->cost[PS_AFTER] > 0)
    return g_strdup (C_ ("a cost that was not there before", "new"));
  if (delta->cost[PS_AFTER] == 0 && delta->cost[PS_BEFORE] > 0)
    return g_strdup (C_ ("a cost that is no longer there", "gone"));

  if (relative >= LEAST_FACTOR - 1)
    return g_strdup_printf ("×%.0f", relative + 1);

  number =
      g_strdup_printf ("%s%.*f", sign_of (relative), relative < 1 ? 1 : 0, fabs (relative) * 100);
  return g_strdup_printf (_ ("%s %%"), number);
}

static char *
format_field (const PsDiff *diff, Style style, const PsDelta *delta, PsDiffField field)
{
  double change = ps_delta_change (delta);
  double cost = delta->cost[field == PS_DIFF_FIELD_BEFORE ? PS_BEFORE : PS_AFTER];

  switch (field)
    {
    case PS_DIFF_FIELD_BEFORE:
    case PS_DIFF_FIELD_AFTER:
      return style == STYLE_SHARES ? ps_format_share (cost) : format_value (diff, style, cost);
    case PS_DIFF_FIELD_CHANGE:
      return format_difference (diff, style, sign_of (change), fabs (change));
    case PS_DIFF_FIELD_MARGIN:
      return format_difference (diff, style, "±", delta->margin);
    case PS_DIFF_FIELD_RELATIVE:
      return format_relative (delta);
    default:
      return g_strdup (ps_verdict_get_label (delta->verdict));
    }
}

char *
ps_diff_format_field (const PsDiff *diff, const PsDelta *delta, PsDiffField field)
{
  if (delta->samples[PS_BEFORE] + delta->samples[PS_AFTER] == 0)
    return g_strdup ("");
  return format_field (diff, diff->options.shares ? STYLE_SHARES : STYLE_BRIEF_COSTS, delta, field);
}

static char *
format_delta (const PsDiff *diff, Style style, const PsDelta *delta)
{
  g_autofree char *before = format_field (diff, style, delta, PS_DIFF_FIELD_BEFORE);
  g_autofree char *after = format_field (diff, style, delta, PS_DIFF_FIELD_AFTER);
  g_autofree char *relative = format_field (diff, style, delta, PS_DIFF_FIELD_RELATIVE);
  g_autofree char *change = format_field (diff, style, delta, PS_DIFF_FIELD_CHANGE);
  g_autofree char *margin = format_field (diff, style, delta, PS_DIFF_FIELD_MARGIN);

  return g_strdup_printf (delta->verdict == PS_VERDICT_NOISE
                              /* Translators: two costs, a percentage and two differences. */
                              ? _ ("%s → %s, %s (%s, within the noise of %s)")
                              /* Translators: two costs, a percentage and two differences. */
                              : _ ("%s → %s, %s (%s, beyond the noise of %s)"),
                          before, after, relative, change, margin);
}

char *
ps_diff_format_delta (const PsDiff *diff, const PsDelta *delta)
{
  return format_delta (diff, diff->options.shares ? STYLE_SHARES : STYLE_COSTS, delta);
}

char *
ps_diff_format_overall (const PsDiff *diff)
{
  g_autofree char *text = format_delta (diff, STYLE_COSTS, &diff->overall);

  return g_strdup_printf (_ ("Overall: %s"), text);
}

char *
ps_diff_format_findings (const PsDiff *diff, gboolean total)
{
  guint n = ps_diff_count_changes (diff, total);
  g_autofree char *count = ps_format_count (n);

  if (n > 0)
    return g_strdup_printf (ngettext ("%s function changed beyond the noise",
                                      "%s functions changed beyond the noise", n),
                            count);
  if (ps_diff_count_changes (diff, !total) == 0)
    return g_strdup (_ ("No function changed beyond the noise"));
  return g_strdup (total ? _ ("Only self costs changed beyond the noise")
                         : _ ("Only total costs changed beyond the noise"));
}

char *
ps_diff_format_method (const PsDiff *diff)
{
  g_autofree char *noise = ps_format_share (diff->options.noise);
  g_autofree char *scatter = ps_format_share (diff->scatter);
  gboolean single = diff->n_runs[PS_BEFORE] == 1 && diff->n_runs[PS_AFTER] == 1;

  if (USUAL_DEVIATIONS * diff->scatter > diff->options.noise)
    return g_strdup_printf (_ ("Functions differ by about %s throughout, which counts as noise. "
                               "Five recordings a side would tell more."),
                            scatter);

  if (single && diff->options.noise == 0)
    return g_strdup (
        _ ("Noise is sampling error alone, so differences between runs show as changes."));
  if (single)
    return g_strdup_printf (
        _ ("Runs are assumed to differ by up to %s. Five recordings a side would measure that."),
        noise);
  if (diff->n_runs[PS_BEFORE] + diff->n_runs[PS_AFTER] < FEW_RUNS)
    return g_strdup (_ ("Variation between runs is measured only roughly. Five recordings a side "
                        "would narrow the noise."));
  return g_strdup (_ ("Noise includes the variation measured between runs."));
}
