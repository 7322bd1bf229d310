#pragma once

#include "ps-record-problem.h"

G_BEGIN_DECLS

/* The place of one recording, from before perf runs until it is known what came of it. */
typedef struct
{
  const char *path;
  char *replaced; /* where the file that was there is for now, or NULL */
} PsRecordOutput;

/* @code is an errno. */
PsRecordProblem *ps_record_output_explain (const char *path, int code);

/* Makes an empty file at @path, which is borrowed. Unless there is a problem, settle it later. */
PsRecordProblem *ps_record_output_claim (PsRecordOutput *self, const char *path, gboolean replace);

gboolean ps_record_output_is_finished (const PsRecordOutput *self);

/* Keeps the new file, or else puts back what was there. */
void ps_record_output_settle (PsRecordOutput *self, gboolean keep);

G_END_DECLS
