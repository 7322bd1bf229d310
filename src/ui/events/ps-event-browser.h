#pragma once

#include <adwaita.h>

#include "ps-profile.h"

G_BEGIN_DECLS

#define PS_TYPE_EVENT_BROWSER (ps_event_browser_get_type ())

/* The dialog for finding PMU events and metrics. */
G_DECLARE_FINAL_TYPE (PsEventBrowser, ps_event_browser, PS, EVENT_BROWSER, AdwBin)

/* Starts with the events of the CPU that @profile was recorded on. Both arguments may be NULL. The
 * result lives until the dialog is closed. */
PsEventBrowser *ps_event_browser_present (GtkWidget *parent, PsProfile *profile);

/* Searches for @name with no other filter, and selects the entry of @pmu, which may be NULL. */
void ps_event_browser_show (PsEventBrowser *self, const char *pmu, const char *name);

/* @specs are for `perf record -e`, one event each and not quoted. There is at least one. */
typedef void (*PsEventsPickedFunc) (const char *const *specs, gpointer data);

/* Shows the browser as a modal picker of events to sample on this computer. @func is called only
 * when the user accepts. @destroy may be NULL. */
PsEventBrowser *ps_event_browser_pick (GtkWidget *parent,
                                       PsEventsPickedFunc func,
                                       gpointer data,
                                       GDestroyNotify destroy);

G_END_DECLS
