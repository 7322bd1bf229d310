#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* About how many samples were not taken while the kernel throttled: at least one each time. */
double ps_profile_estimate_throttled (const PsProfile *self);

G_END_DECLS
