#pragma once

#include <gtk/gtk.h>

#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_SPAN_CHOOSER (ps_span_chooser_get_type ())

/* A list of a profile's evident kinds of spans, and a way to make another from any two events. It
 * emits "chosen" for the user's doings only. */
G_DECLARE_FINAL_TYPE (PsSpanChooser, ps_span_chooser, PS, SPAN_CHOOSER, GtkBox)

/* Starts with the kind that has the most events. @profile is not referenced, so give NULL when it
 * goes. */
void ps_span_chooser_set_profile (PsSpanChooser *self, const PsProfile *profile);

/* As in PsSpanQuery. NULL when the profile has no kinds. */
const char *ps_span_chooser_get_events (PsSpanChooser *self);
void ps_span_chooser_set_events (PsSpanChooser *self, const char *events);

G_END_DECLS
