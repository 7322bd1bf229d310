#pragma once

#include "ps-page.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENTS_SECTION (ps_events_section_get_type ())

/* On the Overview: what the catalogs say of the recording's PMU events. */
G_DECLARE_FINAL_TYPE (PsEventsSection, ps_events_section, PS, EVENTS_SECTION, PsPage)

G_END_DECLS
