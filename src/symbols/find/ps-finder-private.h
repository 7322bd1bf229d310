#pragma once

#include <time.h>

#include "ps-debuginfod.h"
#include "ps-finder.h"

G_BEGIN_DECLS

/* When the recording was last written; zero when that is not known. */
struct timespec ps_finder_get_recording_time (PsFinder *self);

/* The debuginfod servers, or NULL. */
const char *ps_finder_get_urls (PsFinder *self);

/* ps_debuginfod_fetch(), but servers that were out of reach once are not waited for again. */
char *ps_finder_download (
    PsFinder *self, PsDownloadKind kind, const PsBuildId *id, const char *name, GError **error);

/* Whether @size more compressed bytes may be inflated ahead of their use. */
gboolean ps_finder_reserve_early (PsFinder *self, guint64 size);

/* The files directly in @folder that have build id @id, whatever their names. A file in place of a
 * folder stands for itself. */
GPtrArray *ps_finder_list_by_id (PsFinder *self, const char *folder, const PsBuildId *id);

G_END_DECLS
