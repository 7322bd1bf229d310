#pragma once

#include <sys/stat.h>

#include "ps-build-id.h"

G_BEGIN_DECLS

/* What was learnt of a binary, kept for later runs in the user's cache folder. An entry is known by
 * a build id and a name. Any thread and any number of processes may use it at once. */

#define PS_CACHE_MAX_SIZE 500000000
#define PS_CACHE_MAX_ENTRIES 256

/* Text for a stamp, which changes when the file is written to or replaced. A build id is not
 * enough: dwz, objcopy and others change a debug file and leave its id. */
char *ps_cache_stamp_file (const struct stat *status);

/* The contents that were stored with this very @stamp by this version of the program. NULL for any
 * other, and for an entry that is damaged or not the user's own. */
GBytes *ps_cache_load (const PsBuildId *id, const char *name, const char *stamp);

/* The contents are the GBytes in @pieces, end to end. The entries that were used longest ago make
 * room. A failure goes untold, since it costs only time. */
void
ps_cache_store (const PsBuildId *id, const char *name, const char *stamp, const GPtrArray *pieces);

char *ps_cache_dup_folder (void);

/* In bytes. */
guint64 ps_cache_get_size (void);

gboolean ps_cache_clear (GError **error);

G_END_DECLS
