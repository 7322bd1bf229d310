#pragma once

#include "ps-breakpoint.h"

G_BEGIN_DECLS

#define PS_TYPE_WELCOME (ps_welcome_get_type ())

/* What an empty window shows: ways to get a recording, and the recent ones. */
G_DECLARE_FINAL_TYPE (PsWelcome, ps_welcome, PS, WELCOME, PsBreakpoint)

void ps_welcome_add_button (PsWelcome *self, const char *label, const char *detailed_action);

/* A path that is safe to show, with ~ for the home folder. */
char *ps_uri_to_display_path (const char *uri);

G_END_DECLS
