#pragma once

#include "ps-session.h"

G_BEGIN_DECLS

#define PS_TYPE_CHIP (ps_chip_get_type ())
#define PS_TYPE_CHIP_LIST (ps_chip_list_get_type ())

/* A part of a query that can be taken out. Properties: label, tooltip, is-transform. */
G_DECLARE_FINAL_TYPE (PsChip, ps_chip, PS, CHIP, GObject)

/* A GListModel of the PsChips of a session's query. A drag changes the query many times a second,
 * so chips stay and change their properties, and the list changes only at its end. Properties:
 *
 *   n-items
 *   share     how much of the cost the query keeps, in words
 */
G_DECLARE_FINAL_TYPE (PsChipList, ps_chip_list, PS, CHIP_LIST, GObject)

PsChipList *ps_chip_list_new (PsSession *session);
void ps_chip_list_remove (PsChipList *self, PsChip *chip);

G_END_DECLS
