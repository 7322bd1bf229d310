#pragma once

#include "ps-timeline.h"

G_BEGIN_DECLS

/* What the timeline says of a sample or a wait. */

/* Plain lines: what it is, and its stack from the inside out. */
char *ps_timeline_describe_item (const PsTimeline *timeline,
                                 const PsSelection *selection,
                                 PsTimelineItem item);

/* Markup for one line, in which each function is a link to its id. */
char *ps_timeline_summarize_item (const PsTimeline *timeline,
                                  const PsSelection *selection,
                                  PsTimelineItem item);

/* The same for how a wait ended; NULL when there is nothing to say. It goes through what the waker
 * did meanwhile, so keep it off the main loop. */
char *ps_timeline_summarize_end (const PsTimeline *timeline, PsTimelineItem item);

/* The one of the profile's waits that @item is a part of, or NULL. */
const PsWait *ps_timeline_find_item_wait (const PsTimeline *timeline, PsTimelineItem item);

/* The track of the thread that ended that wait, or PS_NONE. */
guint32 ps_timeline_find_waker_track (const PsTimeline *timeline, PsTimelineItem item);

G_END_DECLS
