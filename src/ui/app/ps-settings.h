#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The application's settings, borrowed. The schema is found in the build folder, under the
 * program's own prefix or on the system, in that order. */
GSettings *ps_settings_get (void);

G_END_DECLS
