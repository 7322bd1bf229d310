#pragma once

#include "ps-binary.h"
#include "ps-flow.h"

G_BEGIN_DECLS

/* Link-time addresses. */
typedef struct
{
  guint64 start, size;
} PsCodeRange;

typedef enum
{
  PS_SYNTAX_ATT,
  PS_SYNTAX_INTEL,
} PsSyntax;

static inline gboolean
ps_arch_has_two_syntaxes (PsArch arch)
{
  return arch == PS_ARCH_X86_64 || arch == PS_ARCH_I386;
}

typedef struct
{
  guint64 address;
  const char *text; /* safe to show */
  guint64 target;   /* of a direct jump or call, or zero */
  PsFlow flow;
} PsDecoded;

typedef struct
{
  PsArch arch;
  GArray *instructions; /* PsDecoded, rising */
  GStringChunk *strings;
} PsDisassembly;

/* Runs objdump on @ranges, which rise and lie apart. It blocks. @objdump is the program to run;
 * with NULL it is PERFSCOPE_OBJDUMP, or else the first installed one that knows the architecture.
 */
PsDisassembly *ps_disassemble (PsBinary *binary,
                               const GArray *ranges,
                               PsSyntax syntax,
                               const char *objdump,
                               GCancellable *cancellable,
                               GError **error);
void ps_disassembly_free (PsDisassembly *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDisassembly, ps_disassembly_free)

G_END_DECLS
