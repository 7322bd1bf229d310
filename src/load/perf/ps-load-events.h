#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Gives @profile an event for each attribute of @file. This is the one place that knows what a
 * perf_event_attr means. */
void ps_load_describe_events (PsProfile *profile, const PsFile *file);

G_END_DECLS
