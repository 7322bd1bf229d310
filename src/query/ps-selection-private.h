#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* Sets `paths` and `path_map` from the rewrite, with what perf's -S, -U and --max-stack do. */
void ps_selection_trim_paths (PsSelection *self);

/* Whether the sampled function of @path, one of the profile's, has no name. */
gboolean ps_path_is_unresolved (const PsProfile *profile, guint32 path);

G_END_DECLS
