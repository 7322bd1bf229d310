#pragma once

#include "ps-code-pane.h"
#include "ps-session.h"

G_BEGIN_DECLS

#define PS_TYPE_SOURCE_MODEL (ps_source_model_get_type ())

/* The source and the assembly of a session's function, whose cursors follow each other. It works in
 * the background, and only when it is asked to update. Main thread only. Properties:
 *
 *   source, assembly              the two PsCodePanes
 *   function, summary             the PsFunctionInfo that is shown, and its cost
 *   status                        of the row that was chosen last
 *   skid, has-skid
 *   file                          as the debug information has it, or ""; writable
 *   has-file, file-label, file-tooltip
 *   needs-locating                the file is missing or in doubt
 *   can-edit                      it is a file on this machine
 *   syntax                        "att" or "intel"; writable
 *   has-two-syntaxes
 *   shows-assembly                objdump runs only while this is set; writable
 *   disassembling
 */
G_DECLARE_FINAL_TYPE (PsSourceModel, ps_source_model, PS, SOURCE_MODEL, GObject)

/* Shows the selected function of @session, which must have code. The model keeps the session. */
void ps_source_model_update (PsSourceModel *self, PsSession *session);

/* Lets go of the profile, and of the debug information that was kept for it. */
void ps_source_model_clear (PsSourceModel *self);

/* Where the next update opens @function; with no @file, at its hottest line. */
void ps_source_model_aim (PsSourceModel *self, guint32 function, const char *file, guint32 line);

/* The same for a frame of @profile. */
void ps_source_model_aim_at_frame (PsSourceModel *self, const PsProfile *profile, PsFrame frame);

/* The line at the cursor. `file` is NULL when there is none. */
PsSourceLine ps_source_model_get_place (PsSourceModel *self);

/* The same as "PATH:LINE", with the path where the file was found. There must be a file. */
char *ps_source_model_dup_location (PsSourceModel *self);

/* Where its file was read, in raw bytes; or NULL. */
const char *ps_source_model_get_path (PsSourceModel *self);

/* A menu section for the function's own files, or for those of inlined code. Each item gives a name
 * to @action. */
GMenuModel *ps_source_model_list_files (PsSourceModel *self, gboolean inlined, const char *action);

/* Whether @profile has any code to show. For a recording, the notes say how to get what is
 * missing. */
gboolean ps_source_model_applies (const PsProfile *profile);

/* Only functions that have cost are shown. If the query leaves @function none, its event becomes
 * @event and its filters go, as one step that can be undone. */
void ps_source_model_ensure_cost (PsSession *session, guint32 function, const char *event);

G_END_DECLS
