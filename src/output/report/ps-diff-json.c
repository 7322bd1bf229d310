#include "ps-diff-output.h"

#include "ps-cost-output.h"

static void
write_delta (PsJson *json, const char *key, const PsDelta *delta, gboolean shares)
{
  static const char *const verdicts[] = {
    [PS_VERDICT_NOISE] = "noise",
    [PS_VERDICT_UNCONFIRMED] = "unconfirmed",
    [PS_VERDICT_MORE] = "more",
    [PS_VERDICT_LESS] = "less",
  };
  double scale = shares ? 100 : 1;

  ps_json_begin_object (json, key);
  ps_json_double (json, "before", scale * delta->cost[PS_BEFORE]);
  ps_json_double (json, "after", scale * delta->cost[PS_AFTER]);
  ps_json_double (json, "change", scale * ps_delta_change (delta));
  ps_json_double (json, "change_percent", 100 * ps_delta_relative (delta));
  ps_json_double (json, "margin", scale * delta->margin);
  ps_json_double (json, "sampling_margin", scale * delta->sampling_margin);
  ps_json_double (json, "change_low", scale * delta->low);
  ps_json_double (json, "change_high", scale * delta->high);
  ps_json_string (json, "verdict", verdicts[delta->verdict]);
  if (delta->runs_needed > 0)
    ps_json_uint (json, "runs_needed", delta->runs_needed);
  ps_json_uint (json, "before_samples", delta->samples[PS_BEFORE]);
  ps_json_uint (json, "after_samples", delta->samples[PS_AFTER]);
  ps_json_end_object (json);
}

static void
write_side (PsJson *json, const char *key, const PsDiff *diff, PsSide side)
{
  ps_json_begin_array (json, key);
  for (guint i = 0; i < diff->n_runs[side]; i++)
    {
      const PsSelection *selection = ps_diff_get_selection (diff, side, i);

      ps_json_begin_object (json, NULL);
      ps_json_string (json, "file", selection->profile->path);
      ps_json_string (json, "event", ps_cost_output_event_name (selection));
      ps_json_uint (json, "total_samples", selection->total.samples);
      ps_json_uint (json, "total_period", selection->total.period);
      ps_json_uint (json, "matched_samples", selection->matched.samples);
      ps_json_uint (json, "matched_period", selection->matched.period);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
write_times (PsJson *json, const char *key, const double *times)
{
  ps_json_begin_object (json, key);
  ps_json_double (json, "before", times[PS_BEFORE]);
  ps_json_double (json, "after", times[PS_AFTER]);
  ps_json_end_object (json);
}

static void
write_gate (PsJson *json, const PsGate *gate)
{
  static const char *const results[] = {
    [PS_GATE_PASSED] = "passed",
    [PS_GATE_UNDECIDED] = "undecided",
    [PS_GATE_REGRESSED] = "regressed",
  };

  ps_json_begin_object (json, "gate");
  ps_json_string (json, "result", results[gate->result]);
  if (gate->runs_needed > 0)
    ps_json_uint (json, "runs_needed", gate->runs_needed);
  ps_json_end_object (json);
}

static void
write_heading (PsJson *json, const PsDiff *diff)
{
  ps_json_string (json, "event",
                  ps_cost_output_event_name (ps_diff_get_selection (diff, PS_AFTER, 0)));
  ps_json_string (json, "unit", ps_unit_to_string (diff->unit));
  ps_json_string (json, "basis", diff->options.shares ? "share" : "cost");
  ps_json_double (json, "noise_percent", 100 * diff->options.noise);
  ps_json_double (json, "scatter_percent", 100 * diff->scatter);
  write_side (json, "before", diff, PS_BEFORE);
  write_side (json, "after", diff, PS_AFTER);
  write_delta (json, "overall", &diff->overall, FALSE);
  if (diff->wall_clock)
    {
      write_times (json, "elapsed_ns", diff->elapsed);
      write_times (json, "preempted_ns", diff->preempted);
    }

  ps_json_begin_array (json, "notes");
  for (guint i = 0; i < diff->notes->len; i++)
    {
      const PsDiffNote *note = &g_array_index (diff->notes, PsDiffNote, i);

      ps_json_begin_object (json, NULL);
      ps_json_string (json, "kind", note->kind);
      ps_json_string (json, "text", note->text);
      ps_json_end_object (json);
    }
  ps_json_end_array (json);
}

static void
begin_entry (PsJson *json, const PsDiff *diff, const PsDiffFunction *function)
{
  ps_json_begin_object (json, NULL);
  ps_json_string (json, "symbol", function->name);
  ps_json_string (json, "signature", function->signature);
  ps_json_string (json, "dso", function->dso);
  ps_json_bool (json, "inlined", function->inlined);
  write_delta (json, "self", &function->self, diff->options.shares);
  write_delta (json, "total", &function->total, diff->options.shares);
}

static void
write_functions (PsJson *json, const PsDiff *diff, const PsDiffOutputOptions *options)
{
  g_autoptr (GPtrArray) functions = ps_diff_list_functions (diff, options->total);

  ps_json_begin_array (json, "rows");
  for (guint i = 0, n = 0; i < functions->len && n < options->limit; i++)
    if (ps_diff_get_weight (diff, ps_diff_function_delta (functions->pdata[i], options->total)) >=
        options->least_weight)
      {
        begin_entry (json, diff, functions->pdata[i]);
        ps_json_end_object (json);
        n++;
      }
  ps_json_end_array (json);
}

static void
close_nodes (PsJson *json, guint32 n)
{
  while (n-- > 0)
    {
      ps_json_end_array (json);
      ps_json_end_object (json);
    }
}

static void
write_tree (PsJson *json, PsDiffTree *tree, const PsDiffOutputOptions *options)
{
  const PsDiff *diff = ps_diff_tree_get_diff (tree);
  gboolean is_shown = TRUE;
  guint32 open = 0;

  ps_json_begin_array (json, "children");
  for (PsDiffNode *node = ps_diff_tree_get_root (tree);
       (node = ps_diff_tree_next (tree, node, is_shown)) != NULL;)
    {
      PsDiffFunction entry = diff->functions[node->function];

      if (!(is_shown = ps_diff_get_weight (diff, &node->total) >= options->least_weight))
        continue;

      entry.inlined = node->inlined;
      entry.self = node->self;
      entry.total = node->total;
      close_nodes (json, open + 1 - node->depth);
      begin_entry (json, diff, &entry);
      ps_json_begin_array (json, "children");
      open = node->depth;
    }

  close_nodes (json, open);
  ps_json_end_array (json);
}

void
ps_diff_output_json (FILE *out,
                     const PsDiff *diff,
                     PsDiffTree *tree,
                     const PsDiffOutputOptions *options)
{
  PsJson json = { out };

  ps_json_begin_object (&json, NULL);
  write_heading (&json, diff);
  if (options->gate != NULL)
    write_gate (&json, options->gate);
  if (tree != NULL)
    write_tree (&json, tree, options);
  else
    write_functions (&json, diff, options);
  ps_json_end_object (&json);
}
