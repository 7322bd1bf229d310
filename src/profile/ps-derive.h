#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* The tables that follow from a profile's others, whether those came from a recording or a pack. */

/* `events`: what each counts, and how much of it there is. */
void ps_derive_events (PsProfile *profile);

/* `paths`, and the `path` columns. */
gboolean ps_derive_paths (PsProfile *profile, const PsProgress *progress, GError **error);

G_END_DECLS
