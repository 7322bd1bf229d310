#pragma once

#include <adwaita.h>

#include "ps-breakpoint.h"
#include "ps-session.h"
#include "ps-timeline.h"

G_BEGIN_DECLS

#define PS_TYPE_TIMELINE_DETAILS (ps_timeline_details_get_type ())

/* A strip about the selected sample or wait. It is hidden while there is none. */
G_DECLARE_FINAL_TYPE (PsTimelineDetails, ps_timeline_details, PS, TIMELINE_DETAILS, PsBreakpoint)

void ps_timeline_details_set_session (PsTimelineDetails *self, PsSession *session);

/* Both are NULL, or neither is. */
void ps_timeline_details_set_data (PsTimelineDetails *self,
                                   PsTimeline *timeline,
                                   PsSelection *selection);

G_END_DECLS
