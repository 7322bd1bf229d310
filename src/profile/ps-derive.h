#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* The tables that follow from a profile's others, whether those came from a recording or a pack. */

/* How much there is of each event, and what the profile `has`. */
void ps_derive_events (PsProfile *profile);

/* Adds to `paths`. @of_stacks has a guint32 for each stack that has been done, and gets the rest.
 */
gboolean ps_derive_path_table (PsProfile *profile,
                               GArray *of_stacks,
                               const PsProgress *progress,
                               GError **error);

/* The same, and then the `path` columns. */
gboolean
ps_derive_paths (PsProfile *profile, GArray *of_stacks, const PsProgress *progress, GError **error);

G_END_DECLS
