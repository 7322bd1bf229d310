#pragma once

#include "ps-diff.h"

G_BEGIN_DECLS

/* Whether a comparison shows that no cost grew by more than a limit. */

typedef enum
{
  PS_GATE_PASSED,
  PS_GATE_UNDECIDED,
  PS_GATE_REGRESSED,
} PsGateResult;

typedef struct
{
  const PsDiffFunction *function; /* NULL for the overall cost */
  const PsDelta *delta;
} PsGateCost;

typedef struct
{
  PsGateResult result;
  GArray *costs; /* the PsGateCosts with that result, in the order of a list, unless it passed */
  guint runs_needed; /* a side, to settle the first undecided cost; zero when no number would */
} PsGate;

/* @limit is a part of each cost before. Functions are checked if they have @least_weight of the
 * kept cost. The result points into @diff. */
PsGate ps_gate_check (const PsDiff *diff, double limit, double least_weight);
void ps_gate_clear (PsGate *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsGate, ps_gate_clear)

G_END_DECLS
