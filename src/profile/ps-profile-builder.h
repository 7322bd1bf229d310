#pragma once

#include "ps-profile.h"
#include "ps-progress.h"

G_BEGIN_DECLS

/* A profile while a loader fills it. The loader sets `info` and the events, and gives `profile` its
 * tables, from g_malloc(). All that follows from those is made here, and so is the same for every
 * format: the events' totals, what the profile `has`, and the paths. */
typedef struct
{
  PsProfile *profile;
  PsProgress progress;

  /*< private >*/
  GArray *paths; /* of the stacks that have one so far */
} PsProfileBuilder;

/* @progress may be NULL. */
PsProfileBuilder *
ps_profile_builder_new (const char *path, PsDetail detail, const PsProgress *progress);
void ps_profile_builder_free (PsProfileBuilder *self);

/* @bytes, made safe to show, for as long as the profile lives. One thread at a time. */
const char *ps_profile_builder_keep_text (PsProfileBuilder *self, const char *bytes);

/* Once `samples` is complete. */
void ps_profile_builder_sum_events (PsProfileBuilder *self);

/* Makes the paths of the stacks so far. A loader that has a core to spare may call this early. */
gboolean ps_profile_builder_add_paths (PsProfileBuilder *self, GError **error);

/* A new reference to the profile, which is immutable from here on. */
PsProfile *ps_profile_builder_finish (PsProfileBuilder *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsProfileBuilder, ps_profile_builder_free)

G_END_DECLS
