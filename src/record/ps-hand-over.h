#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Under sudo, gives the @n recordings at @paths to the user who asked for them. The kernel hides
 * its addresses from that user, so its symbols go into that user's build-id cache. Without sudo
 * this does nothing. It changes the process's user for a moment, so no other thread may be at work.
 */
gboolean ps_record_hand_over (char **paths, guint n, GError **error);

G_END_DECLS
