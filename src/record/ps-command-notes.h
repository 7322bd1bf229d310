#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_COMMAND_NOTES_SUFFIX ".commands"

/* The command lines of a recording's processes, which perf does not record. They lie beside it, in
 * RECORDING.commands, and not in it: arguments can hold secrets, and whoever passes a recording on
 * should not pass them on unawares. */
typedef struct _PsCommandNotes PsCommandNotes;

PsCommandNotes *ps_command_notes_new (void);
void ps_command_notes_free (PsCommandNotes *self);

/* For one process under one name. Both texts must be safe to show. */
void ps_command_notes_add (PsCommandNotes *self, int pid, const char *name, const char *command);

/* As a shell needs it, and safe to show. NULL when it was not seen, or when the id and the name
 * were used for two commands. */
const char *ps_command_notes_find (const PsCommandNotes *self, int pid, const char *name);

/* For the finished file @recording. Only its owner may read them. They replace earlier notes, and
 * no other file. */
gboolean ps_command_notes_write (const PsCommandNotes *self, const char *recording, GError **error);

/* NULL when @recording has none, or they were made for another recording of that name. */
PsCommandNotes *ps_command_notes_read (const char *recording);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsCommandNotes, ps_command_notes_free)

G_END_DECLS
