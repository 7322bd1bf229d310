#pragma once

#include <adwaita.h>

#include "ps-record-setup.h"

G_BEGIN_DECLS

#define PS_TYPE_RECORD_FORM (ps_record_form_get_type ())

/* Edits its "setup". It emits "submitted" for Enter in a field. */
G_DECLARE_FINAL_TYPE (PsRecordForm, ps_record_form, PS, RECORD_FORM, AdwBin)

/* Call it once. @setup gets the options that were last saved. */
void ps_record_form_set_setup (PsRecordForm *self, PsRecordSetup *setup);

/* Focuses the command, or the process id. */
void ps_record_form_focus (PsRecordForm *self);

void ps_record_form_save (PsRecordForm *self);

G_END_DECLS
