#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_TRANSCRIPT_MAX_LINES 500
#define PS_TRANSCRIPT_MAX_LINE_LENGTH 1000

/* The last lines that a program wrote to a terminal, without escape sequences. */
typedef struct _PsTranscript PsTranscript;

PsTranscript *ps_transcript_new (void);
void ps_transcript_free (PsTranscript *self);

/* @bytes may be anything, and may end within a character or a sequence. */
void ps_transcript_append (PsTranscript *self, const char *bytes, gsize size);

/* Safe to show as plain text. It starts with a line of "…" when earlier lines were dropped. */
char *ps_transcript_dup_text (const PsTranscript *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTranscript, ps_transcript_free)

G_END_DECLS
