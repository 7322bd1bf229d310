#pragma once

#include "ps-session.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define PS_TYPE_FILTER_BAR (ps_filter_bar_get_type ())

/* The entry for filtering by function, a chip for each part of the query, and the share that they
 * keep. It hides itself when it has nothing to show. It emits "searching-changed" (gboolean) when
 * the entry comes or goes. */
G_DECLARE_FINAL_TYPE (PsFilterBar, ps_filter_bar, PS, FILTER_BAR, GtkBox)

void ps_filter_bar_set_session (PsFilterBar *self, PsSession *session);

/* Hiding the entry removes the filter that is being typed. */
void ps_filter_bar_set_searching (PsFilterBar *self, gboolean searching);

/* As if the user had typed @text in place of what is there, to keep what contains it. */
void ps_filter_bar_set_text (PsFilterBar *self, const char *text);

G_END_DECLS
