#pragma once

#include "ps-annotation.h"

G_BEGIN_DECLS

/* The code of the hot functions of @selection, for a pack: their instructions, and of each source
 * file only their lines. @chosen is one more function to take, or PS_NONE. It blocks, and gives
 * NULL only when it is cancelled. @options may be NULL. */
PsEnclosedCode *ps_hot_code_collect (PsSelection *selection,
                                     guint32 chosen,
                                     const PsSymbolOptions *options,
                                     GCancellable *cancellable);

/* What @code holds, in translated lines: one for each function and each source file. */
GStrv ps_hot_code_describe (const PsEnclosedCode *code, const PsProfile *profile);

G_END_DECLS
