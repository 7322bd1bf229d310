#pragma once

#include "ps-record-host.h"
#include "ps-record-line.h"

G_BEGIN_DECLS

/* Whether some event of @line is a tracepoint, and whether one counts only in the kernel. */
gboolean ps_record_events_have_tracepoint (const PsRecordLine *line);
gboolean ps_record_events_need_kernel (const PsRecordLine *line);

/* Adds cpu-clock, unless an event measures the time on a CPU already. */
void ps_record_events_add_clock (PsRecordLine *line);

/* Adds what @line lacks of all that @host lets the user record about waits. */
void ps_record_events_add_waits (PsRecordLine *line, const PsRecordHost *host);

/* Takes away every frequency and period, be it an option or an event's own. */
void ps_record_events_clear_rates (PsRecordLine *line);

/* Sets --call-graph, and takes away the events' own terms that would overrule it. Those that ask
 * for no stacks stay, unless it is @for_all. */
void ps_record_events_set_stacks (PsRecordLine *line, const char *method, gboolean for_all);

/* Waits can be measured only from every switch, but -F and -c apply to all events, and older
 * versions of perf let no tracepoint have a period of its own. So beside a scheduler tracepoint,
 * or @beside_any, this moves the rate to each of the other events. */
void ps_record_events_keep_every_switch (PsRecordLine *line, gboolean beside_any);

G_END_DECLS
