#pragma once

#include "ps-cursor.h"
#include "ps-unwind-abi.h"

G_BEGIN_DECLS

/* The little that a walk reads from machine code where no unwind table speaks. Each function takes
 * a cursor over a whole ELF file, placed at the address in question. */

typedef enum
{
  PS_CODE_PLAIN,
  PS_CODE_NO_FRAME,      /* the return address is where the call put it */
  PS_CODE_PUSHED_FP,     /* the same, under the saved frame pointer */
  PS_CODE_SIGNAL_RETURN, /* the start of the trampoline that signal handlers return to */
} PsCodeShape;

/* @code must be at the start of an instruction. */
PsCodeShape ps_unwind_code_get_shape (PsCursor code, const PsUnwindAbi *abi);

/* FALSE when no call instruction ends at @code, which then is no return address. */
gboolean ps_unwind_code_follows_call (PsCursor code, const PsUnwindAbi *abi);

/* Whether the @length bytes before @code may set up a frame or move the stack pointer. */
gboolean ps_unwind_code_may_make_frame (PsCursor code, const PsUnwindAbi *abi, gsize length);

/* Whether they may store aarch64's link register, as a function must before it makes a call. */
gboolean ps_unwind_code_may_save_link (PsCursor code, gsize length);

G_END_DECLS
