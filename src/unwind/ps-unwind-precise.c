/* A precise sample on Intel has the address of an instruction that has just run, and the registers
 * from after it. The rule for that address is for the registers from before it. */

#include "ps-unwind-walk-private.h"

/* The binaries that are searched for a caller are those that this much of the stack leads into. */
#define MAX_BINARIES 4
#define SEARCHED_WORDS 128

/* Each of them is tried for each sample. */
#define MAX_CALLS 1024

static PsUnwindSite *
decode_site (PsWalk *self, guint64 address)
{
  PsUnwindSite *site = ps_walk_find_site (self, address);
  PsInstruction instruction;
  PsCursor code;

  if (site != NULL && site->rule != NULL && site->size == 0 &&
      ps_walk_get_code (self, address, &code) &&
      ps_instruction_decode (&instruction, code, self->state.abi, address))
    {
      site->size = instruction.size;
      site->instruction = instruction.kind;
    }
  return site != NULL && site->size != 0 ? site : NULL;
}

gboolean
ps_walk_undo_instruction (PsWalk *self, const PsUnwindRule **rule)
{
  PsUnwindState *state = &self->state;
  guint64 pc = state->registers[state->abi->pc], *sp = &state->registers[state->abi->sp], top;
  const PsUnwindSite *site = decode_site (self, pc);

  if (site == NULL || site->instruction == PS_INSTRUCTION_JUMP)
    return TRUE;
  if (site->instruction == PS_INSTRUCTION_RETURN)
    return FALSE;

  if (site->instruction == PS_INSTRUCTION_CALL)
    {
      if (ps_unwind_state_read_word (state, *sp, &top) == PS_UNWIND_OK && top == pc + site->size)
        *sp += state->abi->word_size;
    }
  else if ((site = ps_walk_find_site (self, pc + site->size)) != NULL && site->rule != NULL)
    *rule = site->rule;
  return TRUE;
}

typedef enum
{
  FIT_NONE,
  FIT_SIZE, /* a return address lies where the function's frame would end */
  FIT_CALL, /* and its call names the function */
} Fit;

/* How well the stack agrees with a return to @next, in the function that starts at @function. */
static Fit
try_caller (PsWalk *self, guint64 next, guint64 function)
{
  const PsUnwindSite *site = ps_walk_find_site (self, next - 1);
  const PsUnwindRule *rule = site != NULL ? site->rule : NULL;
  PsUnwindState state = self->state;
  PsInstruction call;
  PsCursor code;
  guint64 above;

  if (rule == NULL || ps_unwind_rule_apply (rule, &state, FALSE) != PS_UNWIND_OK)
    return FIT_NONE;

  above = state.registers[state.abi->pc];
  if (ps_walk_find_site (self, above - 1) == NULL)
    return FIT_NONE;
  if (!ps_walk_get_code (self, above, &code))
    return FIT_SIZE;
  if (!ps_instruction_decode_call_before (&call, code, state.abi, above))
    return FIT_NONE;
  if (call.operand != PS_OPERAND_DIRECT)
    return FIT_SIZE;
  if (call.target == function)
    return FIT_CALL;

  /* A stub, or a function that goes straight on to another, may lead anywhere. */
  return ps_walk_get_shape (self, call.target) == PS_CODE_NO_FRAME ? FIT_SIZE : FIT_NONE;
}

typedef struct
{
  Fit fit;
  guint64 next, function;
  gboolean several_calls, several_functions;
  gboolean has_others;
} Choice;

/* Tries the calls to @leaf in the binary of @code, which is at @address. */
static void
try_binary (PsWalk *self,
            const PsUnwindCode *leaf,
            const PsUnwindCode *code,
            guint64 address,
            Choice *choice)
{
  const PsCallers *callers = ps_call_index_find (ps_unwind_tables_get_call_index (self->tables),
                                                 code->binary, leaf->binary, leaf->offset);
  guint64 bias = address - code->offset;

  choice->has_others |= callers->has_others || callers->calls->len > MAX_CALLS;
  for (guint i = 0; i < MIN (callers->calls->len, MAX_CALLS); i++)
    {
      const PsIndexedCall *call = &g_array_index (callers->calls, PsIndexedCall, i);
      Fit fit = try_caller (self, call->next + bias, call->function + bias);

      if (fit > choice->fit)
        *choice = (Choice){ fit, call->next + bias, call->function + bias,
                            .has_others = choice->has_others };
      else if (fit == choice->fit)
        {
          choice->several_calls = TRUE;
          choice->several_functions |= call->function + bias != choice->function;
        }
    }
}

gboolean
ps_walk_find_returned_to (PsWalk *self, PsUnwoundFrame *frame)
{
  PsUnwindState *state = &self->state;
  guint64 address = state->registers[state->abi->pc];
  const PsBinary *tried[MAX_BINARIES];
  PsUnwindCode leaf = { 0 };
  Choice choice = { FIT_NONE };
  guint n_tried = 0;

  self->by_rules = FALSE;
  self->lookup (self->data, address, &leaf);

  for (guint64 i = 0; i < SEARCHED_WORDS && n_tried < MAX_BINARIES && choice.fit != FIT_CALL; i++)
    {
      PsUnwindCode code = { 0 };
      gboolean is_new = self->lookup (self->data, address, &code) && code.binary != NULL;

      for (guint k = 0; k < n_tried; k++)
        is_new &= tried[k] != code.binary;
      if (is_new)
        {
          tried[n_tried++] = code.binary;
          try_binary (self, &leaf, &code, address, &choice);
        }

      if (ps_unwind_state_read_word (state, state->stack_start + 8 * i, &address) != PS_UNWIND_OK)
        break;
    }

  /* Any function may have a frame of that size, so the size counts only if all callers are known.
   */
  if (choice.fit == FIT_NONE || choice.several_functions ||
      (choice.fit == FIT_SIZE && choice.has_others))
    return FALSE;

  choice.several_calls |= choice.has_others;
  ps_unwind_state_set (state, state->abi->pc, choice.next);
  *frame = (PsUnwoundFrame){ choice.several_calls ? choice.function : choice.next,
                             choice.several_calls, .inferred = TRUE };
  return TRUE;
}
