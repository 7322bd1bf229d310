#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

#define PS_TYPE_PROCESS_PICKER (ps_process_picker_get_type ())

G_DECLARE_FINAL_TYPE (PsProcessPicker, ps_process_picker, PS, PROCESS_PICKER, AdwBin)

/* Shows a dialog of the running processes, and writes the id of the chosen one into @target. */
void ps_process_picker_present (GtkEditable *target);

G_END_DECLS
