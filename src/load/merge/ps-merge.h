#pragma once

#include "ps-profile-builder.h"

G_BEGIN_DECLS

/* Fills @builder with all the samples of @profiles. Functions are matched by name and binary, as a
 * comparison does, and events by what they count. Each thread says which file it is from. Times are
 * kept only when all come from one machine's clock. The records behind the samples are not kept. */
gboolean
ps_merge_profiles (PsProfileBuilder *builder, PsProfile *const *profiles, guint n, GError **error);

G_END_DECLS
