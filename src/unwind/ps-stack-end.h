#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Why a stack has no more frames. Packs store these values, so new ones go last. */
typedef enum
{
  PS_STACK_END_NO_CHAIN,   /* only the sampled address was recorded */
  PS_STACK_END_COMPLETE,   /* unwound to the thread's first frame, or a kernel thread's chain */
  PS_STACK_END_CHAIN,      /* the recorded chain ends here, and there was room for more */
  PS_STACK_END_CHAIN_FULL, /* the kernel's limit on chains, or ours */
  PS_STACK_END_LBR_FULL,
  PS_STACK_END_COPY_FULL, /* the stack copy ran out */
  PS_STACK_END_NO_COPY,   /* the kernel could not copy the stack, or the part that comes next */
  PS_STACK_END_NO_BINARY, /* the last frame's binary is missing, and so are its unwind tables */
  PS_STACK_END_NO_RULE,   /* no unwind table covers the last frame, nor does a frame pointer */
  PS_STACK_END_BAD_FRAME, /* the next return address is in no mapping, or the stack goes nowhere */
  PS_STACK_END_UNSUPPORTED,   /* we cannot unwind this architecture */
  PS_STACK_END_OTHER_STACK,   /* the callers are on a stack that was not copied */
  PS_STACK_END_NO_USER_CHAIN, /* the kernel deferred the user frames, and they never came */
  PS_STACK_END_RETURNED,      /* a precise sample of a return, to a caller that cannot be told */
  PS_N_STACK_ENDS,
} PsStackEnd;

/* A word for machine output, and a translated sentence. */
const char *ps_stack_end_to_string (PsStackEnd end);
const char *ps_stack_end_describe (PsStackEnd end);

G_END_DECLS
