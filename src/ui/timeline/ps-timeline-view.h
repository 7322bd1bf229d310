#pragma once

#include <gtk/gtk.h>

#include "ps-query.h"
#include "ps-timeline.h"

G_BEGIN_DECLS

#define PS_TYPE_TIMELINE_VIEW (ps_timeline_view_get_type ())

/* A ruler over tracks, to put in a GtkScrolledWindow. It shows and edits the time range and the
 * threads or CPUs of a query. It emits "changed" when the zoom or the selected range does. */
G_DECLARE_FINAL_TYPE (PsTimelineView, ps_timeline_view, PS, TIMELINE_VIEW, GtkWidget)

void ps_timeline_view_set_query (PsTimelineView *self, PsQuery *query);

/* @selection is the query's, but over all time and all threads. Both are NULL, or neither is. */
void ps_timeline_view_set_data (PsTimelineView *self,
                                PsTimeline *timeline,
                                PsSelection *selection,
                                guint32 function);
void ps_timeline_view_set_function (PsTimelineView *self, guint32 function);
void ps_timeline_view_set_by_cpu (PsTimelineView *self, gboolean by_cpu);

/* A @factor above 1 zooms in. */
void ps_timeline_view_zoom (PsTimelineView *self, double factor);
void ps_timeline_view_zoom_to_range (PsTimelineView *self);
gboolean ps_timeline_view_is_zoomed (PsTimelineView *self);

/* "1.20 s – 3.40 s (2.2 s)", or NULL when all of the time is selected. */
char *ps_timeline_view_describe_range (PsTimelineView *self);

/* Fills @legend for what is shown. */
void ps_timeline_view_fill_legend (PsTimelineView *self, GtkBox *legend);

G_END_DECLS
