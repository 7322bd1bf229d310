#pragma once

#include "ps-json.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* What every answer to a query starts with: the event, and the cost in all and kept. */
void ps_cost_output_heading (FILE *out, const PsSelection *selection);
void ps_cost_output_json_heading (PsJson *json, const PsSelection *selection);

/* The members self_samples, self_period, total_samples and total_period. */
void ps_cost_output_json (PsJson *json, PsCost self, PsCost total);

/* The members aliases and ambiguous, where they apply. */
void ps_cost_output_json_names (PsJson *json, const PsFunction *function);

/* The name of the selection's event, or "all" or "wall-clock". */
const char *ps_cost_output_event_name (const PsSelection *selection);

/* A word for machine output. */
const char *ps_unit_to_string (PsUnit unit);

G_END_DECLS
