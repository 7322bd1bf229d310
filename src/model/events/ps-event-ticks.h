#pragma once

#include "ps-event-catalog.h"
#include "ps-event-use.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_TICKS (ps_event_ticks_get_type ())

/* The events that the user has chosen from a catalog. They outlast searches and reloads. It emits
 * "changed". */
G_DECLARE_FINAL_TYPE (PsEventTicks, ps_event_ticks, PS, EVENT_TICKS, GObject)

PsEventTicks *ps_event_ticks_new (void);

/* A metric is ticked when all of its events are, and ticking it ticks those. */
gboolean ps_event_ticks_contain (PsEventTicks *self, PsEventItem *item);
void ps_event_ticks_toggle (PsEventTicks *self, PsEventItem *item);
void ps_event_ticks_clear (PsEventTicks *self);

/* PsEventUse, in the order of ticking. Their `event` is NULL. */
const GPtrArray *ps_event_ticks_get_uses (PsEventTicks *self);
gboolean ps_event_ticks_can_sample (PsEventTicks *self);

/* Their number and names; NULL when there are none. */
char *ps_event_ticks_dup_summary (PsEventTicks *self);

G_END_DECLS
