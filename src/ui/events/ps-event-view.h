#pragma once

#include <adwaita.h>

#include "ps-event-ticks.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_VIEW (ps_event_view_get_type ())

/* A list of PsEventItem, each with a check box. It emits "selection-changed". */
G_DECLARE_FINAL_TYPE (PsEventView, ps_event_view, PS, EVENT_VIEW, AdwBin)

/* Once only. */
void ps_event_view_set_model (PsEventView *self, GListModel *model, PsEventTicks *ticks);

/* NULL when the list is empty. */
PsEventItem *ps_event_view_dup_selected (PsEventView *self);

/* Does nothing past the end. */
void ps_event_view_select (PsEventView *self, guint position);

/* Moves the selection by @rows, where the list goes that far. */
void ps_event_view_step (PsEventView *self, int rows);

/* Ticks the selected entry, or takes its ticks away. */
void ps_event_view_toggle_selected (PsEventView *self);

G_END_DECLS
