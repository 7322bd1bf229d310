#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* Whether more events were recorded on the PMU of @event than it has counters, with nothing in the
 * samples to scale by. Its total is then too low by a factor that is not known. */
gboolean ps_profile_may_be_multiplexed (const PsProfile *self, guint32 event);

G_END_DECLS
