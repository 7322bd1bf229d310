#include "ps-unwind-expression.h"

#include <dwarf.h>

#define MAX_DEPTH 32
#define MAX_STEPS 512 /* branches can loop */
#define BRANCH_SIZE 3 /* the opcode and a 16-bit distance, which counts from their end */

typedef struct
{
  const PsUnwindState *state;
  guint64 values[MAX_DEPTH];
  guint depth;
  PsUnwindResult result; /* the first failure stays */
} Machine;

static void
note_result (Machine *self, PsUnwindResult result)
{
  if (self->result == PS_UNWIND_OK)
    self->result = result;
}

static void
push (Machine *self, guint64 value)
{
  if (self->depth < MAX_DEPTH)
    self->values[self->depth++] = ps_unwind_state_wrap (self->state, value);
  else
    note_result (self, PS_UNWIND_UNKNOWN);
}

static guint64
peek (Machine *self, guint64 from_top)
{
  if (from_top < self->depth)
    return self->values[self->depth - 1 - from_top];

  note_result (self, PS_UNWIND_UNKNOWN);
  return 0;
}

static guint64
pop (Machine *self)
{
  guint64 value = peek (self, 0);

  self->depth -= self->depth > 0;
  return value;
}

static gint64
to_signed (const Machine *self, guint64 value)
{
  return self->state->abi->word_size == 4 ? (gint32) value : (gint64) value;
}

static void
push_register (Machine *self, guint64 reg, guint64 offset)
{
  guint64 value = 0;

  note_result (self, ps_unwind_state_get (self->state, reg, &value));
  push (self, value + offset);
}

static void
dereference (Machine *self, guint64 size)
{
  guint64 address = pop (self);
  guint64 value = 0;

  if (size == 1 || size == 2 || size == 4 || size == 8)
    note_result (self, ps_unwind_state_read (self->state, address, size, &value));
  else
    note_result (self, PS_UNWIND_UNKNOWN);
  push (self, value);
}

/* Moves the top value down under the @count - 1 values below it. */
static void
rotate (Machine *self, guint count)
{
  guint64 top = peek (self, 0);

  peek (self, count - 1);
  if (self->result != PS_UNWIND_OK)
    return;

  for (guint i = 1; i < count; i++)
    self->values[self->depth - i] = self->values[self->depth - i - 1];
  self->values[self->depth - count] = top;
}

static guint64
apply_binary (Machine *self, guint8 atom)
{
  guint64 b = pop (self);
  guint64 a = pop (self);
  gint64 signed_a = to_signed (self, a);
  gint64 signed_b = to_signed (self, b);

  switch (atom)
    {
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_xor:
      return a ^ b;
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_shra:
      return signed_a >> MIN (b, 63);
    case DW_OP_eq:
      return a == b;
    case DW_OP_ne:
      return a != b;
    case DW_OP_lt:
      return signed_a < signed_b;
    case DW_OP_le:
      return signed_a <= signed_b;
    case DW_OP_gt:
      return signed_a > signed_b;
    case DW_OP_ge:
      return signed_a >= signed_b;
    case DW_OP_div:
      if (b != 0)
        return signed_b == -1 ? -a : (guint64) (signed_a / signed_b);
      break;
    case DW_OP_mod:
      if (b != 0)
        return a % b;
      break;
    default:
      break;
    }

  note_result (self, PS_UNWIND_UNKNOWN);
  return 0;
}

static void
apply (Machine *self, const Dwarf_Op *op, const guint64 *cfa)
{
  guint64 value;

  switch (op->atom)
    {
    case DW_OP_lit0 ... DW_OP_lit31:
      push (self, op->atom - DW_OP_lit0);
      break;
    case DW_OP_const1u ... DW_OP_consts: /* libdw has extended the signed ones */
      push (self, op->number);
      break;
    case DW_OP_reg0 ... DW_OP_reg31:
      push_register (self, op->atom - DW_OP_reg0, 0);
      break;
    case DW_OP_regx:
      push_register (self, op->number, 0);
      break;
    case DW_OP_breg0 ... DW_OP_breg31:
      push_register (self, op->atom - DW_OP_breg0, op->number);
      break;
    case DW_OP_bregx:
      push_register (self, op->number, op->number2);
      break;
    case DW_OP_call_frame_cfa:
      if (cfa != NULL)
        push (self, *cfa);
      else
        note_result (self, PS_UNWIND_UNKNOWN);
      break;
    case DW_OP_deref:
      dereference (self, self->state->abi->word_size);
      break;
    case DW_OP_deref_size:
      dereference (self, op->number);
      break;
    case DW_OP_dup:
      push (self, peek (self, 0));
      break;
    case DW_OP_over:
      push (self, peek (self, 1));
      break;
    case DW_OP_pick:
      push (self, peek (self, op->number));
      break;
    case DW_OP_drop:
      pop (self);
      break;
    case DW_OP_swap:
      rotate (self, 2);
      break;
    case DW_OP_rot:
      rotate (self, 3);
      break;
    case DW_OP_abs:
      value = pop (self);
      push (self, to_signed (self, value) < 0 ? -value : value);
      break;
    case DW_OP_neg:
      push (self, -pop (self));
      break;
    case DW_OP_not:
      push (self, ~pop (self));
      break;
    case DW_OP_plus_uconst:
      push (self, pop (self) + op->number);
      break;
    case DW_OP_nop:
    case DW_OP_stack_value:
      break;
    default:
      push (self, apply_binary (self, op->atom));
      break;
    }
}

/* The index of the operation that @branch goes to. libdw gives no length for the last operation,
 * so any target after its start is the end. */
static gsize
find_target (Machine *self, const Dwarf_Op *ops, gsize n_ops, const Dwarf_Op *branch)
{
  gint64 target = (gint64) (branch->offset + BRANCH_SIZE + (guint64) (gint16) branch->number);

  for (gsize i = 0; target >= 0 && i < n_ops; i++)
    if (ops[i].offset == (guint64) target)
      return i;

  if (target < 0 || (guint64) target < ops[n_ops - 1].offset)
    note_result (self, PS_UNWIND_UNKNOWN);
  return n_ops;
}

PsUnwindResult
ps_unwind_expression_run (const Dwarf_Op *ops,
                          gsize n_ops,
                          const PsUnwindState *state,
                          const guint64 *cfa,
                          guint64 *value)
{
  Machine machine = { .state = state };
  gsize next = 0;

  for (guint steps = 0; next < n_ops && machine.result == PS_UNWIND_OK; steps++)
    {
      const Dwarf_Op *op = &ops[next++];

      if (steps == MAX_STEPS)
        return PS_UNWIND_UNKNOWN;

      if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
        apply (&machine, op, cfa);
      else if (op->atom == DW_OP_skip || pop (&machine) != 0)
        next = find_target (&machine, ops, n_ops, op);
    }

  *value = pop (&machine);
  return machine.result;
}
