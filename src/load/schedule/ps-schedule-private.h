#pragma once

#include "ps-schedule.h"
#include "ps-wait-clues.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 time, period, position;
  guint32 thread, stack;
  gint16 cpu;
  guint16 event;
  guint8 stack_end;
} PsClockRow;

typedef struct
{
  guint64 time;  /* zero when there is none */
  guint32 row;   /* or PS_NONE */
  guint32 waker; /* or PS_NONE */
  PsWaitEnd ended;
  gboolean early; /* it was stamped before the switch out */
} PsWakeUp;

/* A task, at the moment that the records have been followed to. */
typedef struct
{
  gboolean waits, preempted;
  guint64 since; /* when it left the CPU; or when it came, which is zero if that was not seen */
  guint64 seen;  /* its last sign of life */
  gint16 cpu;
  guint32 thread;      /* its latest entry, or PS_NONE */
  guint32 switch_row;  /* the sample taken as it left, or PS_NONE */
  guint8 switch_flags; /* of that sample's note */
  PsWakeUp wake_up;
  const PsNote *futex, *contention; /* the calls that it is in, or NULL */

  /* Of a process: the last of its threads to exit, and of the threads of its children. */
  guint32 exited_thread, exited_child;
} PsTaskState;

typedef struct
{
  const PsSchedule *schedule;
  PsProfile *profile;
  PsTaskState *states;
  GArray *rows, *waits, *threads;
  PsClueReader clues;
  guint32 exited; /* the last task to do so */
  guint64 last_loss;
  gboolean samples_waits; /* off-CPU samples hold the time that was spent blocked */
} PsFollower;

/* Payloads number threads as the host does, and samples as the recorder's PID namespace does. */
typedef struct
{
  PsIdMap map;
  gboolean in_namespace;
} PsPayloadTids;

void
ps_payload_tids_init (PsPayloadTids *self, const PsSchedule *schedule, const PsProfile *profile);

/* The tid that a payload means by @number; not positive when that is not known. */
gint32 ps_payload_tids_find (const PsPayloadTids *self, gint32 number);

/* That of @row. A thread's last samples, after its parent has reaped it, have only the payload's.
 */
gint32 ps_payload_tids_find_own (const PsPayloadTids *self,
                                 const PsProfile *profile,
                                 guint32 row,
                                 const PsNote *note);

/* Makes the switches from the notes. Returns whether threads ran that were not recorded. */
gboolean ps_schedule_take_switches (const PsSchedule *schedule,
                                    PsProfile *profile,
                                    const PsPayloadTids *tids);

/* For a profile that has a sample for every switch out. */
void ps_schedule_drop_early_switches (PsProfile *profile);

void ps_schedule_list_tasks (const PsSchedule *self, PsProfileBuilder *builder);

/* The task's entry in `threads`, which is made for one that has no samples. */
guint32 ps_follower_get_thread (PsFollower *self, guint32 task);
PsClockRow ps_follower_copy_row (const PsFollower *self, guint32 row);

/* @leaf may be PS_NONE. Returns the row's index, or PS_NONE for a row that lasts no time. */
guint32 ps_follower_add_row (PsFollower *self, PsClockRow row, guint32 leaf);

/* @waker is the task of the note's sample, or PS_NONE. */
void ps_follower_wake (PsFollower *self, guint32 task, guint32 waker, const PsNote *note);

/* Ends the wait of @task, if it is in one. @ended is PS_ENDED_UNKNOWN unless the caller knows. */
void ps_follower_end_wait (PsFollower *self, guint32 task, guint64 time, PsWaitEnd ended);

/* For a time in which records are missing, and it cannot be told whether @task ran. */
void ps_follower_add_gap (PsFollower *self, guint32 task, guint64 start, guint64 end);

/* Gives the profile its `wall_clock` and `waits`. */
void ps_follower_finish (PsFollower *self);

G_END_DECLS
