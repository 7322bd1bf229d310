#pragma once

#include "ps-profile.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* Reads, unwinds and names a recording, on all cores, or reads a pack. @path "-" is standard input.
 * @symbols and
 * @progress may be NULL. The result does not depend on the number of threads. */
PsProfile *ps_profile_load (const char *path,
                            const PsSymbolOptions *symbols,
                            PsDetail detail,
                            const PsProgress *progress,
                            GError **error);

G_END_DECLS
