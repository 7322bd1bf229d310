#include "ps-diff-output.h"

#include "ps-cost-output.h"
#include "ps-tree-output.h"

static void
write_delta (
    PsJson *json, const PsDiff *diff, const char *key, const PsDelta *delta, gboolean shares)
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
  ps_cost_output_json_samples (json, "before_samples", ps_diff_get_selection (diff, PS_BEFORE, 0),
                               delta->samples[PS_BEFORE]);
  ps_cost_output_json_samples (json, "after_samples", ps_diff_get_selection (diff, PS_AFTER, 0),
                               delta->samples[PS_AFTER]);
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
      ps_cost_output_json_samples (json, "total_samples", selection, selection->total.samples);
      ps_json_uint (json, "total_period", selection->total.period);
      ps_cost_output_json_samples (json, "matched_samples", selection, selection->matched.samples);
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
  write_delta (json, diff, "overall", &diff->overall, FALSE);
  if (diff->wall_clock && !diff->of_spans)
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

typedef struct
{
  const PsDiff *diff;
  const PsDiffOutputOptions *options;
} Filter;

static gboolean
is_heavy (const PsTreeNode *node, gconstpointer data)
{
  const Filter *self = data;

  return ps_diff_get_weight (self->diff,
                             ps_diff_function_delta (ps_diff_node (node), self->options->total)) >=
         self->options->least_weight;
}

static void
begin_entry (PsJson *json, const PsDiff *diff, const PsTreeNode *node)
{
  const PsDiffFunction *function = ps_diff_node (node);

  ps_json_begin_object (json, NULL);
  ps_json_string (json, "symbol", function->name);
  ps_json_string (json, "signature", function->signature);
  ps_json_string (json, "dso", function->dso);
  ps_json_bool (json, "inlined", node->inlined);
  write_delta (json, diff, "self", &function->self, diff->options.shares);
  write_delta (json, diff, "total", &function->total, diff->options.shares);
}

void
ps_diff_output_json_members (PsJson *json, PsTree *tree, const PsDiffOutputOptions *options)
{
  const PsDiff *diff = ps_tree_get_diff (tree);
  Filter filter = { diff, options };
  guint32 cut = options->max_depth == 0 ? ps_tree_find_cut (tree, is_heavy, &filter) : 0;
  PsTreeWalk walk = { tree, ps_tree_get_root (tree), is_heavy, &filter,
                      MAX (options->max_depth, cut) };

  write_heading (json, diff);
  ps_tree_output_cut_json (json, cut);
  if (options->gate != NULL)
    write_gate (json, options->gate);

  ps_json_begin_array (json, options->is_tree ? "children" : "rows");
  while (options->is_tree && ps_tree_walk_next_json (&walk, json))
    {
      begin_entry (json, diff, walk.node);
      ps_json_bool (json, "inferred", walk.node->inferred);
      ps_json_begin_array (json, "children");
    }
  for (guint n = 0; !options->is_tree && n < options->limit && ps_tree_walk_next (&walk); n++)
    {
      begin_entry (json, diff, walk.node);
      ps_json_end_object (json);
    }

  ps_json_end_array (json);
}

void
ps_diff_output_json (FILE *out, PsTree *tree, const PsDiffOutputOptions *options)
{
  PsJson json = { out };

  ps_json_begin_object (&json, NULL);
  ps_diff_output_json_members (&json, tree, options);
  ps_json_end_object (&json);
}
