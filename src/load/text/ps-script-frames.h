#pragma once

#include "ps-script-line.h"

G_BEGIN_DECLS

/* Makes stacks of the frame lines of `perf script`. Each distinct line is parsed once. */
typedef struct _PsScriptFrames PsScriptFrames;

PsScriptFrames *ps_script_frames_new (PsInterner *interner, PsStackTable *stacks);
void ps_script_frames_free (PsScriptFrames *self);

/* Adds the caller of the frames so far. FALSE when @text is no frame. */
gboolean ps_script_frames_add (PsScriptFrames *self, PsSlice text);

/* Gives the last frame its source line. FALSE when @text is none, or there is no frame for it. */
gboolean ps_script_frames_add_source (PsScriptFrames *self, PsSlice text);

guint ps_script_frames_get_depth (const PsScriptFrames *self);
void ps_script_frames_drop (PsScriptFrames *self);

/* The stack of the frames so far, which are dropped. PS_NONE when it is past a limit. */
guint32 ps_script_frames_take_stack (PsScriptFrames *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsScriptFrames, ps_script_frames_free)

G_END_DECLS
