#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The folder of perf's build-id cache for this user. */
char *ps_perf_config_dup_cache_dir (void);

G_END_DECLS
