#include "ps-gate.h"

#include <math.h>

typedef struct
{
  const PsDiff *diff;
  double limit;
  PsGate gate;
} Check;

/* Passing needs every cost under its limit at once, so no correction for their number is due. A
 * cost that shows no sign of growing may be in doubt by @slack. */
static void
check_cost (Check *self, const PsDiffFunction *function, const PsDelta *delta, double slack)
{
  double allowed = self->limit * delta->cost[PS_BEFORE], change = ps_delta_change (delta);
  PsGateResult result = PS_GATE_UNDECIDED;
  GArray *costs = self->gate.costs;

  if (delta->verdict == PS_VERDICT_MORE && delta->low > allowed)
    result = PS_GATE_REGRESSED;
  else if (delta->verdict == PS_VERDICT_NOISE || change <= allowed)
    allowed = MAX (allowed, slack);

  if (delta->high <= allowed || result < self->gate.result)
    return;

  if (result > self->gate.result)
    g_array_set_size (costs, 0);
  self->gate.result = result;
  if (costs->len == 0 || g_array_index (costs, PsGateCost, costs->len - 1).function != function)
    g_array_append_vals (costs, &(PsGateCost){ function, delta }, 1);

  /* A change within the noise is more likely none than just what was seen. */
  if (costs->len == 1 && result == PS_GATE_UNDECIDED && self->gate.runs_needed == 0)
    self->gate.runs_needed = MAX (
        delta->runs_needed,
        ps_delta_count_runs (&self->diff->model, delta,
                             delta->verdict == PS_VERDICT_NOISE ? allowed : fabs (change - allowed),
                             PS_INTERVAL_LEVEL));
}

PsGate
ps_gate_check (const PsDiff *diff, double limit, double least_weight)
{
  g_autoptr (GPtrArray) functions = ps_diff_list_functions (diff, FALSE);
  Check self = { diff, limit, { .costs = g_array_new (FALSE, FALSE, sizeof (PsGateCost)) } };
  /* The weight of a cost of 1 says what a whole run is. */
  double unit_weight = ps_diff_get_weight (diff, &(PsDelta){ .cost = { 1, 1 } });

  if (!diff->options.shares)
    check_cost (&self, NULL, &diff->overall, 0);

  for (guint i = 0; i < functions->len; i++)
    for (int total = FALSE; total <= TRUE; total++)
      {
        const PsDelta *delta = ps_diff_function_delta (functions->pdata[i], total);

        if (ps_delta_has_samples (delta) && ps_diff_get_weight (diff, delta) >= least_weight)
          check_cost (&self, functions->pdata[i], delta, least_weight / unit_weight);
      }

  /* Shares can leave no cost to check. */
  if (self.gate.result == PS_GATE_PASSED && !isfinite (diff->overall.high))
    self.gate.result = PS_GATE_UNDECIDED;
  if (diff->model.unsound || self.gate.result != PS_GATE_UNDECIDED)
    self.gate.runs_needed = 0;
  return self.gate;
}

void
ps_gate_clear (PsGate *self)
{
  g_clear_pointer (&self->costs, g_array_unref);
}
