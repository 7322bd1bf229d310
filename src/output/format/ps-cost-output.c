#include "config.h"

#include "ps-cost-output.h"

#include <glib/gi18n.h>

#include "ps-format.h"

const char *
ps_unit_to_string (PsUnit unit)
{
  static const char *const words[] = {
    [PS_UNIT_SAMPLES] = "samples",
    [PS_UNIT_NANOSECONDS] = "nanoseconds",
    [PS_UNIT_CYCLES] = "cycles",
    [PS_UNIT_EVENTS] = "events",
    [PS_UNIT_INSTRUCTIONS] = "instructions",
    [PS_UNIT_BYTES] = "bytes",
    [PS_UNIT_OBJECTS] = "objects",
    [PS_UNIT_COUNTS] = "counts",
    [PS_UNIT_MILLIONTHS] = "millionths",
  };

  return words[unit];
}

const char *
ps_cost_output_event_name (const PsSelection *selection)
{
  return selection->event != PS_NONE ? selection->event_name : selection->event_key;
}

char *
ps_cost_describe (const PsSelection *selection, PsCost cost)
{
  g_autofree char *samples = ps_format_value (cost.samples, PS_UNIT_SAMPLES);
  g_autofree char *value = ps_format_cost (selection, cost);

  return selection->unit == PS_UNIT_SAMPLES || !ps_cost_has_samples (selection)
             ? g_strdup (value)
             : g_strdup_printf ("%s (%s)", value, samples);
}

void
ps_cost_output_heading (FILE *out, const PsSelection *selection)
{
  g_autofree char *total = ps_cost_describe (selection, selection->total);

  /* Translators: an event and its cost. */
  fprintf (out, selection->spec->by_weight ? _ ("%s by latency weight: %s\n") : "%s: %s\n",
           ps_cost_output_event_name (selection), total);
  if (selection->note != NULL)
    fprintf (out, "%s\n", selection->note);

  if (selection->matched.samples != selection->total.samples)
    {
      guint64 whole = MAX (ps_selection_value (selection, selection->total), 1);
      g_autofree char *matched = ps_cost_describe (selection, selection->matched);
      g_autofree char *share = ps_format_share (
          (double) ps_selection_value (selection, selection->matched) / (double) whole);

      fprintf (out,
               selection->spec->relative
                   ? _ ("The filters keep %s, or %s. Shares are of what they keep.\n")
                   : _ ("The filters keep %s, or %s. Shares are of all cost.\n"),
               matched, share);
    }

  putc ('\n', out);
}

void
ps_cost_output_json_samples (PsJson *json, const char *key, const PsSelection *selection, guint64 n)
{
  if (ps_cost_has_samples (selection))
    ps_json_uint (json, key, n);
  else
    ps_json_string (json, key, NULL);
}

void
ps_cost_output_json_heading (PsJson *json, const PsSelection *selection)
{
  ps_json_string (json, "event", ps_cost_output_event_name (selection));
  ps_json_string (json, "unit", ps_unit_to_string (selection->unit));
  ps_cost_output_json_samples (json, "matched_samples", selection, selection->matched.samples);
  ps_json_uint (json, "matched_period", selection->matched.period);
}

void
ps_cost_output_json (PsJson *json, const PsSelection *selection, PsCost self, PsCost total)
{
  ps_cost_output_json_samples (json, "self_samples", selection, self.samples);
  ps_json_uint (json, "self_period", self.period);
  ps_cost_output_json_samples (json, "total_samples", selection, total.samples);
  ps_json_uint (json, "total_period", total.period);
}

void
ps_cost_output_json_names (PsJson *json, const PsFunction *function)
{
  g_auto (GStrv) aliases =
      function->aliases != NULL ? g_strsplit (function->aliases, "\n", -1) : NULL;

  if (function->ambiguous)
    ps_json_bool (json, "ambiguous", TRUE);
  if (aliases == NULL)
    return;

  ps_json_begin_array (json, "aliases");
  for (char **alias = aliases; *alias != NULL; alias++)
    ps_json_string (json, NULL, *alias);
  ps_json_end_array (json);
}
