#pragma once

#include "ps-selection.h"
#include "ps-waiter.h"

G_BEGIN_DECLS

/* The waits that have one reason, stack, thread name and lock. Paths and stacks are the profile's,
 * and PS_STACK_ROOT when not known. */
typedef struct
{
  PsWaitReason reason;
  guint32 thread;      /* one of those that waited */
  guint32 path, stack; /* without the [blocked] leaf */
  guint32 function;    /* that waited: see ps_path_find_caller() */
  guint32 lock;        /* PS_NONE when not known, or when they are several with no name */
  guint32 n_tasks;
  gboolean idle; /* most of its time is: see ps_mark_idle_waits() */

  guint64 count;
  guint64 total, longest; /* nanoseconds blocked; for PS_WAIT_CPU, preempted */
  guint64 ready;          /* nanoseconds from the wake-ups until the threads ran */
  guint32 longest_wait;

  /* Whoever ended the most of `total`, and that much of it. */
  PsWaitEnd ended;
  guint32 waker; /* a task, or PS_NONE */
  guint32 waker_path, waker_stack, waker_function;
  guint64 waker_total;

  /* What the wakers did most while these threads were blocked, and for how much of `total`. Where
   * a waker waited in its turn, it is what ended that wait. The path ends in the function. */
  guint32 meanwhile_path, meanwhile_function;
  guint64 meanwhile_total;
} PsWaitPlace;

/* Where the threads of a selection waited. It obeys the threads, times and name filters of the
 * query, whatever its event. */
typedef struct
{
  PsSelection *selection;
  PsWaitPlace *places; /* by falling total, the idle ones last */
  guint32 n_places;
  guint64 blocked, ready, idle; /* nanoseconds; `blocked` is without `idle` */
} PsWaits;

/* Fails with G_OPTION_ERROR, and the command to record with, when the profile has no waits. */
PsWaits *ps_waits_new (PsSelection *selection, GCancellable *cancellable, GError **error);
void ps_waits_free (PsWaits *self);

/* The same account of a single one of the profile's waits. */
PsWaitPlace ps_wait_describe (const PsProfile *profile, guint32 wait);

/* "lock", as in JSON; and translated, such as "Lock". */
const char *ps_wait_reason_get_key (PsWaitReason reason);
const char *ps_wait_reason_get_label (PsWaitReason reason);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsWaits, ps_waits_free)

G_END_DECLS
