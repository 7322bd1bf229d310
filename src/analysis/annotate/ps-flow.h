#pragma once

#include "ps-arch.h"

G_BEGIN_DECLS

/* Where the processor goes after an instruction. Packs hold these numbers. */
typedef enum
{
  PS_FLOW_NEXT,
  PS_FLOW_PADDING, /* the same, but it may never run */
  PS_FLOW_CALL,
  PS_FLOW_CONDITIONAL,
  PS_FLOW_JUMP,
  PS_FLOW_SWITCH, /* a jump through a table, to places in the same function */
  PS_FLOW_END,    /* a return, a trap, or a call that does not return */
  PS_N_FLOWS,
} PsFlow;

gboolean ps_flow_is_known (PsArch arch);

/* From the text of either objdump, in either syntax. It never gives PS_FLOW_SWITCH, and every call
 * is PS_FLOW_CALL. */
PsFlow ps_flow_from_text (PsArch arch, const char *text);

/* Whether the instruction picks an entry of a table, as one does shortly before a switch's jump. */
gboolean ps_text_indexes_table (PsArch arch, const char *text);

/* Whether the function of this name is one of the runtimes' that never return to their caller. */
gboolean ps_function_never_returns (const char *name);

static inline gboolean
ps_flow_goes_on (PsFlow flow)
{
  return flow <= PS_FLOW_CONDITIONAL;
}

static inline gboolean
ps_flow_is_jump (PsFlow flow)
{
  return flow >= PS_FLOW_CONDITIONAL && flow <= PS_FLOW_SWITCH;
}

G_END_DECLS
