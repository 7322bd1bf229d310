#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_CHOICE_ROW (ps_event_choice_row_get_type ())
#define PS_TYPE_EVENT_CHOICE_LIST (ps_event_choice_list_get_type ())

/* Properties: label, and key, which is what a query says to choose it. */
G_DECLARE_FINAL_TYPE (PsEventChoiceRow, ps_event_choice_row, PS, EVENT_CHOICE_ROW, GObject)

const char *ps_event_choice_row_get_key (PsEventChoiceRow *self);
const char *ps_event_choice_row_get_label (PsEventChoiceRow *self);

/* An immutable GListModel of PsEventChoiceRow, made on demand: “All Events”, and then the events
 * that have samples. On a hybrid CPU each sum comes before its kinds of core. */
G_DECLARE_FINAL_TYPE (PsEventChoiceList, ps_event_choice_list, PS, EVENT_CHOICE_LIST, GObject)

PsEventChoiceList *ps_event_choice_list_new (const PsProfile *profile);

G_END_DECLS
