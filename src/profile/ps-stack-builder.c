#include "ps-stack-builder.h"

#define CACHE_BITS 14
#define RUN_CACHE_BITS 14
#define RUN_LENGTH 13
#define DEFAULT_MAX_STACK 127
#define DEEPEST_LBR 32

/* Newer than our floor's headers. A cookie follows it, in place of the user frames. */
#define CONTEXT_USER_DEFERRED ((guint64) -640)

typedef enum
{
  MODE_NONE,
  MODE_USER,
  MODE_KERNEL,
  MODE_GUEST_KERNEL,
} Mode;

typedef struct
{
  guint64 address;
  guint32 space_key;
  guint32 site; /* zero marks a gap, since site 0 is fixed */
} CachedSite;

/* Several pushes at once, in the size of a cache line. */
typedef struct
{
  guint32 parent, stack, n;
  guint32 sites[RUN_LENGTH];
} CachedRun;

/* A sample's frames, leaf first. */
typedef struct
{
  guint32 sites[PS_MAX_STACK_DEPTH + 2];
  guint n;
} Frames;

struct _PsStackBuilder
{
  CachedRun runs[1 << RUN_CACHE_BITS];
  const PsMachine *machine;
  const PsObjects *objects;
  const PsFileInfo *info;
  PsUnwinder *unwinder;
  PsLocalStacks *out;

  const PsContext *context;
  guint64 time;

  Frames frames;
  CachedSite cache[1 << CACHE_BITS];
  PsUnwoundFrame unwound[PS_MAX_STACK_DEPTH / 2];
};

PsStackBuilder *
ps_stack_builder_new (const PsMachine *machine,
                      const PsObjects *objects,
                      PsUnwindTables *tables,
                      const PsFileInfo *info,
                      PsLocalStacks *out)
{
  PsStackBuilder *self = g_aligned_alloc0 (1, sizeof *self, sizeof (CachedRun));

  self->machine = machine;
  self->objects = objects;
  self->info = info;
  self->unwinder = ps_unwinder_new (tables);
  self->out = out;

  ps_stack_table_init (&out->stacks);
  for (guint i = 0; i < PS_N_FIXED_FUNCTIONS; i++)
    ps_key_table_intern (&out->sites, (PsKey){ 0, i, PS_NONE });
  return self;
}

void
ps_stack_builder_free (PsStackBuilder *self)
{
  ps_unwinder_free (self->unwinder);
  g_aligned_free (self);
}

static Mode
mode_of_cpumode (guint cpumode)
{
  return cpumode == PERF_RECORD_MISC_USER           ? MODE_USER
         : cpumode == PERF_RECORD_MISC_KERNEL       ? MODE_KERNEL
         : cpumode == PERF_RECORD_MISC_GUEST_KERNEL ? MODE_GUEST_KERNEL
                                                    : MODE_NONE;
}

static Mode
mode_of_marker (guint64 marker)
{
  return marker == PERF_CONTEXT_USER           ? MODE_USER
         : marker == PERF_CONTEXT_KERNEL       ? MODE_KERNEL
         : marker == PERF_CONTEXT_GUEST_KERNEL ? MODE_GUEST_KERNEL
                                               : MODE_NONE;
}

static inline guint32
space_of_mode (const PsStackBuilder *self, Mode mode)
{
  return mode == MODE_USER           ? self->context->user_space
         : mode == MODE_KERNEL       ? self->context->kernel_space
         : mode == MODE_GUEST_KERNEL ? self->context->guest_space
                                     : PS_SPACE_EMPTY;
}

static const PsMapping *
find_mapping (const PsStackBuilder *self, Mode mode, guint64 address)
{
  guint32 space = space_of_mode (self, mode);

  return mode == MODE_KERNEL ? ps_machine_find_kernel (self->machine, space, address)
                             : ps_machine_find (self->machine, space, address);
}

static guint32
make_site (PsStackBuilder *self, Mode mode, guint64 address, gboolean is_return, gboolean *lasting)
{
  /* A caller's entry is a return address, which may already lie in the next line or inlined
   * function. One byte back is still inside the call. */
  guint64 lookup = address - (is_return && address > 0);
  const PsMapping *mapping = find_mapping (self, mode, lookup);
  PsKey key = { address, 0, 0, is_return };
  PsJit *jit = NULL;

  if (mapping != NULL)
    {
      jit = ps_objects_get (self->objects, mapping->object)->jit;
      key.c = mapping->object;
      key.b = jit != NULL ? ps_jit_get_key (jit, lookup, self->time)
                          : lookup - mapping->start + mapping->page_offset;
    }

  /* Generated code is replaced with no new mapping. */
  *lasting = jit == NULL;
  return ps_key_table_intern (&self->out->sites, key);
}

static inline guint32
get_site (PsStackBuilder *self, Mode mode, guint64 address, gboolean is_return)
{
  guint32 space_key = space_of_mode (self, mode) << 2 | (mode == MODE_KERNEL) << 1 | is_return;
  guint64 hash = (address ^ (guint64) space_key << 24) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  CachedSite *cached = &self->cache[hash >> (64 - CACHE_BITS)];
  gboolean lasting;
  guint32 site;

  if (G_LIKELY (cached->address == address && cached->space_key == space_key && cached->site != 0))
    return cached->site;

  site = make_site (self, mode, address, is_return, &lasting);
  if (lasting)
    *cached = (CachedSite){ address, space_key, site };
  return site;
}

static inline void
add_frame (PsStackBuilder *self, Mode mode, guint64 address, gboolean is_return)
{
  if (G_LIKELY (self->frames.n < PS_MAX_STACK_DEPTH))
    self->frames.sites[self->frames.n++] = get_site (self, mode, address, is_return);
}

static gboolean
chain_is_full (const PsRawSample *sample, guint n_entries)
{
  if (sample->attr->sample_max_stack != 0)
    return n_entries == sample->attr->sample_max_stack;

  /* Kernels from before the limit was recorded counted the markers too. */
  return n_entries == DEFAULT_MAX_STACK || sample->callchain.n == DEFAULT_MAX_STACK;
}

/* Adds the sampled address and the recorded chain. Sets @first_user to where user frames start. */
static PsStackEnd
add_chain (PsStackBuilder *self, const PsRawSample *sample, guint *first_user)
{
  Mode sample_mode = mode_of_cpumode (sample->cpumode), mode = sample_mode;
  gboolean has_ip = (sample->attr->sample_type & PERF_SAMPLE_IP) != 0;
  gboolean precise = sample->exact_ip || sample->attr->precise_ip > 0;
  gboolean seeking_leaf = has_ip, is_return = FALSE;
  guint n_entries = 0;

  *first_user = has_ip && mode == MODE_USER ? 0 : G_MAXUINT;
  if (has_ip)
    add_frame (self, mode, sample->ip, FALSE);

  for (guint32 i = 0; i < sample->callchain.n; i++)
    {
      guint64 entry = ps_words_get (&sample->callchain, i);

      if (G_UNLIKELY (entry >= PERF_CONTEXT_MAX))
        {
          i += entry == CONTEXT_USER_DEFERRED;
          mode = mode_of_marker (entry);
          is_return = FALSE;
          continue;
        }

      n_entries++;

      /* A chain starts with the sampled address. That of a precise event starts where the
       * interrupt came, a little later, which may even be in the kernel. */
      if (G_UNLIKELY (seeking_leaf))
        {
          if (sample_mode == MODE_USER && mode == MODE_KERNEL)
            continue;

          seeking_leaf = FALSE;
          is_return = mode == sample_mode;
          if (entry == sample->ip || (precise && mode == sample_mode))
            {
              is_return = TRUE;
              continue;
            }
        }

      if (G_UNLIKELY (mode == MODE_USER && *first_user == G_MAXUINT))
        *first_user = self->frames.n;
      add_frame (self, mode, entry, is_return);
      is_return = TRUE;
    }

  *first_user = MIN (*first_user, self->frames.n);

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
        add_frame (self, MODE_USER, call.to, FALSE);
      add_frame (self, MODE_USER, call.from, FALSE);
      n_calls++;
    }

  return n_calls >= depth ? PS_STACK_END_LBR_FULL : PS_STACK_END_CHAIN;
}

static gboolean
look_up_code (gpointer data, guint64 address, PsBinary **binary, guint64 *offset)
{
  PsStackBuilder *self = data;
  const PsMapping *mapping = find_mapping (self, MODE_USER, address);

  if (mapping == NULL || !mapping->executable)
    return FALSE;

  *binary = ps_objects_get (self->objects, mapping->object)->binary;
  *offset = address - mapping->start + mapping->page_offset;
  return TRUE;
}

/* Replaces the user frames with the unwound ones, when those are the better stack. */
static PsStackEnd
add_unwound (PsStackBuilder *self, const PsRawSample *sample, guint first_user, PsStackEnd end)
{
  guint n_recorded = self->frames.n - first_user;
  gboolean keeps_leaf = first_user == 0 && n_recorded > 0;
  PsStackEnd unwound_end;
  guint n = 0;

  /* A kernel thread has no user side. */
  if (sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_NONE)
    return n_recorded > 0 || end != PS_STACK_END_CHAIN ? end : PS_STACK_END_COMPLETE;

  unwound_end = ps_unwinder_walk (self->unwinder, sample, self->context->user_space, look_up_code,
                                  self, self->unwound, G_N_ELEMENTS (self->unwound), &n);
  if (n_recorded > 1 && n <= n_recorded && unwound_end != PS_STACK_END_COMPLETE)
    return end;

  if (n > 0)
    self->frames.n = first_user + keeps_leaf;
  for (guint i = keeps_leaf; i < n; i++)
    add_frame (self, MODE_USER, self->unwound[i].address, !self->unwound[i].exact);
  return unwound_end;
}

/* A frame-pointer chain on aarch64 has signed addresses, and lacks the caller of a leaf. */
static void
mend_chain (PsStackBuilder *self, const PsRawSample *sample, guint first_user)
{
  guint n = MIN (self->frames.n - first_user, G_N_ELEMENTS (self->unwound) - 1);

  for (guint i = 0; i < n; i++)
    {
      const PsKey *site = &self->out->sites.keys[self->frames.sites[first_user + i]];

      self->unwound[i] = (PsUnwoundFrame){ site->a, !site->d };
    }

  n = ps_unwinder_mend_chain (self->unwinder, sample, self->context->user_space, look_up_code, self,
                              self->unwound, n, G_N_ELEMENTS (self->unwound));
  self->frames.n = first_user;
  for (guint i = 0; i < n; i++)
    add_frame (self, MODE_USER, self->unwound[i].address, !self->unwound[i].exact);
}

/* The stack that is @parent and then the @n frames of @sites, of which the last is the outermost.
 */
static inline guint32
push_run (PsStackBuilder *self, guint32 parent, const guint32 *sites, guint n)
{
  guint64 hash = parent;
  guint32 difference;
  CachedRun *run;

  for (guint i = 0; i < n; i++)
    hash = (hash + sites[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  run = &self->runs[hash >> (64 - RUN_CACHE_BITS)];
  difference = (run->parent ^ parent) | (run->n ^ n);
  for (guint i = 0; i < n; i++)
    difference |= run->sites[i] ^ sites[i];
  if (difference == 0)
    return run->stack;

  run->parent = run->stack = parent;
  run->n = n;
  while (n-- > 0)
    {
      run->sites[n] = sites[n];
      run->stack = ps_stack_table_push (&self->out->stacks, run->stack, sites[n]);
    }
  return run->stack;
}

/* Leaves vary, but their callers repeat. */
static PsStackNode
intern_callers (PsStackBuilder *self)
{
  const guint32 *sites = self->frames.sites;
  guint32 stack = PS_STACK_ROOT;

  for (guint end = self->frames.n; end > 1;)
    {
      guint n = MIN (end - 1, RUN_LENGTH);

      end -= n;
      stack = push_run (self, stack, sites + end, n);
    }

  return (PsStackNode){ stack, sites[0] };
}

PsStackNode
ps_stack_builder_add (PsStackBuilder *self,
                      const PsRawSample *sample,
                      const PsContext *context,
                      PsStackEnd *end)
{
  const PsAttr *attr = sample->attr;
  gboolean is_guest = sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
                      sample->cpumode == PERF_RECORD_MISC_GUEST_USER;
  guint first_user;

  self->context = context;
  self->time = sample->time;
  self->frames.n = 0;

  *end = add_chain (self, sample, &first_user);
  if (self->info->arch == PS_ARCH_AARCH64 && *end != PS_STACK_END_NO_CHAIN &&
      first_user < self->frames.n)
    mend_chain (self, sample, first_user);

  if (!is_guest && (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
      (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
    *end = add_lbr_calls (self, sample, first_user);

  if (!is_guest && (attr->sample_type & PERF_SAMPLE_REGS_USER) &&
      (attr->sample_type & PERF_SAMPLE_STACK_USER))
    *end = add_unwound (self, sample, first_user, *end);

  if (self->frames.n == 0)
    self->frames.sites[self->frames.n++] = PS_FUNCTION_UNKNOWN;

  if (*end == PS_STACK_END_CHAIN_FULL || *end == PS_STACK_END_LBR_FULL ||
      *end == PS_STACK_END_COPY_FULL || (*end == PS_STACK_END_NO_COPY && sample->stack_size > 0))
    self->frames.sites[self->frames.n++] = PS_FUNCTION_TRUNCATED;

  return intern_callers (self);
}

guint32
ps_stack_builder_add_branch_end (PsStackBuilder *self, guint64 address)
{
  /* A branch entry does not say whose address it holds. */
  guint32 site = get_site (self, MODE_USER, address, FALSE);

  if (self->out->sites.keys[site].c != 0 || address == 0)
    return site;
  return get_site (self, MODE_KERNEL, address, FALSE);
}
