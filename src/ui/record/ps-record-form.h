#pragma once

#include <adwaita.h>

#include "ps-record-plan.h"

G_BEGIN_DECLS

#define PS_TYPE_RECORD_FORM (ps_record_form_get_type ())

/* The options of a recording. It starts with those that were last saved. Signals:
 *
 *   changed ()
 *   submitted ()   Enter in a field
 */
G_DECLARE_FINAL_TYPE (PsRecordForm, ps_record_form, PS, RECORD_FORM, AdwBin)

/* Also moves a suggested file name on, if that file has come to exist. */
void ps_record_form_refresh (PsRecordForm *self, const PsRecordHost *host);
void ps_record_form_set_attach (PsRecordForm *self, gboolean attach);

/* Focuses the command, or the process id. */
void ps_record_form_focus (PsRecordForm *self);

/* The strings are valid until the next change. */
PsRecordOptions ps_record_form_get_options (PsRecordForm *self);
void ps_record_form_save (PsRecordForm *self);

G_END_DECLS
