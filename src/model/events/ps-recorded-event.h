#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_RECORDED_EVENT (ps_recorded_event_get_type ())

/* What the catalog says of a PMU event in a recording. Properties, all plain text: name,
 * description, and catalog-name, which is empty when no catalog has it. */
G_DECLARE_FINAL_TYPE (PsRecordedEvent, ps_recorded_event, PS, RECORDED_EVENT, GObject)

/* Whether the list would have items. It is quick. */
gboolean ps_profile_has_recorded_events (const PsProfile *profile);

/* The first @most of them. It can be made on any thread. */
GListModel *ps_recorded_event_list_new (const PsProfile *profile, guint most);

G_END_DECLS
