#include "ps-gaps.h"

#define AHEAD 8

typedef struct
{
  guint n;
  guint32 sites[PS_MAX_ROUTE];
} Filling;

typedef struct
{
  PsProfile *profile;
  PsIdMap callers, callees; /* the addresses that have a gap under them, and over them */
  PsKeyTable edges;         /* in step with `fillings` */
  GArray *fillings;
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

/* The frames of @gap that are functions of their own, innermost first. */
static Filling
choose_frames (const PsProfile *profile, const PsGap *gap, const guint32 *sites)
{
  const PsFunction *below = get_function (profile, sites[gap->callee]);
  const PsLocation *callee = ps_profile_site_location (profile, sites[gap->callee]);
  Filling filling = { 0 };

  if (is_injected (below->name) || (gap->callee_needs_name && !below->named))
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

      if (function == below || is_thunk (function->name) ||
          ((frame->needs_name || frame->needs_symbol) && !function->named) ||
          (frame->needs_symbol && (location->symbol_start != location->address || !below->named)))
        continue;

      filling.sites[filling.n++] = sites[frame->site];
      below = function;
    }
  return filling;
}

/* Naming may have given a stack a copy of a site, under an alias, so sites go by address. */
static PsKey
make_edge (const PsProfile *profile, guint32 caller, guint32 callee)
{
  return (PsKey){ profile->sites[caller].address, profile->sites[callee].address,
                  ps_profile_site_location (profile, caller)->dso,
                  ps_profile_site_location (profile, callee)->dso << 1 |
                      profile->sites[callee].is_return };
}

static void
add_gap (Filler *self, const PsGap *gap, const guint32 *sites)
{
  PsProfile *profile = self->profile;
  Filling filling = choose_frames (profile, gap, sites);
  PsKey edge = make_edge (profile, sites[gap->caller], sites[gap->callee]);

  if (gap->n_frames == 0)
    profile->sites[sites[gap->callee]].hides_caller = TRUE;

  if (filling.n > 0 && ps_key_table_intern (&self->edges, edge) == self->fillings->len)
    {
      g_array_append_val (self->fillings, filling);
      ps_id_map_set (&self->callers, edge.a, 0);
      ps_id_map_set (&self->callees, edge.b, 0);
    }
}

static const Filling *
find_filling (Filler *self, guint32 caller, guint32 callee)
{
  guint32 id = ps_key_table_intern (&self->edges, make_edge (self->profile, caller, callee));

  if (id == self->fillings->len)
    g_array_set_size (self->fillings, id + 1);
  return &g_array_index (self->fillings, Filling, id);
}

enum
{
  IS_CALLER = 1,
  IS_CALLEE = 2,
};

static guint8 *
list_roles (const Filler *self)
{
  const PsProfile *profile = self->profile;
  guint8 *roles = g_new (guint8, profile->n_sites);

  for (guint32 i = 0; i < profile->n_sites; i++)
    {
      const PsSite *site = &profile->sites[i];

      roles[i] = (site->is_return && ps_id_map_get (&self->callers, site->address) != PS_NONE) *
                     IS_CALLER |
                 (ps_id_map_get (&self->callees, site->address) != PS_NONE) * IS_CALLEE;
    }
  return roles;
}

/* Returns the new number of each stack. Different stacks stay different, so only the inferred
 * frames need looking up. */
static guint32 *
rewrite_stacks (Filler *self)
{
  g_auto (PsStackTable) old = self->profile->stacks;
  PsStackTable *stacks = &self->profile->stacks;
  g_autofree guint8 *roles = list_roles (self);
  guint32 *numbers = ps_new_zeroed (old.n, sizeof (guint32));
  g_auto (PsIdMap) added = { 0 };

  ps_stack_table_init (stacks);
  ps_stack_table_reserve (stacks, old.n + old.n / 8);

  for (guint32 i = 1; i < old.n; i++)
    {
      PsStackNode node = old.nodes[i];
      guint32 parent = numbers[node.parent];
      const Filling *filling = NULL;

      if (i + AHEAD < old.n)
        {
          __builtin_prefetch (&numbers[old.nodes[i + AHEAD].parent]);
          __builtin_prefetch (&roles[old.nodes[i + AHEAD].item]);
        }

      if ((roles[node.item] & IS_CALLEE) && node.parent != PS_STACK_ROOT &&
          (roles[old.nodes[node.parent].item] & IS_CALLER))
        filling = find_filling (self, old.nodes[node.parent].item, node.item);

      for (guint n = filling != NULL && stacks->n < PS_MAX_STACK_NODES ? filling->n : 0; n > 0; n--)
        {
          guint32 stack =
              ps_id_map_intern (&added, ps_pair (parent, filling->sites[n - 1]), stacks->n);

          parent = stack < stacks->n
                       ? stack
                       : ps_stack_table_append (stacks, parent, filling->sites[n - 1]);
        }
      numbers[i] = ps_stack_table_append (stacks, parent, node.item);
    }

  ps_stack_table_freeze (stacks);
  return numbers;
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

void
ps_load_fill_gaps (PsLoad *self, const GArray *gaps)
{
  g_autoptr (GArray) fillings = g_array_new (FALSE, TRUE, sizeof (Filling));
  Filler filler = { self->profile, .fillings = fillings };
  g_autofree guint32 *numbers = NULL;

  for (guint i = 0; i < gaps->len; i++)
    {
      const PsGap *gap = &g_array_index (gaps, PsGap, i);

      add_gap (&filler, gap, self->shards[gap->shard].sites);
    }

  drop_unknown_places (self->profile);
  if (fillings->len > 0)
    numbers = rewrite_stacks (&filler);

  for (guint i = 0; numbers != NULL && i < self->n_shards; i++)
    for (guint32 stack = 0; stack < self->shards[i].local.n_stacks; stack++)
      self->shards[i].stacks[stack] = numbers[self->shards[i].stacks[stack]];

  ps_id_map_clear (&filler.callers);
  ps_id_map_clear (&filler.callees);
  ps_key_table_clear (&filler.edges);
}
