#pragma once

#include <glib-object.h>

#include "ps-record-plan.h"

G_BEGIN_DECLS

#define PS_TYPE_RECORD_SETUP (ps_record_setup_get_type ())

/* What the user is about to record, on this machine. Properties:
 *
 *   attach, system-wide
 *                   writable; they choose the target, and `attach` comes first
 *   command, pids, folder, output, events, function, extra, frequency, runs, duration, stacks,
 * waits writable, as in PsRecordOptions. Until it is written, `output` is a name that the folder
 * lacks hint            what to enter while the options make no plan; else NULL process-name,
 * stacks-description, waits-description
 */
G_DECLARE_FINAL_TYPE (PsRecordSetup, ps_record_setup, PS, RECORD_SETUP, GObject)

/* Looks at the machine again: the user may have installed perf or been given permission, and the
 * suggested file may have come to exist. */
void ps_record_setup_refresh (PsRecordSetup *self);

/* These are borrowed until the next change. The plan is NULL when there is a hint. */
const PsRecordOptions *ps_record_setup_get_options (PsRecordSetup *self);
const PsRecordHost *ps_record_setup_get_host (PsRecordSetup *self);
const PsRecordPlan *ps_record_setup_get_plan (PsRecordSetup *self);
const char *ps_record_setup_get_hint (PsRecordSetup *self);

G_END_DECLS
