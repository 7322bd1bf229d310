#pragma once

#include <gio/gio.h>

#include "ps-record-problem.h"

G_BEGIN_DECLS

typedef enum
{
  PS_RECORDER_RUNNING,
  PS_RECORDER_STOPPING,
  PS_RECORDER_DONE,
} PsRecorderState;

typedef enum
{
  PS_RECORDER_REPLACE = 1 << 0,
  /* perf and the program get this process's input, output and terminal, so no output is kept. */
  PS_RECORDER_FOREGROUND = 1 << 1,
} PsRecorderFlags;

#define PS_TYPE_RECORDER (ps_recorder_get_type ())

/* Runs `perf record` as often as a plan says, or until a run has a problem, and keeps itself alive
 * meanwhile. Main thread only. It emits "state-changed". */
G_DECLARE_FINAL_TYPE (PsRecorder, ps_recorder, PS, RECORDER, GObject)

/* Takes @plan. The result is already done, with a problem, when perf could not be started.
 *
 * A file at one of the plan's outputs is such a problem without PS_RECORDER_REPLACE. Even then it
 * comes back if perf does not finish. */
PsRecorder *ps_recorder_start (PsRecordPlan *plan, PsRecorderFlags flags);

/* Does what Ctrl+C does in a terminal, and starts no further run. A process that perf attached to
 * goes on. */
void ps_recorder_stop (PsRecorder *self);

/* Kills the launched program, which perf would wait for. perf itself can then finish the file. */
void ps_recorder_kill_program (PsRecorder *self);

PsRecorderState ps_recorder_get_state (PsRecorder *self);
const PsRecordPlan *ps_recorder_get_plan (PsRecorder *self);

/* In seconds, and in bytes written so far, of the latest run. */
double ps_recorder_get_elapsed (PsRecorder *self);
guint64 ps_recorder_get_size (PsRecorder *self);

/* What the program and perf printed; see PsTranscript. */
char *ps_recorder_dup_output (PsRecorder *self);

/* The index of the latest run, and how many of the plan's outputs, from the first, are recorded. */
guint ps_recorder_get_run (PsRecorder *self);
guint ps_recorder_count_recordings (PsRecorder *self);

/* The latest run's, as from waitpid(): perf passes on the program's. Zero if it was stopped. */
int ps_recorder_get_status (PsRecorder *self);

/* When it is done. There can be both: a recording of a program that failed, or a part of one. */
gboolean ps_recorder_has_recording (PsRecorder *self);
const PsRecordProblem *ps_recorder_get_problem (PsRecorder *self);

G_END_DECLS
