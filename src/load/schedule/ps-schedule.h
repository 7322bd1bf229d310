#pragma once

#include "ps-profile-builder.h"

G_BEGIN_DECLS

/* What a loader knows of the scheduler, in terms of no file format, and how that becomes the
 * profile's tasks, waits and wall-clock time. */

typedef enum
{
  PS_NOTE_SWITCH, /* the sample's thread leaves the CPU, and `other` comes */
  PS_NOTE_WAKING, /* it wakes `other` */
  PS_NOTE_WAKEUP, /* `other` has been woken, perhaps from another CPU. Used for want of WAKING. */
  PS_NOTE_WAKEUP_NEW, /* it starts a thread that it has created */
  PS_NOTE_FUTEX,      /* it calls futex() to wait on `lock` */
  PS_NOTE_LOCK_BEGIN, /* it finds the kernel's `lock` taken */
  PS_NOTE_LOCK_END,   /* and has it now */
} PsNoteKind;

typedef enum
{
  PS_NOTE_PREEMPTED = 1 << 0,       /* SWITCH: its state is R */
  PS_NOTE_UNINTERRUPTIBLE = 1 << 1, /* SWITCH: its state is D */
  PS_NOTE_DEAD = 1 << 2,            /* SWITCH: its state is X or Z */
  PS_NOTE_HARD_INTERRUPT = 1 << 3,
  PS_NOTE_SOFT_INTERRUPT = 1 << 4,
  PS_NOTE_ANY_CONTEXT = 1 << 5, /* the file does not say, so only the stack can show an interrupt */
  PS_NOTE_MUTEX = 1 << 6,       /* FUTEX: it is used as mutexes use theirs */
} PsNoteFlags;

/* What the payload of a sample says. A payload numbers threads as the host does, which in a PID
 * namespace is not how the samples do. */
typedef struct
{
  guint32 row;
  gint32 self;  /* the payload's number for the sample's own thread; zero when it has none */
  gint32 other; /* likewise */
  guint32 lock; /* of the profile's */
  guint8 kind;  /* PsNoteKind */
  guint8 flags; /* PsNoteFlags */
} PsNote;

typedef enum
{
  PS_LIFE_FORK,
  PS_LIFE_EXIT,
} PsLifeKind;

typedef struct
{
  guint64 time; /* zero for a FORK that only tells the parent of a thread that was there before */
  PsLifeKind kind;
  gint32 pid, tid;
  gint32 parent_pid, parent_tid; /* FORK */
} PsLifeEvent;

typedef struct
{
  const PsNote *notes;      /* by rising row, and one to a row at most */
  const PsLifeEvent *lives; /* in time order */
  guint32 n_notes, n_lives;
  gint32 main_tid;    /* of the recorded command; zero when not known */
  guint64 main_start; /* when that was executed, or zero */

  gboolean records_wake_ups; /* even if it has no note of one */

  /* For each event, whether its samples are taken as a thread leaves the CPU. Those with SWITCH
   * notes need no flag, and it may be NULL. */
  const guint8 *switching;
  guint32 n_untimed; /* how many rows at the end are sums of off-CPU time */

  /* Names a thread that has no sample. It may be NULL. */
  PsThread (*describe_thread) (gint32 pid, gint32 tid, guint64 time, gpointer data);
  gpointer data;
} PsSchedule;

/* Call it after ps_profile_builder_sum_events(), with `totals`, `losses` and `locks` set, and
 * `switches` if the file has records of those. Else they are taken from the notes. */
void ps_schedule_build (const PsSchedule *self, PsProfileBuilder *builder);

G_END_DECLS
