#pragma once

#include "ps-breakpoint.h"

G_BEGIN_DECLS

#define PS_TYPE_PANES (ps_panes_get_type ())

/* A "start-child" with an "end-child" beside it, or below it while narrow, and a handle between
 * them. The end child gets the "share" (0.4) of the room, or beside the other its "end-width" if
 * that is set, until the user moves the handle. With "start-small" it gets all that the other
 * can spare. Either child may be hidden. */
G_DECLARE_FINAL_TYPE (PsPanes, ps_panes, PS, PANES, PsBreakpoint)

G_END_DECLS
