#include "ps-id-map.h"
#include "ps-unwind-walk-private.h"

#define CACHE_BITS 14

/* What the shared tables said, which holds for every process that maps the binary. */
typedef struct
{
  const PsBinary *binary;
  const PsUnwindRule *rule;
  guint64 offset : 48; /* a higher one is not kept */
  guint64 word_size : 8, kind : 8;
} Answer;

struct _PsUnwinder
{
  PsUnwindTables *tables;
  gboolean by_rules;

  /* Both are direct-mapped. */
  PsUnwindSite sites[1 << CACHE_BITS];
  Answer answers[1 << CACHE_BITS];

  /* More of each hash. A short process mostly misses, and need not wait for memory to know. */
  guint8 tags[1 << CACHE_BITS];
};

PsUnwinder *
ps_unwinder_new (PsUnwindTables *tables)
{
  PsUnwinder *self = ps_new_zeroed (1, sizeof *self);

  self->tables = tables;
  return self;
}

void
ps_unwinder_free (PsUnwinder *self)
{
  g_free (self);
}

G_NO_INLINE static PsUnwindSite *
fill_site (PsWalk *self, PsUnwindSite *site, guint64 address)
{
  const PsUnwindAbi *abi = self->state.abi;
  PsUnwindCode code = { 0 };
  Answer *answer;

  if (!self->lookup (self->data, address, &code))
    {
      self->by_rules = FALSE;
      return NULL;
    }

  *site =
      (PsUnwindSite){ address, NULL, self->space, code.token, abi->word_size, PS_SITE_GENERATED };
  if (code.jit != NULL && ps_jit_has_cfi (code.jit))
    site->kind =
        ps_unwind_tables_find_generated (self->tables, code.jit, abi, address, &site->rule);
  if (code.binary == NULL)
    return site;

  answer = &self->unwinder
                ->answers[ps_hash64 ((guintptr) code.binary + code.offset) >> (64 - CACHE_BITS)];
  if (answer->binary != code.binary || answer->offset != code.offset ||
      answer->word_size != abi->word_size)
    {
      *answer = (Answer){ code.offset >> 48 == 0 ? code.binary : NULL, NULL, code.offset,
                          abi->word_size };
      answer->kind =
          ps_unwind_tables_find (self->tables, code.binary, abi, code.offset, &answer->rule);
    }

  site->rule = answer->rule;
  site->kind = answer->kind;
  return site;
}

static inline PsUnwindSite *
find_site (PsWalk *self, guint64 address)
{
  guint64 hash =
      (address + ((guint64) self->space << 24)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  PsUnwindSite *site = &self->unwinder->sites[hash >> (64 - CACHE_BITS)];
  guint8 *known_tag = &self->unwinder->tags[hash >> (64 - CACHE_BITS)];
  guint8 tag = hash >> (56 - CACHE_BITS);

  if (G_LIKELY (*known_tag == tag && site->address == address && site->space == self->space &&
                site->word_size == self->state.abi->word_size))
    return site;

  *known_tag = tag;
  return fill_site (self, site, address);
}

PsUnwindSite *
ps_walk_find_site (PsWalk *self, guint64 address)
{
  return find_site (self, address);
}

/* A signature fills the bits of a return address that the kernel's address size leaves over. The
 * recording does not give that size, so the widest one that leads into a mapping is taken. */
static PsUnwindSite *
find_signed_call_site (PsWalk *self, guint64 *address)
{
  static const guint8 address_sizes[] = { 48, 47, 42, 39 };

  for (guint i = 0; i < G_N_ELEMENTS (address_sizes); i++)
    {
      guint64 stripped = *address & ((G_GUINT64_CONSTANT (1) << address_sizes[i]) - 1);
      PsUnwindSite *site = find_site (self, stripped - 1);

      if (site != NULL)
        {
          *address = stripped;
          return site;
        }
    }

  *address &= (G_GUINT64_CONSTANT (1) << address_sizes[0]) - 1;
  return NULL;
}

/* A call may be the last instruction of its function, so its rule is the one a byte earlier. */
static inline PsUnwindSite *
find_call_site (PsWalk *self, guint64 *address)
{
  if (self->state.abi->arch == PS_ARCH_AARCH64)
    return find_signed_call_site (self, address);
  if (self->state.abi->arch == PS_ARCH_ARM)
    *address &= ~G_GUINT64_CONSTANT (1); /* it says Thumb */
  return find_site (self, *address - 1);
}

PsUnwindSite *
ps_walk_find_call_site (PsWalk *self, guint64 *address)
{
  return find_call_site (self, address);
}

/* FALSE when we do not know the convention. */
static gboolean
start_walk (PsWalk *walk,
            PsUnwinder *self,
            const PsRawSample *sample,
            guint32 space,
            PsUnwindLookup lookup,
            gpointer data)
{
  const PsRegisters *recorded = &sample->user_regs;
  const PsUnwindAbi *abi = ps_unwind_abi_for_process (ps_unwind_tables_get_arch (self->tables),
                                                      recorded->abi == PERF_SAMPLE_REGS_ABI_32);
  guint64 mask = recorded->abi != PERF_SAMPLE_REGS_ABI_NONE ? recorded->mask : 0;

  if (abi == NULL)
    return FALSE;

  *walk =
      (PsWalk){ self->tables, self, space, lookup, data, .interrupted = TRUE, .by_rules = TRUE };
  walk->state.abi = abi;
  for (guint32 i = 0; mask != 0 && i < recorded->values.n; mask &= mask - 1, i++)
    {
      guint bit = __builtin_ctzll (mask);
      guint64 value = ps_unwind_state_wrap (&walk->state, ps_words_get (&recorded->values, i));

      if (bit < abi->n_from_sample && abi->from_sample[bit] != PS_UNWIND_NO_REGISTER)
        ps_unwind_state_set (&walk->state, abi->from_sample[bit], value);
    }

  walk->state.stack = ps_cursor (sample->stack, sample->stack_size, recorded->values.swap);
  walk->state.stack_start = walk->state.registers[abi->sp];
  return TRUE;
}

/* After a step along aarch64's frame records the stack pointer is lost. A rule that says where its
 * function keeps the record, to which the frame pointer points, gives it back. */
static void
recover_stack_pointer (PsUnwindState *state, const PsUnwindRule *rule)
{
  const PsUnwindAbi *abi = state->abi;
  guint64 fp;

  if (rule->cfa.kind != PS_RECIPE_REGISTER || rule->cfa.source != abi->sp ||
      ps_unwind_state_get (state, abi->fp, &fp) != PS_UNWIND_OK)
    return;

  for (guint i = 0; i < rule->n_saved; i++)
    {
      const PsRecipe *recipe = &rule->saved[i];
      guint64 sp = fp - (guint64) recipe->offset - (guint64) rule->cfa.offset;

      if (recipe->target == abi->fp && recipe->kind == PS_RECIPE_AT_CFA &&
          rule->return_address.offset == (gint64) recipe->offset + abi->word_size &&
          sp >= state->registers[abi->sp])
        ps_unwind_state_set (state, abi->sp, sp);
    }
}

/* Moves @walk to the caller of the frame at @site. Sets @is_signal_frame when that made no call. */
static inline PsUnwindResult
leave_frame (PsWalk *walk, PsSiteKind kind, const PsUnwindRule *rule, gboolean *is_signal_frame)
{
  PsUnwindState *state = &walk->state;
  PsUnwindResult result;

  walk->by_rules &= rule != NULL && !rule->is_signal_frame;

  /* Where aarch64's trampoline has a rule, that leads past the interrupted function. */
  if (G_UNLIKELY (rule == NULL || (rule->is_signal_frame && state->abi->arch == PS_ARCH_AARCH64)) &&
      ps_walk_leave_trampoline (walk, kind, &result))
    {
      *is_signal_frame = TRUE;
      walk->on_chain = FALSE;
      return result;
    }

  *is_signal_frame = rule != NULL && rule->is_signal_frame;
  if (rule == NULL)
    return ps_walk_leave_without_rule (walk, kind);

  if (G_UNLIKELY (!(state->known & PS_UNWIND_BIT (state->abi->sp))))
    recover_stack_pointer (state, rule);
  result = ps_unwind_rule_apply (rule, state, walk->interrupted);

  /* What the rule needs may have been lost in code that has none, or not have been recorded. */
  if (G_UNLIKELY (result == PS_UNWIND_UNKNOWN && walk->on_chain))
    return ps_walk_leave_without_rule (walk, kind);

  walk->on_chain = FALSE;
  return result;
}

static PsStackEnd
explain_failure (const PsWalk *walk,
                 const PsRawSample *sample,
                 PsSiteKind kind,
                 PsUnwindResult result)
{
  const PsUnwindState *state = &walk->state;
  guint64 fp;

  if (kind == PS_SITE_ENTRY)
    return PS_STACK_END_COMPLETE;
  if (sample->stack_size == 0)
    return PS_STACK_END_NO_COPY;

  /* The kernel stops early at a page that is not in memory, and then more room would not help. */
  if (result == PS_UNWIND_UNCOPIED)
    return sample->stack_size < sample->stack_capacity ? PS_STACK_END_NO_COPY
                                                       : PS_STACK_END_COPY_FULL;

  /* A signal handler on a stack of its own has led to another stack. */
  if (state->registers[state->abi->sp] - state->stack_start >= PS_UNWIND_MAX_FRAME_SIZE)
    return PS_STACK_END_NO_COPY;
  if (kind == PS_SITE_RULE)
    return PS_STACK_END_BAD_FRAME;
  if (kind == PS_SITE_NO_BINARY)
    return PS_STACK_END_NO_BINARY;

  /* A thread's first function clears the frame pointer. */
  if (walk->on_chain && ps_unwind_state_get (state, state->abi->fp, &fp) == PS_UNWIND_OK && fp == 0)
    return PS_STACK_END_COMPLETE;
  return PS_STACK_END_NO_RULE;
}

/* Nearly every caller has a simple rule, and then no other register need be restored. This adds the
 * rest of the stack if all of it is like that, and else changes nothing and returns FALSE. */
static gboolean
walk_simple_frames (PsWalk *walk,
                    const PsRawSample *sample,
                    PsUnwoundFrame *frames,
                    guint max_frames,
                    guint *n_frames,
                    PsStackEnd *end)
{
  const PsUnwindState *state = &walk->state;
  const PsUnwindAbi *abi = state->abi;
  guint64 pc = state->registers[abi->pc], sp = state->registers[abi->sp], fp = 0;
  gboolean has_fp = ps_unwind_state_get (state, abi->fp, &fp) == PS_UNWIND_OK;

  for (guint n = *n_frames; n < max_frames;)
    {
      const PsUnwindSite *site = find_call_site (walk, &pc);
      const PsUnwindRule *rule = site != NULL ? site->rule : NULL;
      PsUnwindResult result;
      guint64 cfa;

      if (rule == NULL)
        break;

      frames[n++] = (PsUnwoundFrame){ pc, FALSE, site->token };
      if (G_UNLIKELY (!rule->is_simple))
        {
          if (rule->return_address.kind != PS_RECIPE_UNDEFINED)
            break;
          *end = PS_STACK_END_COMPLETE;
          *n_frames = n;
          return TRUE;
        }

      cfa = (rule->cfa.source == abi->sp ? sp : fp) + (guint64) rule->cfa.offset;
      if (G_UNLIKELY (cfa <= sp || (!has_fp && rule->cfa.source != abi->sp)))
        break;

      result = ps_unwind_state_read (state, cfa + (guint64) rule->return_address.offset, 8, &pc);
      if (G_UNLIKELY (result != PS_UNWIND_OK))
        {
          if (result != PS_UNWIND_UNCOPIED)
            break;
          *end = explain_failure (walk, sample, PS_SITE_RULE, result);
          *n_frames = n;
          return TRUE;
        }

      if (rule->fp_offset != 0)
        has_fp =
            ps_unwind_state_read (state, cfa + (guint64) rule->fp_offset, 8, &fp) == PS_UNWIND_OK;
      sp = cfa;
    }

  return FALSE;
}

static PsStackEnd
start_stack_at (PsWalk *walk, PsUnwoundFrame *frame)
{
  frame->exact = TRUE;
  walk->by_rules = FALSE;
  return PS_STACK_END_COMPLETE;
}

static PsStackEnd
walk_frames (PsWalk *walk,
             const PsRawSample *sample,
             PsUnwoundFrame *frames,
             guint max_frames,
             guint *n_frames)
{
  PsUnwindState *state = &walk->state;
  guint64 *pc = &state->registers[state->abi->pc];
  const guint64 *sp = &state->registers[state->abi->sp];
  PsUnwoundFrame returned_to = { 0 };
  gboolean trusts_zero = FALSE;
  PsStackEnd end;

  for (;;)
    {
      PsUnwindSite *site = walk->interrupted ? find_site (walk, *pc) : find_call_site (walk, pc);
      guint64 callee_sp = *sp;
      const PsUnwindRule *rule;
      PsUnwoundFrame *frame;
      PsUnwindResult result;
      gboolean is_signal_frame;
      PsSiteKind kind;

      if (G_UNLIKELY (site == NULL && *n_frames > 0))
        return *pc == 0 && trusts_zero ? PS_STACK_END_COMPLETE : PS_STACK_END_BAD_FRAME;

      /* Inside execve() the registers still point into the old program, whose code and stack are
       * both gone. The kernel's frames are then all that there is. */
      if (G_UNLIKELY (site == NULL && sample->stack_size == 0 &&
                      sample->cpumode == PERF_RECORD_MISC_KERNEL))
        return PS_STACK_END_COMPLETE;
      if (G_UNLIKELY (*n_frames == max_frames))
        {
          walk->by_rules = FALSE;
          return PS_STACK_END_CHAIN_FULL;
        }

      frame = &frames[(*n_frames)++];
      *frame = (PsUnwoundFrame){ *pc, walk->interrupted, site != NULL ? site->token : 0 };
      if (G_UNLIKELY (site == NULL))
        return PS_STACK_END_BAD_FRAME;
      if (G_UNLIKELY (returned_to.inferred && *n_frames == 2))
        *frame = returned_to;

      kind = site->kind;
      rule = site->rule;
      if (rule != NULL && rule->return_address.kind == PS_RECIPE_UNDEFINED)
        return PS_STACK_END_COMPLETE;
      if (G_UNLIKELY (kind == PS_SITE_STACK_SWITCH))
        return PS_STACK_END_OTHER_STACK;

      if (G_UNLIKELY (rule == NULL && !walk->interrupted && ps_walk_is_stack_start (walk, *pc)))
        return start_stack_at (walk, frame);

      if (G_UNLIKELY (walk->is_late && *n_frames == 1 && !ps_walk_undo_instruction (walk, &rule)))
        {
          if (!ps_walk_find_returned_to (walk, &returned_to))
            return PS_STACK_END_RETURNED;
          walk->interrupted = FALSE;
          continue;
        }

      /* A zero ends many a stack. It is also what a table finds that ignores its function's pushes.
       */
      trusts_zero =
          !walk->interrupted || (rule != NULL && !ps_unwind_rule_is_at_entry (rule, state->abi));
      result = leave_frame (walk, kind, rule, &is_signal_frame);

      /* A handler returns to the first instruction of the trampoline, which called nothing. */
      frame->exact |= is_signal_frame;
      if (G_UNLIKELY (result != PS_UNWIND_OK))
        return explain_failure (walk, sample, kind, result);

      /* Only a function that has made no call can do without room on the stack. */
      if (G_UNLIKELY (*sp <= callee_sp) && !is_signal_frame &&
          (*sp < callee_sp || !walk->interrupted))
        return PS_STACK_END_BAD_FRAME;
      walk->interrupted = is_signal_frame;

      if (*n_frames == 1 && walk->by_rules &&
          walk_simple_frames (walk, sample, frames, max_frames, n_frames, &end))
        return end;
    }
}

PsStackEnd
ps_unwinder_walk (PsUnwinder *self,
                  const PsRawSample *sample,
                  guint32 space,
                  PsUnwindLookup lookup,
                  gpointer data,
                  PsUnwoundFrame *frames,
                  guint max_frames,
                  guint *n_frames)
{
  gboolean in_user = sample->cpumode == PERF_RECORD_MISC_USER;
  PsWalk walk;
  gboolean supported = start_walk (&walk, self, sample, space, lookup, data);

  *n_frames = 0;
  self->by_rules = FALSE;
  if (supported && (walk.state.known & PS_UNWIND_BIT (walk.state.abi->pc)) &&
      (walk.state.known & PS_UNWIND_BIT (walk.state.abi->sp)))
    {
      PsStackEnd end;

      walk.is_late = sample->exact_ip && in_user && walk.state.abi->arch == PS_ARCH_X86_64 &&
                     sample->ip == walk.state.registers[walk.state.abi->pc];
      end = walk_frames (&walk, sample, frames, max_frames, n_frames);

      /* With no padding before the start of a fiber, it got the rule of the function before it. */
      if (end != PS_STACK_END_COMPLETE && *n_frames > 1 && !frames[*n_frames - 1].exact &&
          ps_walk_is_stack_start (&walk, frames[*n_frames - 1].address))
        end = start_stack_at (&walk, &frames[*n_frames - 1]);

      self->by_rules = walk.by_rules;
      return end;
    }

  if (in_user && max_frames > 0)
    frames[(*n_frames)++] = (PsUnwoundFrame){ sample->ip, TRUE };

  /* A kernel thread has no user registers. */
  if (sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_NONE)
    return in_user ? PS_STACK_END_NO_COPY : PS_STACK_END_COMPLETE;
  return supported ? PS_STACK_END_NO_CHAIN : PS_STACK_END_UNSUPPORTED;
}

gboolean
ps_unwinder_went_by_rules (const PsUnwinder *self)
{
  return self->by_rules;
}

/* The return address of a leaf that has not stored a frame record, or zero. */
static guint64
find_unrecorded_caller (PsWalk *walk, guint64 leaf)
{
  PsUnwindSite *site = find_site (walk, leaf);
  guint64 address = 0;

  if (site == NULL)
    return 0;

  ps_unwind_state_set (&walk->state, walk->state.abi->pc, leaf);
  if (site->rule == NULL)
    return ps_walk_find_frameless_caller (walk, site->kind, &address) ? address : 0;

  if (site->rule->return_address.kind != PS_RECIPE_REGISTER ||
      ps_unwind_state_get (&walk->state, site->rule->return_address.source, &address) !=
          PS_UNWIND_OK)
    return 0;
  return find_call_site (walk, &address) != NULL ? address : 0;
}

guint
ps_unwinder_mend_chain (PsUnwinder *self,
                        const PsRawSample *sample,
                        guint32 space,
                        PsUnwindLookup lookup,
                        gpointer data,
                        PsUnwoundFrame *frames,
                        guint n_frames,
                        guint max_frames)
{
  PsWalk walk;
  guint64 caller;

  if (ps_unwind_tables_get_arch (self->tables) != PS_ARCH_AARCH64 || n_frames == 0 ||
      !start_walk (&walk, self, sample, space, lookup, data) ||
      walk.state.abi->arch != PS_ARCH_AARCH64)
    return n_frames;

  /* This asks only for mappings, so that a plain chain opens no unwind tables. */
  for (guint i = 1; i < n_frames; i++)
    if (!lookup (data, frames[i].address - 1, &(PsUnwindCode){ 0 }))
      find_signed_call_site (&walk, &frames[i].address);

  if (n_frames == max_frames || !(walk.state.known & PS_UNWIND_BIT (walk.state.abi->link)))
    return n_frames;

  /* Some compilers describe a prologue only at its end, when the chain has the caller already. */
  caller = find_unrecorded_caller (&walk, frames[0].address);
  if (caller == 0 || (n_frames > 1 && frames[1].address == caller))
    return n_frames;

  memmove (frames + 2, frames + 1, (n_frames - 1) * sizeof *frames);
  frames[1] = (PsUnwoundFrame){ caller, FALSE };
  return n_frames + 1;
}
