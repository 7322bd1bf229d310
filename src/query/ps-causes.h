#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

/* An index of a profile's waits and wall-clock rows, for asking what held a thread up. */
typedef struct
{
  const PsProfile *profile;

  /* For a wait for a lock that a thread ended: the one for that lock which was ended last before
   * it. The lock had another holder until then. Else PS_NONE. */
  guint32 *previous;

  /* The rows of `wall_clock` that are samples of running: those of task T, in time order, are from
   * `first_samples[T]` up to `first_samples[T + 1]`. */
  guint32 *samples, *first_samples;
} PsCauses;

void ps_causes_init (PsCauses *self, const PsProfile *profile);
void ps_causes_clear (PsCauses *self);

/* The place in `samples` of the first of @task that is later than @time. */
guint32 ps_causes_find_sample (const PsCauses *self, guint32 task, guint64 time);

/* The row of `wall_clock` that shows what @wait was waiting for at @time, or PS_NONE. */
guint32 ps_causes_find_row (const PsCauses *self, guint32 wait, guint64 time);

/* The wait in which the waker of @release got the lock, if the stacks show that it held the lock
 * from then until after @time. Else PS_NONE. */
guint32 ps_causes_find_hand_over (const PsCauses *self, guint32 release, guint64 time);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsCauses, ps_causes_clear)

G_END_DECLS
