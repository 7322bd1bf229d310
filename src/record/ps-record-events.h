#pragma once

#include "ps-record-line.h"

G_BEGIN_DECLS

/* Whether some event of @line is a tracepoint, and whether one counts only in the kernel. */
gboolean ps_record_events_have_tracepoint (const PsRecordLine *line);
gboolean ps_record_events_need_kernel (const PsRecordLine *line);

/* Takes away every frequency and period, be it an option or an event's own. */
void ps_record_events_clear_rates (PsRecordLine *line);

/* Waits can be measured only from every switch, but -F and -c apply to all events, and older
 * versions of perf let no tracepoint have a period of its own. So beside a scheduler tracepoint,
 * this moves the rate to each of the other events. */
void ps_record_events_keep_every_switch (PsRecordLine *line);

G_END_DECLS
