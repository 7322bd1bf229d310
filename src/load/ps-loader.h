#pragma once

#include "ps-profile.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* Reads, unwinds and names a recording, on all cores; or reads a pack, `perf script` text, folded
 * stacks or pprof. The content tells which. @path "-" is standard input. @symbols and @progress may
 * be NULL. The result does not depend on the number of threads. */
PsProfile *ps_profile_load (const char *path,
                            const PsSymbolOptions *symbols,
                            PsDetail detail,
                            const PsProgress *progress,
                            GError **error);

/* One or more files as one profile, whose `path` is the first. See ps-merge.h. */
PsProfile *ps_profile_load_several (const char *const *paths,
                                    const PsSymbolOptions *symbols,
                                    PsDetail detail,
                                    const PsProgress *progress,
                                    GError **error);

G_END_DECLS
