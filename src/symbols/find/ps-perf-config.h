#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The folder of perf's build-id cache for the user who lives in @home. */
char *ps_perf_config_dup_cache_dir (const char *home);

G_END_DECLS
