#pragma once

#include "ps-recorder.h"
#include "ps-window.h"

G_BEGIN_DECLS

#define PS_TYPE_RECORD_DIALOG (ps_record_dialog_get_type ())

/* Runs perf and opens what it recorded. */
G_DECLARE_FINAL_TYPE (PsRecordDialog, ps_record_dialog, PS, RECORD_DIALOG, AdwBin)

/* Each window has one at most. It starts with the options, or with the output of the run that
 * made the window's recording. */
void ps_record_dialog_present (PsWindow *window, gboolean show_output);

G_END_DECLS
