#pragma once

#include "ps-binary.h"

G_BEGIN_DECLS

/* Link-time addresses. */
typedef struct
{
  guint64 start, size;
} PsCodeRange;

/* Runs objdump on one binary. It blocks, and one thread uses it at a time. */
typedef struct _PsDisassembler PsDisassembler;

/* @text is safe to show, and valid during the call only. @target is where a direct jump or call
 * goes, or zero. */
typedef void (*PsInstructionFunc) (guint64 address,
                                   const char *text,
                                   guint64 target,
                                   gpointer data);

/* Give it a new @binary, whose search checks the build id once more: the file may have been rebuilt
 * since the recording was read. @objdump is the program to run; with NULL it is PERFSCOPE_OBJDUMP,
 * or else the first installed one that knows the binary's architecture. */
PsDisassembler *ps_disassembler_new (PsBinary *binary, const char *objdump, GError **error);
void ps_disassembler_free (PsDisassembler *self);

/* Calls @func for each instruction of @range, in order. On failure it is not called. */
gboolean ps_disassembler_run (PsDisassembler *self,
                              PsCodeRange range,
                              PsInstructionFunc func,
                              gpointer data,
                              GCancellable *cancellable,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDisassembler, ps_disassembler_free)

G_END_DECLS
