#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

typedef enum
{
  PS_SEGMENT_RUNNING,
  PS_SEGMENT_READY,   /* waiting for a CPU */
  PS_SEGMENT_BLOCKED, /* in a wait that no recorded thread ended */
  PS_SEGMENT_GAP,     /* records were lost, or the recording does not reach here */
} PsSegmentKind;

typedef struct
{
  guint64 start, end;
  guint32 task;
  guint32 wait; /* the one that it is part of, or PS_NONE */
  guint32 held; /* the wait for a lock that it is on the path for, as the holder; or PS_NONE */
  PsSegmentKind kind;
} PsSegment;

/* The chain of work that a task's end waited for. Every moment from `start` to `end` is in exactly
 * one segment. It is immutable. */
typedef struct
{
  guint32 task;
  guint64 start, end;
  PsSegment *segments; /* in time order */
  guint32 n_segments;
  guint64 gap; /* nanoseconds in segments of that kind */

  /* The same time by stack, in the form of the profile's `wall_clock`. */
  PsSamples rows;
} PsCriticalPath;

/* Whether the recording has the waits and the wake-ups that a path needs. */
gboolean ps_critical_path_is_known (const PsProfile *profile);

/* The recorded command's first thread, or else the one that ran most. */
guint32 ps_critical_path_default_task (const PsProfile *profile);

/* That of @task, over as much of its life as lies from @start to @end. */
PsCriticalPath *
ps_critical_path_new (const PsProfile *profile, guint32 task, guint64 start, guint64 end);
PsCriticalPath *ps_critical_path_ref (PsCriticalPath *self);
void ps_critical_path_unref (PsCriticalPath *self);

/* For each of the profile's waits, whether it is a wait for work that held nothing up, as in an
 * idle pool. Free with g_free(). */
guint8 *ps_mark_idle_waits (const PsProfile *profile);

/* The kernel's threads and the recorder's. However much they run, they then wait for more. */
gboolean ps_task_is_servant (const PsProfile *profile, const PsTask *task);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsCriticalPath, ps_critical_path_unref)

G_END_DECLS
