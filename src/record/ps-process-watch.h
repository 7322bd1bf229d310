#pragma once

#include "ps-command-notes.h"
#include "ps-record-plan.h"

G_BEGIN_DECLS

/* A thread that notes the command lines of the processes that @plan records, and of no others. It
 * can only look into /proc again and again, so it misses those that live for a few milliseconds. */
typedef struct _PsProcessWatch PsProcessWatch;

PsProcessWatch *ps_process_watch_start (const PsRecordPlan *plan, int perf_pid);

/* Frees @self. */
PsCommandNotes *ps_process_watch_finish (PsProcessWatch *self);

G_END_DECLS
