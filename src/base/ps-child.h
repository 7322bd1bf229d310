#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Waits for @child, and takes what it wrote to its pipes. When that is cancelled, or takes more
 * than a nonzero number of @seconds, the child is killed and the error is G_IO_ERROR_CANCELLED.
 *
 * Use it in place of g_subprocess_communicate(). In GLib 2.74 that lets go of its main context
 * before a source in it, and can hang on the freed lock. */
gboolean ps_child_wait (GSubprocess *child,
                        guint seconds,
                        GCancellable *cancellable,
                        GBytes **output,
                        GBytes **errors,
                        GError **error);

G_END_DECLS
