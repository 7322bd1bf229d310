#pragma once

#include <adwaita.h>

#include "ps-event-catalog.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_LIST (ps_event_list_get_type ())

/* The entries of a PsEventCatalog, each with a check box. Ticks outlast searches and reloads.
 * Signals:
 *
 *   selection-changed ()
 *   ticks-changed ()
 */
G_DECLARE_FINAL_TYPE (PsEventList, ps_event_list, PS, EVENT_LIST, AdwBin)

/* Once only. */
void ps_event_list_set_model (PsEventList *self, PsEventCatalog *model);

/* NULL when the list is empty. */
const PsCatalogEntry *ps_event_list_get_selected (PsEventList *self);
void ps_event_list_select (PsEventList *self, const PsCatalogEntry *entry);

/* Moves the selection by @rows, where the list goes that far. */
void ps_event_list_step (PsEventList *self, int rows);

/* Ticks the selected entry, or takes its ticks away. */
void ps_event_list_toggle_selected (PsEventList *self);

/* PsEventUse, in the order of ticking. Their `event` is NULL. */
const GPtrArray *ps_event_list_get_ticks (PsEventList *self);
void ps_event_list_clear_ticks (PsEventList *self);

G_END_DECLS
