#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Work that cannot be interrupted, on a thread that its owner can walk away from. */
typedef struct _PsBackground PsBackground;

/* Calls @func with @data. Whichever lets go last, the thread or the owner, calls @destroy, so
 * @data must borrow nothing. */
PsBackground *ps_background_start (GDestroyNotify func, gpointer data, GDestroyNotify destroy);

/* Waits a moment, short enough for a cancellation to seem at once. Returns the data when the work
 * is done, and NULL before. */
gpointer ps_background_poll (PsBackground *self);

/* Does not wait. */
void ps_background_release (PsBackground *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsBackground, ps_background_release)

G_END_DECLS
