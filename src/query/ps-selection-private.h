#pragma once

#include "ps-selection.h"

G_BEGIN_DECLS

/* Sets `samples`, `periods`, `total` and what describes the event. The times come first. */
gboolean ps_selection_choose_cost (PsSelection *self, const PsSelection *before, GError **error);

/* The event's cost. @left_out has a flag for each of the profile's paths, or is NULL. */
PsCost ps_selection_sum_rows (const PsSelection *self, const guint8 *left_out);

gboolean ps_selection_check_recorded (const PsSelection *self, GError **error);

/* Sets `thread_kept` and `cpu_kept`. */
void ps_selection_choose_threads (PsSelection *self);

/* Sets `paths` and `path_map` from the rewrite, with what perf's -S, -U and --max-stack do. */
void ps_selection_trim_paths (PsSelection *self);

/* Whether the sampled function of @path, one of the profile's, has no name. */
gboolean ps_path_is_unresolved (const PsProfile *profile, guint32 path);

G_END_DECLS
