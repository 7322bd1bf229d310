#pragma once

#include "ps-frame-view.h"
#include "ps-session.h"
#include "ps-unusual.h"

G_BEGIN_DECLS

#define PS_TYPE_CHART_VIEW (ps_chart_view_get_type ())

/* A stack chart. The time in sight and the selected sample are the session's PsTimeFocus, and a
 * drag sets the time range of its query. */
G_DECLARE_FINAL_TYPE (PsChartView, ps_chart_view, PS, CHART_VIEW, PsFrameView)

PsChartView *ps_chart_view_new (PsSession *session);

/* These take their argument, which may be NULL. @unusual is of the chart that is shown. */
void ps_chart_view_set_chart (PsChartView *self, PsChart *chart);
void ps_chart_view_set_unusual (PsChartView *self, PsUnusual *unusual);

/* Zooms to the next or the previous unusual stretch, and puts the cursor on it. */
void ps_chart_view_go_to_unusual (PsChartView *self, gboolean next);

/* Makes the time of the frame at the cursor the query's range. */
void ps_chart_view_select_frame_time (PsChartView *self);

G_END_DECLS
