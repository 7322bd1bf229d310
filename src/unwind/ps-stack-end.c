#include "config.h"

#include "ps-stack-end.h"

#include <glib/gi18n.h>

static const struct
{
  const char *word, *description;
} stack_ends[PS_N_STACK_ENDS] = {
  [PS_STACK_END_NO_CHAIN] = { "no-chain", N_ ("Only the sampled address was recorded.") },
  [PS_STACK_END_COMPLETE] = { "complete", N_ ("The stack is complete.") },
  [PS_STACK_END_CHAIN] = { "chain", N_ ("The recorded chain ends here.") },
  [PS_STACK_END_CHAIN_FULL] = { "chain-full", N_ ("The chain reached its length limit.") },
  [PS_STACK_END_LBR_FULL] = { "lbr-full", N_ ("The processor’s branch record was full.") },
  [PS_STACK_END_COPY_FULL] = { "copy-full", N_ ("The copy of the stack ran out.") },
  [PS_STACK_END_NO_COPY] = { "no-copy", N_ ("The kernel could not copy the user stack.") },
  [PS_STACK_END_NO_BINARY] = { "no-binary", N_ ("The last frame’s binary is missing, so it cannot "
                                                "be unwound.") },
  [PS_STACK_END_NO_RULE] = { "no-rule", N_ ("No unwind table covers the last frame.") },
  [PS_STACK_END_BAD_FRAME] = { "bad-frame", N_ ("The next frame does not lead to mapped code.") },
  [PS_STACK_END_UNSUPPORTED] = { "unsupported",
                                 N_ ("Stacks of this architecture cannot be unwound.") },
  [PS_STACK_END_OTHER_STACK] = { "other-stack",
                                 N_ ("The callers are on another stack, which was not copied.") },
  [PS_STACK_END_NO_USER_CHAIN] = { "no-user-chain", N_ ("The user frames were deferred, and are "
                                                        "not in the recording.") },
  [PS_STACK_END_RETURNED] = { "returned", N_ ("The function had just returned, and its caller "
                                              "cannot be told.") },
};

const char *
ps_stack_end_to_string (PsStackEnd end)
{
  g_return_val_if_fail (end < PS_N_STACK_ENDS, NULL);

  return stack_ends[end].word;
}

const char *
ps_stack_end_describe (PsStackEnd end)
{
  g_return_val_if_fail (end < PS_N_STACK_ENDS, NULL);

  return _ (stack_ends[end].description);
}
