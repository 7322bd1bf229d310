#include "ps-gaps.h"

#define STACKS_PER_TASK (1 << 15)

typedef struct
{
  guint n;
  guint32 sites[PS_MAX_ROUTE];
} Filling;

enum
{
  IS_KNOWN = 1,
  IS_THUNK = 2,
  IS_INJECTED = 4,
};

enum
{
  IS_CALLER = 1,
  IS_CALLEE = 2,
};

typedef struct
{
  PsProfile *profile;
  const PsShard *shards;
  const GArray *copied_sites;
  PsIdMap edges; /* from the pair of caller and callee to one of `fillings` */
  GArray *fillings;
  guint8 *traits;   /* for each function */
  guint8 *roles;    /* for each site */
  guint32 *numbers; /* for each stack, first its filling or PS_NONE, and then its new number */
} Filler;

static const PsFunction *
get_function (const PsProfile *profile, guint32 site)
{
  return &profile->functions[ps_profile_site_frame (profile, site, FALSE)->function];
}

/* Code that a linker or compiler puts between a call and the function that it is for. */
static gboolean
is_thunk (const char *name)
{
  static const char *const prefixes[] = { "__x86_indirect_thunk", "__llvm_retpoline",
                                          "__llvm_external_retpoline", "non-virtual thunk",
                                          "virtual thunk" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]))
      return TRUE;
  return g_str_has_suffix (name, "@plt") || g_str_has_suffix (name, "@veneer") ||
         strstr (name, "-tramp") != NULL;
}

/* Go makes an interrupted address look like a return address, and it may follow any call. */
static gboolean
is_injected (const char *name)
{
  return g_str_has_prefix (name, "runtime.asyncPreempt") ||
         g_str_has_prefix (name, "runtime.sigpanic") ||
         g_str_has_prefix (name, "runtime.debugCall");
}

static guint8
get_traits (Filler *self, const PsFunction *function)
{
  guint8 *traits = &self->traits[function - self->profile->functions];

  if (*traits == 0)
    *traits = IS_KNOWN | (is_thunk (function->name) ? IS_THUNK : 0) |
              (is_injected (function->name) ? IS_INJECTED : 0);
  return *traits;
}

/* The frames of @gap that are functions of their own, innermost first. */
static Filling
choose_frames (Filler *self, const PsGap *gap, const guint32 *sites)
{
  const PsProfile *profile = self->profile;
  const PsFunction *below = get_function (profile, sites[gap->callee]);
  const PsLocation *callee = ps_profile_site_location (profile, sites[gap->callee]);
  Filling filling = { 0 };

  if ((get_traits (self, below) & IS_INJECTED) || (gap->callee_needs_name && !below->named))
    return filling;

  for (guint i = gap->n_frames; i > 0; i--)
    {
      const PsGapFrame *frame = &gap->frames[i - 1];
      const PsLocation *location = ps_profile_site_location (profile, sites[frame->site]);
      const PsFunction *function = get_function (profile, sites[frame->site]);

      /* Folded code is several functions, and any of them may own the cold part below. */
      if ((location->dso == callee->dso && location->symbol_size > 0 &&
           location->symbol_start == callee->symbol_start) ||
          (function->ambiguous && gap->callee_needs_name))
        continue;

      if (function == below || (get_traits (self, function) & IS_THUNK) ||
          ((frame->needs_name || frame->needs_symbol) && !function->named) ||
          (frame->needs_symbol && (location->symbol_start != location->address || !below->named)))
        continue;

      filling.sites[filling.n++] = sites[frame->site];
      below = function;
    }
  return filling;
}

static void
add_gap (Filler *self, const PsGap *gap, const guint32 *sites)
{
  guint32 caller = sites[gap->caller], callee = sites[gap->callee];
  Filling filling;

  if (gap->n_frames == 0)
    self->profile->sites[callee].hides_caller = TRUE;
  if (gap->n_frames == 0 || ps_id_map_get (&self->edges, ps_pair (caller, callee)) != PS_NONE)
    return;

  filling = choose_frames (self, gap, sites);
  if (filling.n > 0)
    {
      ps_id_map_set (&self->edges, ps_pair (caller, callee), self->fillings->len);
      g_array_append_val (self->fillings, filling);
      self->roles[caller] |= IS_CALLER;
      self->roles[callee] |= IS_CALLEE;
    }
}

/* Naming may have given a stack a copy of its site, under an alias. */
static inline guint32
get_recorded_site (const Filler *self, guint32 stack)
{
  guint32 site = self->profile->stacks.nodes[stack].item;
  guint32 first_copy = self->profile->n_sites - self->copied_sites->len;

  return site < first_copy ? site : g_array_index (self->copied_sites, guint32, site - first_copy);
}

static void
find_fillings (guint index, guint worker, gpointer data)
{
  const Filler *self = data;
  const PsStackTable *stacks = &self->profile->stacks;
  guint32 first = index * STACKS_PER_TASK, end = MIN (first + STACKS_PER_TASK, stacks->n);

  for (guint32 i = first; i < end; i++)
    {
      guint32 parent = stacks->nodes[i].parent, caller, callee;

      self->numbers[i] = PS_NONE;
      if (parent == PS_STACK_ROOT)
        continue;

      caller = get_recorded_site (self, parent);
      callee = get_recorded_site (self, i);
      if (((self->roles[caller] & IS_CALLER) | (self->roles[callee] & IS_CALLEE)) ==
          (IS_CALLER | IS_CALLEE))
        self->numbers[i] = ps_id_map_get (&self->edges, ps_pair (caller, callee));
    }
}

/* Different stacks stay different, so only the inferred frames need looking up. */
static void
rewrite_stacks (Filler *self)
{
  g_auto (PsStackTable) old = self->profile->stacks;
  PsStackTable *stacks = &self->profile->stacks;
  guint32 *numbers = self->numbers;
  g_auto (PsIdMap) added = { 0 };

  ps_stack_table_init (stacks);
  ps_stack_table_reserve (stacks, old.n + old.n / 8);
  numbers[PS_STACK_ROOT] = PS_STACK_ROOT;

  for (guint32 i = 1; i < old.n; i++)
    {
      guint32 parent = numbers[old.nodes[i].parent];

      if (numbers[i] != PS_NONE && stacks->n < PS_MAX_STACK_NODES)
        {
          const Filling *filling = &g_array_index (self->fillings, Filling, numbers[i]);

          for (const guint32 *site = filling->sites + filling->n; site-- > filling->sites;)
            {
              guint32 stack = ps_id_map_intern (&added, ps_pair (parent, *site), stacks->n);

              parent = stack < stacks->n ? stack : ps_stack_table_append (stacks, parent, *site);
            }
        }
      numbers[i] = ps_stack_table_append (stacks, parent, old.nodes[i].item);
    }

  ps_stack_table_freeze (stacks);
}

/* A frame whose call is not known stands at the start of its function. The line and the inlined
 * calls that are there are not its own. */
static void
drop_unknown_places (PsProfile *profile)
{
  g_auto (PsIdMap) copies = { 0 };
  gsize n = 0;

  for (guint32 i = 0; i < profile->n_sites; i++)
    n += profile->sites[i].inferred && !profile->sites[i].is_return;
  profile->locations = g_renew (PsLocation, profile->locations, profile->n_locations + n);
  profile->frames = g_renew (PsFrame, profile->frames, profile->n_frames + n);

  for (guint32 i = 0; i < profile->n_sites; i++)
    {
      PsSite *site = &profile->sites[i];
      PsLocation copy = profile->locations[site->location];
      PsFrame frame;

      if (!site->inferred || site->is_return)
        continue;

      frame = *ps_profile_site_frame (profile, i, FALSE);
      site->location = ps_id_map_intern (&copies, site->location, profile->n_locations);
      if (site->location < profile->n_locations)
        continue;

      copy.first_frame = profile->n_frames;
      copy.n_frames = 1;
      profile->locations[profile->n_locations++] = copy;
      profile->frames[profile->n_frames++] = (PsFrame){ frame.function, PS_NONE, 0 };
    }
}

static void
renumber_shard (guint index, guint worker, gpointer data)
{
  const Filler *self = data;

  ps_shard_renumber_stacks (&self->shards[index], self->numbers);
}

void
ps_load_fill_gaps (PsLoad *self, const GArray *gaps)
{
  PsProfile *profile = self->profile;
  g_autoptr (GArray) fillings = g_array_new (FALSE, FALSE, sizeof (Filling));
  g_autofree guint8 *roles = g_new0 (guint8, profile->n_sites);
  g_autofree guint8 *traits = g_new0 (guint8, profile->n_functions);
  Filler filler = {
    profile, self->shards, self->copied_sites, .fillings = fillings, traits, roles
  };

  for (guint i = 0; i < gaps->len; i++)
    {
      const PsGap *gap = &g_array_index (gaps, PsGap, i);

      add_gap (&filler, gap, self->shards[gap->shard].sites);
    }

  drop_unknown_places (profile);
  if (fillings->len == 0)
    return;

  filler.numbers = ps_new_large (profile->stacks.n, sizeof (guint32));
  ps_parallel_for ((profile->stacks.n - 1) / STACKS_PER_TASK + 1, find_fillings, &filler);
  rewrite_stacks (&filler);
  ps_parallel_for (self->n_shards, renumber_shard, &filler);
  ps_id_map_clear (&filler.edges);
  g_free (filler.numbers);
}
