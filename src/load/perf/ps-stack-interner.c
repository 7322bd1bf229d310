/* Leaves vary, but their callers repeat. So callers are cut into runs from the outermost in, and a
 * run that was seen before costs one cache line, with no look at its sites or nodes. */

#include "ps-stack-interner.h"

#define SITE_CACHE_BITS 15
#define RUN_CACHE_BITS 14
#define RUN_LENGTH 6
#define MODE_BITS 4

/* Enough to cover the wait for memory, and few enough to stay in the nearest cache. */
#define BATCH_SAMPLES 32
#define BATCH_RUNS 96
#define MAX_RUNS (BATCH_RUNS + PS_MAX_STACK_DEPTH / RUN_LENGTH + 1)

#define SCATTER G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)

/* For how long an answer holds. Programs map data far more often than code. */
typedef enum
{
  HOLDS_FOR_CODE,  /* until the executable mappings change */
  HOLDS_FOR_SPACE, /* until any does */
  HOLDS_FOR_NOW,   /* generated code is replaced with no new mapping */
} Holds;

/* The address spaces that a sample sees. */
typedef struct
{
  guint32 code, user, kernel, guest;
  guint32 keys[HOLDS_FOR_NOW]; /* number them, without and with `user` */
} View;

typedef struct
{
  guint64 address;
  guint32 space;
  guint32 site : 26; /* a higher one is not cached */
  guint32 mode : 5;  /* zero marks a gap */
  guint32 holds : 1;
} CachedSite;

/* One cache line. A queued run has its place in the cache for a `stack`. */
typedef struct
{
  guint64 addresses[RUN_LENGTH]; /* the outermost first */
  guint32 modes;
  guint32 parent, view_key, stack;
} Run;

typedef struct
{
  View view;
  guint64 time, leaf;
  guint32 leaf_mode, n_runs;
} Queued;

struct _PsStackInterner
{
  Run runs[1 << RUN_CACHE_BITS];
  Run queued_runs[MAX_RUNS];
  CachedSite sites[1 << SITE_CACHE_BITS];
  Queued queued[BATCH_SAMPLES];
  guint n_queued, n_queued_runs;

  const PsMachine *machine;
  const PsObjects *objects;
  PsLocalStacks *out;

  View view;
  guint64 time;
  PsKeyTable views;

  GArray *leaves; /* PsStackNode, to be pushed */
  GArray *answer;
};

static void
number_view (PsStackInterner *self)
{
  View *view = &self->view;
  guint64 kernels = ps_pair (view->kernel, view->guest);

  view->keys[HOLDS_FOR_CODE] =
      ps_key_table_intern (&self->views, (PsKey){ kernels, 0, view->code, HOLDS_FOR_CODE });
  view->keys[HOLDS_FOR_SPACE] =
      ps_key_table_intern (&self->views, (PsKey){ kernels, 0, view->user, HOLDS_FOR_SPACE });
}

PsStackInterner *
ps_stack_interner_new (const PsMachine *machine, const PsObjects *objects, PsLocalStacks *out)
{
  PsStackInterner *self = ps_new_zeroed (1, sizeof *self);

  self->machine = machine;
  self->objects = objects;
  self->out = out;
  self->leaves = g_array_new (FALSE, FALSE, sizeof (PsStackNode));
  self->answer = g_array_new (FALSE, FALSE, sizeof (guint32));
  number_view (self);

  ps_stack_table_init (&out->stacks);
  for (guint i = 0; i < PS_N_FIXED_FUNCTIONS; i++)
    ps_key_table_intern (&out->sites, (PsKey){ 0, i, PS_NONE });
  out->spaces = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), out->sites.n);
  return self;
}

void
ps_local_stacks_clear (PsLocalStacks *self)
{
  ps_key_table_clear (&self->sites);
  g_clear_pointer (&self->spaces, g_array_unref);
  ps_stack_table_clear (&self->stacks);
}

void
ps_stack_interner_free (PsStackInterner *self)
{
  ps_key_table_clear (&self->views);
  g_array_unref (self->leaves);
  g_array_unref (self->answer);
  g_free (self);
}

void
ps_stack_interner_enter (PsStackInterner *self, const PsContext *context, guint64 time)
{
  const View *view = &self->view;

  self->time = time;
  if (G_UNLIKELY (view->code != context->code_space || view->user != context->user_space ||
                  view->kernel != context->kernel_space || view->guest != context->guest_space))
    {
      self->view = (View){ context->code_space, context->user_space, context->kernel_space,
                           context->guest_space };
      number_view (self);
    }
}

static inline guint32
space_of (const View *view, guint mode, Holds holds)
{
  mode &= ~PS_MODE_RETURN;
  return mode == PS_MODE_USER || mode == PS_MODE_INFERRED
             ? (holds == HOLDS_FOR_CODE ? view->code : view->user)
         : mode == PS_MODE_KERNEL       ? view->kernel
         : mode == PS_MODE_GUEST_KERNEL ? view->guest
                                        : PS_SPACE_EMPTY;
}

static PsKey
describe_site (PsStackInterner *self,
               const View *view,
               guint64 time,
               guint mode,
               guint64 address,
               Holds *holds)
{
  /* A caller's entry is a return address, which may already lie in the next line or inlined
   * function. One byte back is still inside the call. */
  gboolean is_return = (mode & PS_MODE_RETURN) != 0;
  guint64 lookup = address - (is_return && address > 0);
  guint32 space = space_of (view, mode, HOLDS_FOR_SPACE);
  PsKey key = { address, 0, 0, is_return ? PS_SITE_RETURN : 0 };
  const PsMapping *mapping;

  mode &= ~PS_MODE_RETURN;
  *holds = HOLDS_FOR_CODE;
  if (mode == PS_MODE_FIXED)
    return (PsKey){ 0, address, PS_NONE };
  if (mode == PS_MODE_INFERRED)
    {
      mode = PS_MODE_USER;
      key.d |= PS_SITE_INFERRED;
    }

  mapping = mode == PS_MODE_USER
                ? ps_machine_find_user (self->machine, view->code, view->user, lookup)
            : mode == PS_MODE_KERNEL ? ps_machine_find_kernel (self->machine, space, lookup)
                                     : ps_machine_find (self->machine, space, lookup);
  if (mode == PS_MODE_USER && (mapping == NULL || !mapping->executable))
    {
      /* No call returns into data. A broken chain can seem to. */
      if (is_return)
        return key;
      *holds = HOLDS_FOR_SPACE;
    }

  if (mapping != NULL)
    {
      PsJit *jit = ps_objects_get (self->objects, mapping->object)->jit;

      key.c = mapping->object;
      key.b = jit != NULL ? ps_jit_get_key (jit, lookup, time)
                          : lookup - mapping->start + mapping->page_offset;
      if (jit != NULL && ps_jit_keys_change (jit))
        *holds = HOLDS_FOR_NOW;
    }

  ps_key_table_prefetch (&self->out->sites, key);
  return key;
}

/* A site is in one of two slots, the newer first. */
static inline CachedSite *
slots_of_site (PsStackInterner *self, const View *view, guint mode, guint64 address)
{
  guint64 key = (guint64) space_of (view, mode, HOLDS_FOR_CODE) << MODE_BITS | mode;

  return &self->sites[((address ^ key << 24) * SCATTER >> (65 - SITE_CACHE_BITS)) * 2];
}

/* A site is found in two steps, so that the cache misses of several can overlap. */
typedef struct
{
  guint64 address;
  guint mode;
  Holds holds;
  guint32 site; /* PS_NONE when it was not cached */
  PsKey key;
} Search;

static inline void
start_search (PsStackInterner *self,
              const View *view,
              guint64 time,
              guint mode,
              guint64 address,
              Search *search)
{
  const CachedSite *cached = slots_of_site (self, view, mode, address);

  cached += cached->address != address;
  search->address = address;
  search->mode = mode;
  search->holds = cached->holds;
  search->site = cached->site;
  if (G_UNLIKELY (cached->address != address || cached->mode != mode ||
                  cached->space != space_of (view, mode, cached->holds)))
    {
      search->site = PS_NONE;
      search->key = describe_site (self, view, time, mode, address, &search->holds);
    }
}

static inline guint32
finish_search (PsStackInterner *self, const View *view, const Search *search)
{
  guint32 site = search->site;

  if (G_LIKELY (site != PS_NONE))
    return site;

  site = ps_key_table_intern (&self->out->sites, search->key);
  if (site == self->out->spaces->len)
    g_array_append_val (self->out->spaces, view->code);
  if (search->holds != HOLDS_FOR_NOW && site < 1 << 26)
    {
      CachedSite *slots = slots_of_site (self, view, search->mode, search->address);

      slots[1] = slots[0];
      slots[0] = (CachedSite){ search->address, space_of (view, search->mode, search->holds), site,
                               search->mode, search->holds };
    }
  return site;
}

static inline guint32
get_site (PsStackInterner *self, const View *view, guint64 time, guint mode, guint64 address)
{
  Search search;

  start_search (self, view, time, mode, address, &search);
  return finish_search (self, view, &search);
}

G_NO_INLINE static guint32
push_new_run (PsStackInterner *self, const Queued *sample, guint32 parent, const Run *run)
{
  Holds holds = HOLDS_FOR_CODE;
  Search searches[RUN_LENGTH];
  guint32 stack = parent;
  guint n = 0;

  for (guint modes = run->modes, i = 0; modes != 0; modes >>= MODE_BITS, i++)
    __builtin_prefetch (
        slots_of_site (self, &sample->view, modes % (1 << MODE_BITS), run->addresses[i]));
  for (guint modes = run->modes; modes != 0; modes >>= MODE_BITS, n++)
    start_search (self, &sample->view, sample->time, modes % (1 << MODE_BITS), run->addresses[n],
                  &searches[n]);
  for (guint i = 0; i < n; i++)
    {
      stack = ps_stack_table_push (&self->out->stacks, stack,
                                   finish_search (self, &sample->view, &searches[i]));
      holds = MAX (holds, searches[i].holds);
    }

  if (holds != HOLDS_FOR_NOW)
    {
      Run *cached = &self->runs[run->stack];

      *cached = *run;
      cached->parent = parent;
      cached->view_key = sample->view.keys[holds];
      cached->stack = stack;
    }
  return stack;
}

static inline guint32
push_run (PsStackInterner *self, const Queued *sample, guint32 parent, const Run *run)
{
  const Run *cached = &self->runs[run->stack];
  guint64 difference = (cached->parent ^ parent) | (cached->modes ^ run->modes) |
                       ((cached->view_key != sample->view.keys[HOLDS_FOR_CODE]) &
                        (cached->view_key != sample->view.keys[HOLDS_FOR_SPACE]));

  for (guint i = 0; i < RUN_LENGTH; i++)
    difference |= cached->addresses[i] ^ run->addresses[i];
  return G_LIKELY (difference == 0) ? cached->stack : push_new_run (self, sample, parent, run);
}

static void
resolve_queued (PsStackInterner *self)
{
  PsStackNode leaves[BATCH_SAMPLES];
  const Run *run = self->queued_runs;

  for (guint i = 0; i < self->n_queued; i++)
    {
      const Queued *sample = &self->queued[i];
      guint32 stack = PS_STACK_ROOT;
      Search leaf;

      start_search (self, &sample->view, sample->time, sample->leaf_mode, sample->leaf, &leaf);
      for (const Run *end = run + sample->n_runs; run < end; run++)
        stack = push_run (self, sample, stack, run);

      leaves[i] = (PsStackNode){ stack, finish_search (self, &sample->view, &leaf) };
    }

  g_array_append_vals (self->leaves, leaves, self->n_queued);
  self->n_queued = self->n_queued_runs = 0;
}

guint32
ps_stack_interner_queue (PsStackInterner *self, const PsRawFrames *frames)
{
  guint32 place = self->leaves->len + self->n_queued;
  Queued *sample = &self->queued[self->n_queued++];
  Run *first = &self->queued_runs[self->n_queued_runs], *run = first;
  guint64 hash = self->view.keys[HOLDS_FOR_CODE];

  __builtin_prefetch (slots_of_site (self, &self->view, frames->modes[0], frames->addresses[0]));

  /* The hash is of all the frames so far, so that no run's place waits for its parent. The loop
   * over a run has no branch that depends on its length. */
  for (int outermost = (int) frames->n - 1; outermost > 0; outermost -= RUN_LENGTH, run++)
    {
      guint32 modes = 0;

#pragma GCC unroll 6
      for (int i = 0; i < RUN_LENGTH; i++)
        {
          int at = MAX (outermost - i, 0);
          guint64 mask = -(guint64) (at > 0);

          run->addresses[i] = frames->addresses[at] & mask;
          modes |= (frames->modes[at] & mask) << (i * MODE_BITS);
          hash = (hash << 11 | hash >> 53) ^ run->addresses[i];
        }

      hash *= SCATTER;
      run->modes = modes;
      run->stack = hash >> (64 - RUN_CACHE_BITS);
      __builtin_prefetch (&self->runs[run->stack]);
    }

  *sample = (Queued){ self->view, self->time, frames->addresses[0], frames->modes[0], run - first };
  self->n_queued_runs += sample->n_runs;
  if (self->n_queued == BATCH_SAMPLES || self->n_queued_runs >= BATCH_RUNS)
    resolve_queued (self);
  return place;
}

const guint32 *
ps_stack_interner_answer (PsStackInterner *self)
{
  resolve_queued (self);
  g_array_set_size (self->answer, self->leaves->len);
  ps_stack_table_push_all (&self->out->stacks, (PsStackNode *) (gpointer) self->leaves->data,
                           self->leaves->len, (guint32 *) (gpointer) self->answer->data);
  g_array_set_size (self->leaves, 0);
  return (guint32 *) (gpointer) self->answer->data;
}

guint32
ps_stack_interner_add_branch_end (PsStackInterner *self, guint64 address)
{
  /* A branch entry does not say whose address it holds. */
  guint32 site = get_site (self, &self->view, self->time, PS_MODE_USER, address);

  if (self->out->sites.keys[site].c != 0 || address == 0)
    return site;
  return get_site (self, &self->view, self->time, PS_MODE_KERNEL, address);
}
