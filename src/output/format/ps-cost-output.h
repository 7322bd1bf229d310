#pragma once

#include "ps-json.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* Whether PsCost.samples is a number of samples, and so may be shown. */
static inline gboolean
ps_cost_has_samples (const PsSelection *selection)
{
  return selection->unit == PS_UNIT_SAMPLES || !(selection->profile->has & PS_HAS_SUMS);
}

/* "1.2 s (1,200 samples)", or as much of that as there is to say. */
char *ps_cost_describe (const PsSelection *selection, PsCost cost);

/* What every answer to a query starts with: the event, and the cost in all and kept. */
void ps_cost_output_heading (FILE *out, const PsSelection *selection);
void ps_cost_output_json_heading (PsJson *json, const PsSelection *selection);

/* The members self_samples, self_period, total_samples and total_period. */
/* null where ps_cost_has_samples() is not so. */
void ps_cost_output_json_samples (PsJson *json,
                                  const char *key,
                                  const PsSelection *selection,
                                  guint64 n);

void ps_cost_output_json (PsJson *json, const PsSelection *selection, PsCost self, PsCost total);

/* The members aliases and ambiguous, where they apply. */
void ps_cost_output_json_names (PsJson *json, const PsFunction *function);

/* The name of the selection's event, or "all" or "wall-clock". */
const char *ps_cost_output_event_name (const PsSelection *selection);

/* A word for machine output. */
const char *ps_unit_to_string (PsUnit unit);

G_END_DECLS
