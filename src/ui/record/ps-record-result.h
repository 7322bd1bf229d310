#pragma once

#include "ps-recorder.h"
#include "ps-window.h"

G_BEGIN_DECLS

/* Opens the first recording of @recorder, and offers its output and a comparison with the recording
 * before: the one that @near was made from, or else that of the suggested name before. */
void ps_record_result_open (PsRecorder *recorder, GtkWindow *near);

/* The one whose recording was opened in @window, or NULL. */
PsRecorder *ps_record_result_get_recorder (PsWindow *window);

/* Takes up that offer, with all runs on each side. */
void ps_record_result_compare (PsWindow *window);

G_END_DECLS
