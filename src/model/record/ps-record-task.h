#pragma once

#include "ps-record-setup.h"
#include "ps-recorder.h"

G_BEGIN_DECLS

#define PS_TYPE_RECORD_TASK (ps_record_task_get_type ())

/* Making a recording: its setup is edited, perf runs, and is done. Main thread only. Properties:
 *
 *   setup
 *   editing, running, done               one of them holds
 *   has-recording, has-progress
 *   title, file-name, elapsed, size      text about the run
 *   command-line, hint                   the run's, or else the setup's
 *   problem-title, problem-advice, problem-command
 *                                        of the run, or else of the machine; NULL with none
 *   can-start, can-stop
 *   stop-kills                           the program has been asked to end, and has not
 *
 * While perf runs it emits "tick" a few times a second, and then "finished". */
G_DECLARE_FINAL_TYPE (PsRecordTask, ps_record_task, PS, RECORD_TASK, GObject)

PsRecordSetup *ps_record_task_get_setup (PsRecordTask *self);

/* NULL while editing. */
PsRecorder *ps_record_task_get_recorder (PsRecordTask *self);

/* Follows a run that has been started. NULL lets go of it, and goes back to the setup. */
void ps_record_task_set_recorder (PsRecordTask *self, PsRecorder *recorder);

/* Does nothing unless it can start. With @replace, files at the outputs give way. */
void ps_record_task_start (PsRecordTask *self, gboolean replace);
void ps_record_task_stop (PsRecordTask *self);

gboolean ps_record_task_is_running (PsRecordTask *self);
gboolean ps_record_task_has_recording (PsRecordTask *self);
gboolean ps_record_task_can_start (PsRecordTask *self);
gboolean ps_record_task_can_stop (PsRecordTask *self);

G_END_DECLS
