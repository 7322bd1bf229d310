#pragma once

#include <elfutils/libdw.h>

#include "ps-arch.h"
#include "ps-code-map.h"

G_BEGIN_DECLS

/* The unwind table of one piece of generated code, to be asked about run-time addresses. It belongs
 * to one thread. */
typedef struct
{
  Dwarf_CFI *cfi;
  guint16 machine; /* EM_* */

  /*< private >*/
  Elf *elf;
  gpointer image;
} PsJitCfi;

/* NULL when @piece has no table, or none that can be read for @arch. */
PsJitCfi *ps_jit_cfi_new (const PsCodePiece *piece, PsArch arch);

/* The same for a line of the map that `python -X perf` writes, whose code is always the same. */
PsJitCfi *ps_jit_cfi_new_for_python (const PsCodePiece *piece, PsArch arch);

void ps_jit_cfi_free (PsJitCfi *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsJitCfi, ps_jit_cfi_free)

G_END_DECLS
