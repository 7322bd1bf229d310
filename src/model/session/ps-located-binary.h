#pragma once

#include "ps-profile.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* Changes @options to use @path, which the user has pointed out, for the binary @dso. Returns a
 * folder that is worth searching for other recordings too, or NULL. */
char *ps_use_located_binary (PsSymbolOptions *options,
                             const PsProfile *profile,
                             guint32 dso,
                             const char *path);

G_END_DECLS
