#pragma once

#include <gtk/gtk.h>

#include "ps-application.h"
#include "ps-critical-path.h"
#include "ps-time-focus.h"
#include "ps-timeline.h"

G_BEGIN_DECLS

#define PS_TYPE_TIMELINE_VIEW (ps_timeline_view_get_type ())

/* A ruler over tracks, to put in a GtkScrolledWindow. It shows and edits the time range and the
 * threads or CPUs of a session's query, and its PsTimeFocus. It emits "changed" when the zoom, the
 * selected range or the listed tracks do, and "legend-changed" after one of its options. */
G_DECLARE_FINAL_TYPE (PsTimelineView, ps_timeline_view, PS, TIMELINE_VIEW, GtkWidget)

void ps_timeline_view_set_session (PsTimelineView *self, PsSession *session);

/* Gives @panel, which holds the view, the "timeline." actions and their keys. */
void ps_timeline_view_add_actions (PsTimelineView *self, GtkWidget *panel);

void ps_timeline_add_shortcuts (PsApplication *application);

/* The options for the timeline that is shown. */
GMenuModel *ps_timeline_view_build_menu (PsTimelineView *self);

/* Lists only the tracks that have @text in their name or number. */
void ps_timeline_view_search (PsTimelineView *self, const char *text);

/* @selection is the query's, but over all time and all threads. Both are NULL, or neither is. */
void ps_timeline_view_set_data (PsTimelineView *self,
                                PsTimeline *timeline,
                                PsSelection *selection,
                                guint32 function);
void ps_timeline_view_set_function (PsTimelineView *self, guint32 function);
void ps_timeline_view_set_path (PsTimelineView *self, PsCriticalPath *path); /* may be NULL */
void ps_timeline_view_set_spans (PsTimelineView *self, PsSpans *spans);      /* may be NULL */
void ps_timeline_view_set_by_cpu (PsTimelineView *self, gboolean by_cpu);

/* "1.20 s – 3.40 s (2.2 s)", or NULL when all of the time is selected. */
char *ps_timeline_view_describe_range (PsTimelineView *self);

/* Fills @legend for what is shown. */
void ps_timeline_view_fill_legend (PsTimelineView *self, GtkBox *legend);

G_END_DECLS
