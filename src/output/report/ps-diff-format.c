#include "config.h"

#include "ps-diff-format.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-cost-output.h"
#include "ps-format.h"

#define LARGEST_VALUE 1.8e19
#define DETAILS_NAME_CHARS 300
#define LEAST_FACTOR 10 /* from here on, “×12” reads better than “+1100 %” */

typedef enum
{
  STYLE_SHARES,
  STYLE_COSTS,
  STYLE_BRIEF_COSTS, /* for columns, which have no room for “instructions” */
} Style;

const char *
ps_verdict_get_label (PsVerdict verdict)
{
  return verdict == PS_VERDICT_MORE          ? C_ ("change in cost", "▲ More")
         : verdict == PS_VERDICT_LESS        ? C_ ("change in cost", "▼ Less")
         : verdict == PS_VERDICT_UNCONFIRMED ? C_ ("change in cost", "Unconfirmed")
                                             : C_ ("change in cost", "Noise");
}

const char *
ps_delta_get_mark (const PsDelta *delta)
{
  static const char *const marks[2][2] = { { "▽ ", "△ " }, { "▼ ", "▲ " } };

  if (delta->verdict == PS_VERDICT_NOISE)
    return NULL;
  return marks[ps_delta_is_confirmed (delta)][ps_delta_change (delta) > 0];
}

static char *
format_value (const PsDiff *diff, Style style, double value)
{
  guint64 whole = (guint64) MIN (value + 0.5, LARGEST_VALUE);

  if (style == STYLE_BRIEF_COSTS && diff->unit != PS_UNIT_NANOSECONDS &&
      diff->unit != PS_UNIT_BYTES && diff->unit != PS_UNIT_MILLIONTHS)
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
      return g_strconcat (delta->verdict == PS_VERDICT_UNCONFIRMED ? ps_delta_get_mark (delta) : "",
                          ps_verdict_get_label (delta->verdict), NULL);
    }
}

char *
ps_diff_format_field (const PsDiff *diff, const PsDelta *delta, PsDiffField field)
{
  if (!ps_delta_has_samples (delta))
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

  if (delta->runs_needed > 0)
    /* Translators: two costs, a percentage, a difference and a number that is at least 5. */
    return g_strdup_printf (_ ("%s → %s, %s (%s, unconfirmed until about %u runs a side)"), before,
                            after, relative, change, delta->runs_needed);
  if (delta->verdict == PS_VERDICT_UNCONFIRMED)
    /* Translators: two costs, a percentage and a difference. */
    return g_strdup_printf (_ ("%s → %s, %s (%s, unconfirmed)"), before, after, relative, change);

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
ps_diff_format_details (const PsDiff *diff, const PsDiffFunction *function)
{
  gboolean is_root = *function->signature == '\0';
  g_autofree char *title = ps_format_short_name (
      is_root ? C_ ("flame graph", "All") : function->signature, DETAILS_NAME_CHARS);
  g_autofree char *total = ps_diff_format_delta (diff, &function->total);
  g_autofree char *own = ps_diff_format_delta (diff, &function->self);
  g_autofree char *before = ps_format_count (function->total.samples[PS_BEFORE]);
  g_autofree char *after = ps_format_count (function->total.samples[PS_AFTER]);
  GString *text = g_string_new (title);

  g_string_append_c (text, '\n');
  g_string_append_printf (text, _ ("Total: %s"), total);
  if (ps_delta_has_samples (&function->self))
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Self: %s"), own);
    }

  if (ps_cost_has_samples (ps_diff_get_selection (diff, PS_BEFORE, 0)) &&
      ps_cost_has_samples (ps_diff_get_selection (diff, PS_AFTER, 0)))
    g_string_append_printf (g_string_append_c (text, '\n'),
                            diff->of_spans ? _ ("Samples: %s in typical spans, %s in slow ones")
                                           : _ ("Samples: %s before, %s after"),
                            before, after);
  if (!is_root)
    g_string_append_printf (text, "\n%s", function->dso);
  return g_string_free (text, FALSE);
}

static char *
format_times (const PsDiff *diff, const double *times)
{
  g_autofree char *before = format_value (diff, STYLE_COSTS, times[PS_BEFORE]);
  g_autofree char *after = format_value (diff, STYLE_COSTS, times[PS_AFTER]);

  return g_strdup_printf (C_ ("comparison", "%s → %s"), before, after);
}

char *
ps_diff_format_overall (const PsDiff *diff)
{
  g_autofree char *overall = format_delta (diff, STYLE_COSTS, &diff->overall);
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, _ ("Overall: %s"), overall);
  if (diff->wall_clock)
    {
      g_autofree char *elapsed = format_times (diff, diff->elapsed);
      g_autofree char *preempted = format_times (diff, diff->preempted);

      g_string_append_c (text, '\n');
      /* Translators: each %s is two times, as in “7.58 s → 4.25 s”. */
      g_string_append_printf (text,
                              _ ("Elapsed: %s. Waiting for a CPU, and left out of the costs: %s"),
                              elapsed, preempted);
    }

  return g_string_free (text, FALSE);
}

char *
ps_diff_format_findings (const PsDiff *diff, gboolean total)
{
  PsDiffChanges changes = ps_diff_count_changes (diff, total);
  GString *text;

  if (changes.confirmed + changes.unconfirmed == 0)
    {
      changes = ps_diff_count_changes (diff, !total);
      if (changes.confirmed + changes.unconfirmed == 0)
        return g_strdup (_ ("No function changed beyond the noise"));
      return g_strdup (total ? _ ("Only self costs stand out from the noise")
                             : _ ("Only total costs stand out from the noise"));
    }

  text = g_string_new (NULL);
  if (changes.confirmed > 0)
    g_string_append_printf (
        text, ngettext ("%u function changed", "%u functions changed", changes.confirmed),
        changes.confirmed);
  if (changes.confirmed > 0 && changes.unconfirmed > 0)
    g_string_append (text, " · ");
  if (changes.unconfirmed > 0)
    g_string_append_printf (
        text, ngettext ("%u unconfirmed change", "%u unconfirmed changes", changes.unconfirmed),
        changes.unconfirmed);
  return g_string_free (text, FALSE);
}

char *
ps_diff_format_method (const PsDiff *diff, gboolean total)
{
  gboolean measured = MIN (diff->n_runs[PS_BEFORE], diff->n_runs[PS_AFTER]) >= PS_LEAST_RUNS;
  guint runs = ps_diff_count_changes (diff, total).runs_needed;
  GString *text = g_string_new (
      diff->model.unsound ? _ ("These recordings cannot confirm a change, or rule one out.")
      : measured          ? _ ("Noise includes the variation measured between runs.")
                          : _ ("Too few recordings to measure how much runs vary."));

  if (runs > 0)
    {
      g_string_append_c (text, ' ');
      /* Translators: the number is at least 5. */
      g_string_append_printf (
          text,
          _ ("About %u runs a side, made in turns, would settle the largest unconfirmed change."),
          runs);
    }

  return g_string_free (text, FALSE);
}
