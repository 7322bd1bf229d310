#pragma once

#include "ps-record-plan.h"

G_BEGIN_DECLS

typedef enum
{
  PS_RECORD_PROBLEM_SANDBOX,
  PS_RECORD_PROBLEM_NO_PERF,
  PS_RECORD_PROBLEM_PERMISSION,
  PS_RECORD_PROBLEM_EVENT,
  PS_RECORD_PROBLEM_STACKS,
  PS_RECORD_PROBLEM_TARGET, /* the program, its folder or the process is not there */
  PS_RECORD_PROBLEM_OUTPUT,
  PS_RECORD_PROBLEM_RESOURCES,
  PS_RECORD_PROBLEM_PROGRAM, /* it was recorded, and failed */
  PS_RECORD_PROBLEM_OTHER,
} PsRecordProblemKind;

/* Why a recording went wrong, and what to do. The texts are plain and translated. */
typedef struct
{
  PsRecordProblemKind kind;
  char *title, *advice;
  char *command; /* to run in a terminal, or NULL */
} PsRecordProblem;

/* @command may be NULL. */
PsRecordProblem *ps_record_problem_new (PsRecordProblemKind kind,
                                        const char *title,
                                        const char *command,
                                        const char *advice_format,
                                        ...) G_GNUC_PRINTF (4, 5);
void ps_record_problem_free (PsRecordProblem *self);

/* What is known to be in the way before perf runs, or NULL. */
PsRecordProblem *ps_record_problem_for_host (const PsRecordHost *host);
PsRecordProblem *ps_record_problem_for_plan (const PsRecordPlan *plan);

/* For a run that left no finished recording. @output is what it printed, in UTF-8. */
PsRecordProblem *ps_record_problem_for_failure (const PsRecordPlan *plan, const char *output);

/* For a run that left one, or NULL when all went well. @wait_status is perf's, which passes on the
 * program's. */
PsRecordProblem *ps_record_problem_for_success (const char *output, int wait_status);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRecordProblem, ps_record_problem_free)

G_END_DECLS
