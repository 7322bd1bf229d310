#include "ps-gaps.h"

#include "ps-linkage.h"

#define AHEAD 8
#define N_RECENT 16384

typedef enum
{
  CALL_NONE, /* the site is no return address, or its code cannot be read */
  CALL_COMPUTED,
  CALL_NAMED,
} CallState;

/* What is known of a site. Nearly every call is settled by the first two fields of its caller's. */
typedef struct
{
  guint64 expected_start; /* at run time, of the function that its call names */
  guint32 expected_size;
  guint8 state; /* CallState */
  guint8 is_trampoline, was_checked_for_frame;
} SiteFacts;

/* A site in a binary that can be read. */
typedef struct
{
  PsBinaryCode *code;
  guint64 address; /* at link time, and one byte back from a return address */
  guint64 bias;
} Place;

typedef struct
{
  PsLoad *load;
  PsLinkage *linkage;
  GArray *gaps;
  gboolean has_chains; /* of frame pointers */
  gboolean has_skid;   /* a chain may have been taken a little later than its sampled address */
  gboolean has_link;   /* the link register has mended the chains already */

  PsKeyTable route_keys;
  GArray *routes;
  GArray *definitions;

  PsShard *shard;
  SiteFacts *facts;
  PsIdMap seen; /* pairs of sites */
} Finder;

static gboolean
locate (Finder *self, guint32 site, Place *place)
{
  const PsKey *key = &self->shard->local.sites.keys[site];

  place->code = ps_linkage_get_code (self->linkage, key->c);
  if (place->code == NULL || !ps_binary_code_get_address (place->code, key->b, &place->address))
    return FALSE;

  place->bias = key->a - (key->d & PS_SITE_RETURN) - place->address;
  return TRUE;
}

static void
expect (Finder *self, guint32 caller, PsCodeRange function, guint64 bias)
{
  self->facts[caller].expected_start = function.start + bias;
  self->facts[caller].expected_size = MIN (function.end - function.start, G_MAXUINT32);
}

static void
read_call (Finder *self, guint32 site)
{
  PsKey *key = &self->shard->local.sites.keys[site];
  SiteFacts *facts = &self->facts[site];
  PsCodeRange function;
  PsCallee callee;
  Place place;

  facts->state = CALL_NONE;
  if (key->d != PS_SITE_RETURN || !locate (self, site, &place))
    return;

  if (ps_binary_code_get_callee (place.code, place.address + 1, &callee))
    {
      facts->state = callee.kind == PS_CALLEE_UNKNOWN ? CALL_COMPUTED : CALL_NAMED;
      if (callee.kind == PS_CALLEE_LOCAL &&
          ps_binary_code_find_function (place.code, callee.address, &function))
        expect (self, site, function, place.bias);
    }
  else if (ps_binary_code_is_trampoline (place.code, place.address + 1))
    {
      facts->is_trampoline = TRUE;
      key->b++;
      key->d = 0;
    }
}

/* Many processes run the same code at other addresses. @recent has, by a hash of their place in a
 * binary, the last sites whose calls were read. */
static void
learn_call (Finder *self, guint32 *recent, guint32 site)
{
  const PsKey *keys = self->shard->local.sites.keys, *key = &keys[site];
  guint32 *slot = &recent[ps_hash64 (key->b + ((guint64) key->c << 40)) % N_RECENT];
  const PsKey *twin = &keys[*slot];

  if (*slot < site && key->d == PS_SITE_RETURN && twin->d == key->d && twin->b == key->b &&
      twin->c == key->c)
    {
      self->facts[site] = self->facts[*slot];
      self->facts[site].expected_start += key->a - twin->a;
      return;
    }

  read_call (self, site);
  if (key->d == PS_SITE_RETURN)
    *slot = site;
}

static PsGap
start_gap (const Finder *self, guint32 caller, guint32 callee)
{
  return (PsGap){ self->shard - self->load->shards, caller, callee };
}

/* A chain always skips the caller of a function that has no frame record. */
static void
note_if_frameless (Finder *self, guint32 caller, guint32 callee)
{
  PsGap gap = start_gap (self, caller, callee);
  Place place;

  if (self->facts[callee].was_checked_for_frame)
    return;

  self->facts[callee].was_checked_for_frame = TRUE;
  if (self->has_chains && !self->has_link && self->shard->local.sites.keys[callee].d == 0 &&
      !self->facts[callee].is_trampoline && locate (self, callee, &place) &&
      ps_binary_code_is_frameless (place.code, place.address))
    g_array_append_val (self->gaps, gap);
}

/* One pair of sites that is being looked into. */
typedef struct
{
  guint32 caller, callee;
  PsKey callee_key;
  Place from, to;
  PsRouteEnd end;
} Edge;

static PsCallRoute
find_route (Finder *self, const Edge *edge, const PsDefinition *start)
{
  PsBinaryCode *code = ps_linkage_get_code (self->linkage, start->object);
  guint64 address = start->callee.address;
  PsRouteFlags flags = (self->has_chains ? PS_ROUTE_SKIPS_CALLS : 0) |
                       (start->callee.is_assumed || self->has_skid ? PS_ROUTE_NEEDS_ARRIVAL : 0);
  guint32 id = ps_key_table_intern (
      &self->route_keys,
      (PsKey){ address, edge->end.function.start, start->object << 2 | flags, edge->callee_key.c });
  PsCallRoute route = { 0 };
  PsCodeRange function;

  if (id < self->routes->len)
    return g_array_index (self->routes, PsCallRoute, id);

  if (!ps_binary_code_find_function (code, address, &function))
    route = (PsCallRoute){ 1, { { address } } };
  else if (function.start == address)
    ps_call_route_find (&route, code, function, &edge->end, flags);
  g_array_append_val (self->routes, route);
  return route;
}

/* Whether the sampled function is the caller's own, or one that it calls. The chain of a precise
 * sample may then be from the next call that it made. */
static gboolean
is_near_caller (const Edge *edge)
{
  PsCodeRange function;
  const GArray *exits;

  if (!ps_binary_code_find_function (edge->from.code, edge->from.address, &function) ||
      (edge->from.code == edge->end.code && function.start == edge->end.function.start))
    return TRUE;

  exits = ps_binary_code_get_exits (edge->from.code, function);
  for (guint i = 0; i < exits->len; i++)
    if (ps_exit_arrives (&g_array_index (exits, PsExit, i), edge->from.code, &edge->end))
      return TRUE;
  return FALSE;
}

static gboolean
is_proven (const Finder *self, const Edge *edge, const PsCallee *callee, const PsCallRoute *route)
{
  if (route->n_steps == 0 || route->arrives)
    return route->arrives;
  if (self->has_skid && edge->callee_key.d == 0)
    return !callee->is_assumed && route->has_unknown_exit && !is_near_caller (edge);
  return !callee->is_assumed;
}

static void
add_gap (Finder *self, const Edge *edge, const PsDefinition *start, const PsCallRoute *route)
{
  PsBinaryCode *code = ps_linkage_get_code (self->linkage, start->object);
  PsGap gap = start_gap (self, edge->caller, edge->callee);

  gap.callee_needs_name = edge->end.code == code &&
                          !ps_binary_code_is_stub (code, edge->to.address) &&
                          !self->facts[edge->callee].is_trampoline &&
                          ps_binary_code_is_inside_frame (code, edge->end.function.start);

  for (const PsRouteStep *step = route->steps; step < route->steps + route->n_steps; step++)
    {
      gboolean is_return = step->next != 0;
      guint64 address = is_return ? step->next : step->function, offset;
      PsCodeRange function;

      if (!ps_binary_code_get_offset (code, address - is_return, &offset))
        return;

      gap.frames[gap.n_frames++] = (PsGapFrame){
        ps_key_table_intern (&self->shard->local.sites,
                             (PsKey){ address + start->bias, offset, start->object,
                                      PS_SITE_INFERRED | (is_return ? PS_SITE_RETURN : 0) }),
        .needs_name = step > route->steps && ps_binary_code_is_inside_frame (code, step->function),
        .needs_symbol = !ps_binary_code_find_function (code, step->function, &function),
      };
    }

  g_array_append_val (self->gaps, gap);
}

/* A function is not yet running while the dynamic linker looks it up. musl's binds nothing lazily,
 * and is the C library too. */
static gboolean
is_binding (const Finder *self, const Edge *edge)
{
  const char *name = edge->callee_key.c != PS_NONE
                         ? ps_objects_get (self->load->objects, edge->callee_key.c)->name
                         : "";

  return (edge->from.code == edge->end.code &&
          ps_binary_code_is_stub (edge->end.code, edge->to.address) &&
          edge->end.function.start == edge->end.function.end) ||
         (g_str_has_prefix (name, "ld-") && !g_str_has_prefix (name, "ld-musl"));
}

static void
list_definitions (Finder *self, const Edge *edge, const PsCallee *callee)
{
  guint32 object = self->shard->local.sites.keys[edge->caller].c;

  g_array_set_size (self->definitions, 0);
  if (callee->kind == PS_CALLEE_LOCAL)
    g_array_append_vals (self->definitions, &(PsDefinition){ object, edge->from.bias, *callee }, 1);
  else if (callee->kind == PS_CALLEE_IMPORT)
    ps_linkage_find_definitions (self->linkage,
                                 g_array_index (self->shard->local.spaces, guint32, edge->caller),
                                 object, callee->name, self->definitions);
}

static void
look_into (Finder *self, Edge *edge)
{
  const PsDefinition *chosen = NULL;
  PsExit call = { .is_call = TRUE };
  PsCallRoute route;

  ps_binary_code_get_callee (edge->from.code, edge->from.address + 1, &call.callee);
  if (ps_exit_arrives (&call, edge->from.code, &edge->end))
    {
      expect (self, edge->caller, edge->end.function, edge->to.bias);
      return;
    }
  if (call.callee.stub != 0 && is_binding (self, edge))
    return;

  list_definitions (self, edge, &call.callee);
  for (guint i = 0; i < self->definitions->len; i++)
    {
      PsDefinition *it = &g_array_index (self->definitions, PsDefinition, i);
      PsCallRoute found;

      if (it->callee.kind != PS_CALLEE_LOCAL)
        return;

      it->callee.is_assumed |= call.callee.is_assumed;
      found = find_route (self, edge, it);
      if (!is_proven (self, edge, &it->callee, &found))
        continue;
      if (chosen != NULL)
        return;
      chosen = it;
      route = found;
    }

  if (chosen != NULL)
    add_gap (self, edge, chosen, &route);
  else
    note_if_frameless (self, edge->caller, edge->callee);
}

static void
check_named_call (Finder *self, guint32 caller, guint32 callee)
{
  Edge edge = { caller, callee, self->shard->local.sites.keys[callee] };
  guint32 n_seen = self->seen.n;

  if (ps_id_map_intern (&self->seen, ps_pair (caller, callee), n_seen) != n_seen ||
      !locate (self, caller, &edge.from))
    return;

  if (locate (self, callee, &edge.to))
    {
      edge.end.code = edge.to.code;
      if (!ps_binary_code_find_function (edge.to.code, edge.to.address, &edge.end.function))
        edge.end.function = (PsCodeRange){ edge.to.address, edge.to.address };
    }
  else if (edge.callee_key.c == PS_NONE ||
           ps_objects_get (self->load->objects, edge.callee_key.c)->kind != PS_DSO_JIT)
    return; /* It may be the very function that was called. */

  /* Under a signal, aarch64's chain has the link register, whose call may have returned. */
  if (!self->facts[callee].is_trampoline || self->load->profile->info->arch != PS_ARCH_AARCH64)
    look_into (self, &edge);
}

static void
search_shard (Finder *self, PsShard *shard)
{
  const PsStackTable *stacks = &shard->local.stacks;
  guint32 n_sites = shard->local.sites.n;
  g_autofree SiteFacts *facts = ps_new_zeroed (n_sites, sizeof *facts);
  g_autofree guint32 *recent = g_new0 (guint32, N_RECENT);
  g_autofree guint64 *addresses = g_new (guint64, n_sites);

  self->shard = shard;
  self->facts = facts;
  for (guint32 i = 0; i < n_sites; i++)
    {
      learn_call (self, recent, i);
      addresses[i] = shard->local.sites.keys[i].a - (shard->local.sites.keys[i].d & PS_SITE_RETURN);
    }

  for (guint32 i = 1; i < stacks->n; i++)
    {
      const PsStackNode *node = &stacks->nodes[i];
      guint32 caller = stacks->nodes[node->parent].item;

      if (i + 2 * AHEAD < stacks->n)
        {
          __builtin_prefetch (&stacks->nodes[node[2 * AHEAD].parent]);
          __builtin_prefetch (&addresses[node[AHEAD].item]);
          if (node[AHEAD].parent != PS_STACK_ROOT)
            __builtin_prefetch (&facts[stacks->nodes[node[AHEAD].parent].item]);
        }
      if (node->parent == PS_STACK_ROOT ||
          G_LIKELY (addresses[node->item] - facts[caller].expected_start <
                    facts[caller].expected_size))
        continue;

      if (facts[caller].state == CALL_NAMED)
        check_named_call (self, caller, node->item);
      else if (facts[caller].state == CALL_COMPUTED)
        note_if_frameless (self, caller, node->item);
    }
}

static guint8 *
list_hit_objects (const PsLoad *load)
{
  guint8 *hit = g_new0 (guint8, ps_objects_get_n (load->objects));

  for (const PsShard *shard = load->shards; shard < load->shards + load->n_shards; shard++)
    for (guint32 i = PS_N_FIXED_FUNCTIONS; i < shard->local.sites.n; i++)
      hit[shard->local.sites.keys[i].c] = TRUE;
  return hit;
}

typedef struct
{
  Finder finders[PS_MAX_WORKERS];
  const guint8 *hit;
} Pass;

static void
run_finder (guint index, guint worker, gpointer data)
{
  Pass *pass = data;
  Finder *self = &pass->finders[index];
  PsLoad *load = self->load;

  self->gaps = g_array_new (FALSE, FALSE, sizeof (PsGap));
  if (load->profile->detail == PS_DETAIL_NONE || ps_progress_cancelled (&load->progress, NULL))
    return;

  self->linkage = ps_linkage_new (load->machine, load->objects, load->tables, pass->hit);
  self->routes = g_array_new (FALSE, FALSE, sizeof (PsCallRoute));
  self->definitions = g_array_new (FALSE, FALSE, sizeof (PsDefinition));
  search_shard (self, &load->shards[index]);

  ps_linkage_free (self->linkage);
  g_array_unref (self->routes);
  g_array_unref (self->definitions);
  ps_key_table_clear (&self->route_keys);
  ps_id_map_clear (&self->seen);
}

GArray *
ps_load_find_gaps (PsLoad *self)
{
  const PsProfile *profile = self->profile;
  g_autofree guint8 *hit = list_hit_objects (self);
  GArray *gaps = g_array_new (FALSE, FALSE, sizeof (PsGap));
  Finder model = { self };
  Pass pass = { .hit = hit };

  for (guint i = 0; i < ps_file_get_n_attrs (self->file); i++)
    if (profile->events[i].has & PS_HAS_FRAME_POINTER_STACKS)
      {
        const PsAttr *attr = ps_file_get_attr (self->file, i);

        model.has_chains = TRUE;
        model.has_skid |= attr->precise_ip > 0;
        model.has_link |=
            profile->info->arch == PS_ARCH_AARCH64 && (attr->sample_type & PERF_SAMPLE_REGS_USER);
      }

  for (guint i = 0; i < self->n_shards; i++)
    pass.finders[i] = model;
  ps_parallel_for (self->n_shards, run_finder, &pass);

  for (guint i = 0; i < self->n_shards; i++)
    {
      g_autoptr (GArray) found = pass.finders[i].gaps;

      g_array_append_vals (gaps, found->data, found->len);
    }
  return gaps;
}
