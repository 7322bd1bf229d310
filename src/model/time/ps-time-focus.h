#pragma once

#include "ps-session.h"

G_BEGIN_DECLS

#define PS_TYPE_TIME_FOCUS (ps_time_focus_get_type ())

/* The user's place in time, which all views of a session share: the time in sight, and the selected
 * sample or wait. Neither changes any number; the selected range does, and is the query's. Both
 * start afresh with each profile. Main thread only. Signals:
 *
 *   moved ()      other time is in sight
 *   selected ()   another row is selected, or none
 */
G_DECLARE_FINAL_TYPE (PsTimeFocus, ps_time_focus, PS, TIME_FOCUS, GObject)

/* It belongs to @session. */
PsTimeFocus *ps_time_focus_get (PsSession *session);

/* Every clock in the window counts from this time stamp, and so do the doubles here, which are
 * nanoseconds. The length is not zero. */
guint64 ps_time_focus_get_origin (PsTimeFocus *self);
double ps_time_focus_get_length (PsTimeFocus *self);

/* The time in sight, which lies within the recording. */
double ps_time_focus_get_left (PsTimeFocus *self);
double ps_time_focus_get_span (PsTimeFocus *self);
gboolean ps_time_focus_is_zoomed (PsTimeFocus *self);

void ps_time_focus_show (PsTimeFocus *self, double left, double span);

/* A @factor above 1 zooms in. @time stays where it is. */
void ps_time_focus_zoom (PsTimeFocus *self, double factor, double time);

/* Moves as little as it takes to have these times in sight, and zooms out only if it must. */
void ps_time_focus_reveal (PsTimeFocus *self, double from, double to);

/* Selects @row of @samples, which is the profile's `samples` or, for a wait, its `wall_clock`.
 * A row of a critical path selects the one of `wall_clock` that it is from. PS_NONE selects
 * nothing. */
void ps_time_focus_select (PsTimeFocus *self, const PsSamples *samples, guint32 row);

/* The table that the selected @row was selected in, or NULL. */
const PsSamples *ps_time_focus_get_selected (PsTimeFocus *self, guint32 *row);

/* The selected row as one of @samples, or PS_NONE. A CPU sample is in both tables, and a wait
 * corresponds to the sample that was taken as it began. */
guint32 ps_time_focus_find_selected (PsTimeFocus *self, const PsSamples *samples);

G_END_DECLS
