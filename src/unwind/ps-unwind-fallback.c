/* Steps through code that no unwind table covers. A step is taken only on evidence: the stack is
 * never scanned for words that look like return addresses. */

#include "ps-unwind-walk-private.h"

/* How far after a function's start we still believe that an address belongs to it. */
#define MAX_FRAMELESS_SIZE 4096

/* A frame pointer further above the copy than this is taken for some other value. */
#define MAX_CHAIN_REACH (1 << 20)

/* Where the kernel saves the interrupted registers, from the stack pointer that a handler returns
 * with: struct ucontext on x86-64, and struct rt_sigframe on aarch64. */
#define X86_64_SAVED_REGISTERS 40
#define A64_SAVED_REGISTERS 312
#define A64_SAVED_EXTENSIONS 592
#define A64_FPSIMD_MAGIC 0x46508001

static const guint8 x86_64_saved_order[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5,
                                             4, 6, 3,  1,  0,  2,  7,  16 };

static gboolean
has_code (PsSiteKind kind)
{
  return kind != PS_SITE_NO_BINARY && kind != PS_SITE_GENERATED;
}

gboolean
ps_walk_get_code (PsWalk *self, guint64 address, PsCursor *code)
{
  PsUnwindCode found = { 0 };

  return self->lookup (self->data, address, &found) && found.binary != NULL &&
         ps_unwind_tables_get_code (self->tables, found.binary, found.offset, code);
}

PsCodeShape
ps_walk_get_shape (PsWalk *self, guint64 address)
{
  PsUnwindSite *site = ps_walk_find_site (self, address - 1);
  PsCodeShape shape = PS_CODE_PLAIN;
  PsCursor code;

  if (site != NULL && site->shape != 0)
    return site->shape - 1;

  if (ps_walk_get_code (self, address, &code))
    shape = ps_unwind_code_get_shape (code, self->state.abi);
  if (site != NULL)
    site->shape = shape + 1;
  return shape;
}

static gboolean
can_return_to (PsWalk *self, PsUnwindSite *site)
{
  PsCursor code;

  if (site->call == PS_SITE_CALL_UNASKED)
    {
      gboolean possible = (site->rule != NULL && site->rule->is_signal_frame) ||
                          !ps_walk_get_code (self, site->address + 1, &code) ||
                          ps_unwind_code_follows_call (code, self->state.abi) ||
                          ps_unwind_code_get_shape (code, self->state.abi) == PS_CODE_SIGNAL_RETURN;

      site->call = possible ? PS_SITE_CALL_YES : PS_SITE_CALL_NO;
    }
  return site->call == PS_SITE_CALL_YES;
}

gboolean
ps_walk_is_stack_start (PsWalk *self, guint64 address)
{
  PsUnwindSite *site = ps_walk_find_site (self, address - 1);
  PsUnwindCode code = { 0 };

  return site != NULL && has_code (site->kind) && !can_return_to (self, site) &&
         self->lookup (self->data, address, &code) && code.binary != NULL &&
         ps_unwind_tables_starts_function (self->tables, code.binary, code.offset);
}

/* Whether the call before @return_address leads to the current address with no frame on the way. */
static gboolean
was_called_from (PsWalk *self, guint64 return_address)
{
  const PsUnwindAbi *abi = self->state.abi;
  guint64 pc = self->state.registers[abi->pc];
  guint64 length;
  PsInstruction call;
  PsCursor code;

  if (!ps_walk_get_code (self, return_address, &code) ||
      !ps_instruction_decode_call_before (&call, code, abi, return_address) ||
      call.operand != PS_OPERAND_DIRECT)
    return FALSE;

  length = pc - call.target;

  /* When the call itself lies on the way, its target is some function before this one. */
  if (length > MAX_FRAMELESS_SIZE || pc - return_address < length ||
      !ps_walk_get_code (self, pc, &code))
    return FALSE;
  if (!ps_unwind_code_may_make_frame (code, abi, length))
    return TRUE;

  /* With a link register, a leaf that takes room on the stack hides only the stack pointer. */
  if (abi->arch != PS_ARCH_AARCH64 || ps_unwind_code_may_save_link (code, length))
    return FALSE;
  self->state.known &= ~PS_UNWIND_BIT (abi->sp);
  return TRUE;
}

gboolean
ps_walk_find_frameless_caller (PsWalk *self, PsSiteKind kind, guint64 *return_address)
{
  const PsUnwindState *state = &self->state;
  const PsUnwindAbi *abi = state->abi;
  PsUnwindResult result;
  PsUnwindSite *site;

  if (!has_code (kind))
    return FALSE;

  result = abi->link != PS_UNWIND_NO_REGISTER
               ? ps_unwind_state_get (state, abi->link, return_address)
               : ps_unwind_state_read_word (state, state->registers[abi->sp], return_address);
  if (result != PS_UNWIND_OK || (site = ps_walk_find_call_site (self, return_address)) == NULL)
    return FALSE;
  if (abi->arch == PS_ARCH_ARM)
    return kind == PS_SITE_STUB;

  return can_return_to (self, site) &&
         (kind == PS_SITE_STUB ||
          ps_walk_get_shape (self, state->registers[abi->pc]) == PS_CODE_NO_FRAME ||
          was_called_from (self, *return_address));
}

/* The aarch64 trampoline is in the vdso, which another machine's recording seldom comes with. But
 * the kernel leaves marks: a magic number, and a frame record that repeats two saved registers. */
static gboolean
looks_like_aarch64_signal_frame (const PsUnwindState *state)
{
  const PsUnwindAbi *abi = state->abi;
  guint64 sp, fp, magic, saved, recorded;

  if (ps_unwind_state_get (state, abi->sp, &sp) != PS_UNWIND_OK ||
      ps_unwind_state_get (state, abi->fp, &fp) != PS_UNWIND_OK ||
      ps_unwind_state_read (state, sp + A64_SAVED_EXTENSIONS, 4, &magic) != PS_UNWIND_OK ||
      magic != A64_FPSIMD_MAGIC)
    return FALSE;

  /* The record is above the 4 KiB that are kept for extensions, and may be beyond the copy. */
  return ps_unwind_state_read (state, sp + A64_SAVED_REGISTERS + abi->link * 8, 8, &saved) ==
             PS_UNWIND_OK &&
         fp > sp + A64_SAVED_EXTENSIONS &&
         (ps_unwind_state_read (state, fp + 8, 8, &recorded) != PS_UNWIND_OK || recorded == saved);
}

gboolean
ps_walk_leave_trampoline (PsWalk *self, PsSiteKind kind, PsUnwindResult *result)
{
  PsUnwindState *state = &self->state;
  const PsUnwindAbi *abi = state->abi;
  gboolean is_a64 = abi->arch == PS_ARCH_AARCH64;
  guint64 saved =
      state->registers[abi->sp] + (is_a64 ? A64_SAVED_REGISTERS : X86_64_SAVED_REGISTERS);

  if (!(state->known & PS_UNWIND_BIT (abi->sp)))
    return FALSE;
  if (!(is_a64 && looks_like_aarch64_signal_frame (state)) &&
      !(has_code (kind) &&
        ps_walk_get_shape (self, state->registers[abi->pc]) == PS_CODE_SIGNAL_RETURN))
    return FALSE;

  *result = PS_UNWIND_OK;
  for (guint i = 0; i < abi->n_registers && *result == PS_UNWIND_OK; i++)
    {
      guint64 value = 0;

      *result = ps_unwind_state_read_word (state, saved + i * 8, &value);
      ps_unwind_state_set (state, is_a64 ? i : x86_64_saved_order[i], value);
    }
  return TRUE;
}

/* A frame record is the caller's frame pointer and then the return address. */
static PsUnwindResult
follow_record (PsWalk *self, PsSiteKind kind, guint64 record)
{
  PsUnwindState *state = &self->state;
  const PsUnwindAbi *abi = state->abi;
  guint64 next_record, return_address;
  PsUnwindResult result;
  PsUnwindSite *site;

  if (record < state->registers[abi->sp] || record % abi->word_size != 0)
    return PS_UNWIND_UNKNOWN;

  result = ps_unwind_state_read_word (state, record, &next_record);
  if (result == PS_UNWIND_OK)
    result = ps_unwind_state_read_word (state, record + abi->word_size, &return_address);

  /* Code that omits frame pointers has anything in that register. It shows that the stack goes on
   * only where such a chain is to be expected. */
  if (result != PS_UNWIND_OK)
    return (self->on_chain || kind == PS_SITE_GENERATED) &&
                   record - state->stack_start < state->stack.size + MAX_CHAIN_REACH
               ? result
               : PS_UNWIND_UNKNOWN;

  site = ps_walk_find_call_site (self, &return_address);
  if (site == NULL || (has_code (site->kind) && !can_return_to (self, site)))
    return PS_UNWIND_UNKNOWN;

  /* With no code to check the address against, the other half of the record must be right. */
  if (site->kind == PS_SITE_NO_BINARY && next_record != 0 &&
      (next_record <= record || next_record - record > PS_UNWIND_MAX_FRAME_SIZE))
    return PS_UNWIND_UNKNOWN;

  /* On aarch64 the record may be anywhere in the frame, so this is only a lower bound. */
  state->registers[abi->sp] = record + 2 * abi->word_size;
  state->known = abi->link == PS_UNWIND_NO_REGISTER ? PS_UNWIND_BIT (abi->sp) : 0;
  state->uncopied = 0;
  ps_unwind_state_set (state, abi->fp, next_record);
  ps_unwind_state_set (state, abi->pc, return_address);
  self->on_chain = TRUE;
  return PS_UNWIND_OK;
}

PsUnwindResult
ps_walk_leave_without_rule (PsWalk *self, PsSiteKind kind)
{
  PsUnwindState *state = &self->state;
  const PsUnwindAbi *abi = state->abi;
  guint64 value;
  PsUnwindResult result;

  if (self->interrupted && ps_walk_find_frameless_caller (self, kind, &value))
    {
      if (abi->link == PS_UNWIND_NO_REGISTER)
        state->registers[abi->sp] += abi->word_size;
      state->known &= abi->preserved | PS_UNWIND_BIT (abi->sp);
      ps_unwind_state_set (state, abi->pc, value);
      return PS_UNWIND_OK;
    }

  if (self->interrupted && has_code (kind) &&
      ps_walk_get_shape (self, state->registers[abi->pc]) == PS_CODE_PUSHED_FP)
    return follow_record (self, kind, state->registers[abi->sp]);

  result = ps_unwind_state_get (state, abi->fp, &value);
  return result == PS_UNWIND_OK ? follow_record (self, kind, value) : result;
}
