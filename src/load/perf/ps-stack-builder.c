#include "ps-stack-builder.h"

#include "ps-perf-abi.h"

#define DEFAULT_MAX_STACK 127
#define DEEPEST_LBR 32

struct _PsStackBuilder
{
  const PsMachine *machine;
  const PsObjects *objects;
  const PsFileInfo *info;
  const PsDeferredChains *deferred;
  PsUnwindTables *tables;
  PsUnwinder *unwinder; /* NULL until it is needed */
  guint32 code_space;

  PsRawFrames frames;
  PsUnwoundFrame unwound[PS_MAX_UNWOUND];
};

PsStackBuilder *
ps_stack_builder_new (const PsMachine *machine,
                      const PsObjects *objects,
                      PsUnwindTables *tables,
                      const PsFileInfo *info)
{
  PsStackBuilder *self = g_new (PsStackBuilder, 1);

  self->deferred = NULL;
  self->unwinder = NULL;
  self->machine = machine;
  self->objects = objects;
  self->info = info;
  self->tables = tables;
  return self;
}

void
ps_stack_builder_free (PsStackBuilder *self)
{
  g_clear_pointer (&self->unwinder, ps_unwinder_free);
  g_free (self);
}

void
ps_stack_builder_set_deferred_chains (PsStackBuilder *self, const PsDeferredChains *deferred)
{
  self->deferred = deferred;
}

static PsUnwinder *
get_unwinder (PsStackBuilder *self)
{
  if (self->unwinder == NULL)
    self->unwinder = ps_unwinder_new (self->tables);
  return self->unwinder;
}

static PsMode
mode_of_cpumode (guint cpumode)
{
  return cpumode == PERF_RECORD_MISC_USER           ? PS_MODE_USER
         : cpumode == PERF_RECORD_MISC_KERNEL       ? PS_MODE_KERNEL
         : cpumode == PERF_RECORD_MISC_GUEST_KERNEL ? PS_MODE_GUEST_KERNEL
                                                    : PS_MODE_NONE;
}

static PsMode
mode_of_marker (guint64 marker)
{
  return marker == PERF_CONTEXT_USER           ? PS_MODE_USER
         : marker == PERF_CONTEXT_KERNEL       ? PS_MODE_KERNEL
         : marker == PERF_CONTEXT_GUEST_KERNEL ? PS_MODE_GUEST_KERNEL
                                               : PS_MODE_NONE;
}

static inline void
add_frame (PsStackBuilder *self, PsMode mode, guint64 address, gboolean is_return)
{
  guint n = self->frames.n;

  if (G_LIKELY (n < PS_MAX_STACK_DEPTH))
    {
      self->frames.addresses[n] = address;
      self->frames.modes[n] = mode | (is_return ? PS_MODE_RETURN : 0);
      self->frames.n = n + 1;
    }
}

static void
add_fixed_frame (PsStackBuilder *self, guint32 function)
{
  self->frames.addresses[self->frames.n] = function;
  self->frames.modes[self->frames.n++] = PS_MODE_FIXED;
}

static gboolean
chain_is_full (const PsRawSample *sample, guint n_entries)
{
  if (sample->attr->sample_max_stack != 0)
    return n_entries == sample->attr->sample_max_stack;

  /* Kernels from before the limit was recorded counted the markers too. */
  return n_entries == DEFAULT_MAX_STACK || sample->callchain.n == DEFAULT_MAX_STACK;
}

/* Adds the return addresses from entry @first up to the next marker, and returns how many. */
static inline guint32
add_callers (PsStackBuilder *self, PsWords chain, guint32 first, PsMode mode)
{
  guint n = self->frames.n, end = MIN (chain.n, first + (PS_MAX_STACK_DEPTH - n));
  guint32 i = first;

  for (guint64 entry; i < end && (entry = ps_words_get (&chain, i)) < PERF_CONTEXT_MAX; i++, n++)
    {
      self->frames.addresses[n] = entry;
      self->frames.modes[n] = mode | PS_MODE_RETURN;
    }

  self->frames.n = n;
  return i - first;
}

/* Adds the user frames that the kernel wrote later. Their chain has a limit of its own. */
static PsStackEnd
add_deferred (PsStackBuilder *self, const PsRawSample *sample, guint64 cookie, guint *first_user)
{
  guint limit =
      sample->attr->sample_max_stack != 0 ? sample->attr->sample_max_stack : DEFAULT_MAX_STACK;
  PsWords chain;

  if (!ps_deferred_chains_find (self->deferred, sample->tid, cookie, &chain))
    return PS_STACK_END_NO_USER_CHAIN;

  /* It starts with the address at which the thread entered the kernel. */
  if (*first_user == self->frames.n && chain.n > 0)
    add_frame (self, PS_MODE_USER, ps_words_get (&chain, 0), FALSE);
  add_callers (self, chain, 1, PS_MODE_USER);
  self->frames.n_recorded += chain.n;
  return chain.n == limit ? PS_STACK_END_CHAIN_FULL : PS_STACK_END_CHAIN;
}

/* Adds the sampled address and the recorded chain. Sets @first_user to where user frames start. */
static PsStackEnd
add_chain (PsStackBuilder *self, const PsRawSample *sample, guint *first_user)
{
  PsMode sample_mode = mode_of_cpumode (sample->cpumode), mode = sample_mode;
  gboolean has_ip = (sample->attr->sample_type & PERF_SAMPLE_IP) != 0;
  gboolean precise = sample->exact_ip || sample->attr->precise_ip > 0;
  gboolean seeking_leaf = has_ip;
  guint n_entries = 0, n_callers, cookie_at = 0;

  *first_user = has_ip && mode == PS_MODE_USER ? 0 : G_MAXUINT;
  if (has_ip)
    add_frame (self, mode, sample->ip, FALSE);

  for (guint32 i = 0; i < sample->callchain.n; i++)
    {
      guint64 entry = ps_words_get (&sample->callchain, i);

      if (G_UNLIKELY (entry >= PERF_CONTEXT_MAX))
        {
          if (entry == PS_CONTEXT_USER_DEFERRED && i + 1 < sample->callchain.n)
            cookie_at = ++i;
          mode = mode_of_marker (entry);
          continue;
        }

      /* A chain starts with the sampled address. That of a precise event starts where the
       * interrupt came, a little later, which may even be in the kernel. */
      n_entries++;
      if (seeking_leaf && sample_mode == PS_MODE_USER && mode == PS_MODE_KERNEL)
        continue;

      if (G_UNLIKELY (mode == PS_MODE_USER && *first_user == G_MAXUINT))
        *first_user = self->frames.n;
      if (!seeking_leaf || (entry != sample->ip && !(precise && mode == sample_mode)))
        add_frame (self, mode, entry, seeking_leaf && mode == sample_mode);
      seeking_leaf = FALSE;

      n_callers = add_callers (self, sample->callchain, i + 1, mode);
      n_entries += n_callers;
      i += n_callers;
    }

  self->frames.n_recorded = n_entries;
  *first_user = MIN (*first_user, self->frames.n);

  if (cookie_at > 0)
    return add_deferred (self, sample, ps_words_get (&sample->callchain, cookie_at), first_user);
  if (n_entries == 0)
    return PS_STACK_END_NO_CHAIN;
  return chain_is_full (sample, n_entries) ? PS_STACK_END_CHAIN_FULL : PS_STACK_END_CHAIN;
}

/* Replaces the user frames, but for the first, with the calls that the LBR holds open. */
static PsStackEnd
add_lbr_calls (PsStackBuilder *self, const PsRawSample *sample, guint first_user)
{
  guint depth = self->info->lbr_depth > 0 ? self->info->lbr_depth : DEEPEST_LBR;
  guint n_calls = 0;

  self->frames.n = MIN (self->frames.n, first_user + 1);

  for (guint32 i = 0; i < sample->n_branches; i++)
    {
      PsRawBranch call = ps_raw_sample_get_branch (sample, i);

      if (call.from == 0 && call.to == 0)
        continue;

      /* With no user address, the newest call's target at least names the function. */
      if (self->frames.n == first_user)
        add_frame (self, PS_MODE_USER, call.to, FALSE);
      add_frame (self, PS_MODE_USER, call.from, FALSE);
      n_calls++;
    }

  return n_calls >= depth ? PS_STACK_END_LBR_FULL : PS_STACK_END_CHAIN;
}

static gboolean
look_up_code (gpointer data, guint64 address, PsUnwindCode *code)
{
  PsStackBuilder *self = data;
  guint32 object = ps_machine_find_code (self->machine, self->code_space, address, &code->offset);

  if (object == PS_NONE)
    return FALSE;

  code->binary = ps_objects_get (self->objects, object)->binary;
  code->jit = ps_objects_get (self->objects, object)->jit;
  return TRUE;
}

/* Replaces the user frames with the unwound ones, when those are the better stack. */
static PsStackEnd
add_unwound (PsStackBuilder *self,
             const PsRawSample *sample,
             const PsUnwound *given,
             guint first_user,
             PsStackEnd end)
{
  guint n_recorded = self->frames.n - first_user;
  gboolean keeps_leaf = first_user == 0 && n_recorded > 0;
  PsUnwound unwound = { self->unwound };

  if (given != NULL)
    unwound = *given;
  else if (sample->user_regs.abi != PERF_SAMPLE_REGS_ABI_NONE)
    unwound.end = ps_unwinder_walk (get_unwinder (self), sample, self->code_space, look_up_code,
                                    self, self->unwound, G_N_ELEMENTS (self->unwound), &unwound.n);
  else /* A kernel thread has no user side. */
    return n_recorded > 0 || end != PS_STACK_END_CHAIN ? end : PS_STACK_END_COMPLETE;

  if (n_recorded > 1 && unwound.n <= n_recorded && unwound.end != PS_STACK_END_COMPLETE)
    return end;

  if (unwound.n > 0)
    self->frames.n = first_user + keeps_leaf;
  for (guint i = keeps_leaf; i < unwound.n; i++)
    add_frame (self, unwound.frames[i].inferred ? PS_MODE_INFERRED : PS_MODE_USER,
               unwound.frames[i].address, !unwound.frames[i].exact);
  return unwound.end;
}

/* A frame-pointer chain on aarch64 has signed addresses, and lacks the caller of a leaf. */
static void
mend_chain (PsStackBuilder *self, const PsRawSample *sample, guint first_user)
{
  guint n = MIN (self->frames.n - first_user, G_N_ELEMENTS (self->unwound) - 1);

  for (guint i = 0; i < n; i++)
    self->unwound[i] = (PsUnwoundFrame){ self->frames.addresses[first_user + i],
                                         !(self->frames.modes[first_user + i] & PS_MODE_RETURN) };

  n = ps_unwinder_mend_chain (get_unwinder (self), sample, self->code_space, look_up_code, self,
                              self->unwound, n, G_N_ELEMENTS (self->unwound));
  self->frames.n = first_user;
  for (guint i = 0; i < n; i++)
    add_frame (self, PS_MODE_USER, self->unwound[i].address, !self->unwound[i].exact);
}

const PsRawFrames *
ps_stack_builder_build (PsStackBuilder *self,
                        const PsRawSample *sample,
                        const PsUnwound *unwound,
                        const PsContext *context,
                        PsStackEnd *end)
{
  const PsAttr *attr = sample->attr;
  gboolean is_guest = sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
                      sample->cpumode == PERF_RECORD_MISC_GUEST_USER;
  guint first_user;

  self->code_space = context->code_space;
  self->frames.n = 0;

  *end = add_chain (self, sample, &first_user);
  if (self->info->arch == PS_ARCH_AARCH64 && *end != PS_STACK_END_NO_CHAIN &&
      first_user < self->frames.n)
    mend_chain (self, sample, first_user);

  if (!is_guest && (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
      (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
    *end = add_lbr_calls (self, sample, first_user);

  if (!is_guest && ps_attr_has_stack_copies (attr))
    *end = add_unwound (self, sample, unwound, first_user, *end);

  if (self->frames.n == 0)
    add_fixed_frame (self, PS_FUNCTION_UNKNOWN);

  if (*end == PS_STACK_END_CHAIN_FULL || *end == PS_STACK_END_LBR_FULL ||
      *end == PS_STACK_END_COPY_FULL || (*end == PS_STACK_END_NO_COPY && sample->stack_size > 0))
    add_fixed_frame (self, PS_FUNCTION_TRUNCATED);

  return &self->frames;
}
