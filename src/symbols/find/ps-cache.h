#pragma once

#include "ps-build-id.h"

G_BEGIN_DECLS

/* What was learnt of a binary, kept for later runs in the user's cache folder. There is one entry
 * for a build id. Any thread and any number of processes may use it at once. */

#define PS_CACHE_MAX_SIZE (512 << 20)

/* The contents that were stored with this very @stamp by this version of the program. NULL for any
 * other, and for an entry that is damaged or not the user's own. */
GBytes *ps_cache_load (const PsBuildId *id, const char *stamp);

/* The contents are the GBytes in @pieces, end to end. The entries that were used longest ago make
 * room. A failure goes untold, since it costs only time. */
void ps_cache_store (const PsBuildId *id, const char *stamp, const GPtrArray *pieces);

char *ps_cache_dup_folder (void);

/* In bytes. @n_entries may be NULL. */
guint64 ps_cache_get_size (guint *n_entries);

gboolean ps_cache_clear (GError **error);

G_END_DECLS
