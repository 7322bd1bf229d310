/* Where code has several names, gives each stack the one that its caller used. The address then has
 * a location and a site for each name. */

#include "ps-load-aliases.h"

#include "ps-choices.h"
#include "ps-gaps.h"
#include "ps-resolve.h"

/* A stack whose last site has a choice of names. */
typedef struct
{
  guint32 stack;
  guint32 from; /* the location of the call */
  const PsChoice *choice;
} Call;

static PsNamedAddress *
get_entry (const PsLoad *load, guint32 location)
{
  const PsHitObject *hit = &load->hits[load->profile->locations[location].dso];

  return &g_array_index (hit->names->addresses, PsNamedAddress, location - hit->first_location);
}

static PsNames *
get_names (const PsLoad *load, guint32 location)
{
  return load->hits[load->profile->locations[location].dso].names;
}

static guint32
get_function (const PsLoad *load, guint32 location)
{
  const PsNamedAddress *entry = get_entry (load, location);

  return g_array_index (get_names (load, location)->frames, PsNamedFrame,
                        entry->first_frame + entry->n_frames - 1)
      .function;
}

/* From the sites on both sides of each gap to the location that made the last call in it. */
static void
map_gaps (const PsLoad *load, const GArray *gaps, PsIdMap *callers)
{
  for (guint i = 0; i < gaps->len; i++)
    {
      const PsGap *gap = &g_array_index (gaps, PsGap, i);
      const guint32 *sites = load->shards[gap->shard].sites;
      const PsSite *last = gap->n_frames > 0
                               ? &load->profile->sites[sites[gap->frames[gap->n_frames - 1].site]]
                               : NULL;

      if (last != NULL && last->is_return)
        ps_id_map_set (callers, ps_pair (sites[gap->caller], sites[gap->callee]), last->location);
    }
}

static GArray *
list_calls (const PsLoad *load, const GArray *gaps)
{
  const PsProfile *profile = load->profile;
  const PsStackNode *nodes = profile->stacks.nodes;
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (Call));
  g_autofree guint8 *has_choice = g_new0 (guint8, profile->n_sites);
  g_auto (PsIdMap) hidden = { 0 };
  gboolean any = FALSE;

  for (guint32 i = PS_N_FIXED_FUNCTIONS; i < profile->n_sites; i++)
    {
      guint32 location = profile->sites[i].location;

      if (location == profile->sites[i - 1].location)
        has_choice[i] = has_choice[i - 1];
      else
        any |= has_choice[i] =
            ps_choices_exist (get_names (load, location), get_function (load, location));
    }

  if (any)
    map_gaps (load, gaps, &hidden);

  for (guint32 i = 1; any && i < profile->stacks.n; i++)
    if (has_choice[nodes[i].item] && nodes[i].parent != PS_STACK_ROOT)
      {
        guint32 caller = nodes[nodes[i].parent].item;
        Call call = { i, ps_id_map_get (&hidden, ps_pair (caller, nodes[i].item)) };

        if (call.from == PS_NONE && profile->sites[caller].is_return)
          call.from = profile->sites[caller].location;
        if (call.from != PS_NONE && call.from >= PS_N_FIXED_FUNCTIONS)
          g_array_append_val (calls, call);
      }
  return calls;
}

static void
name_linked_calls (const PsLoad *load, const GArray *calls)
{
  const PsProfile *profile = load->profile;
  g_autofree guint8 *is_caller = g_new0 (guint8, profile->n_locations);
  g_autoptr (GArray) indexes = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < calls->len; i++)
    is_caller[g_array_index (calls, Call, i).from] = TRUE;

  for (const PsHitObject *hit = load->hits; hit < load->hits + profile->n_dsos; hit++)
    {
      const PsObject *object = ps_objects_get (load->objects, hit->object);

      g_array_set_size (indexes, 0);
      for (guint32 i = 0; i < hit->n_locations; i++)
        if (is_caller[hit->first_location + i])
          g_array_append_val (indexes, i);
      if (indexes->len > 0 && object->kind == PS_DSO_FILE)
        {
          g_autoptr (PsElfFile) code = ps_binary_ref_file (object->binary, PS_ELF_CODE);
          g_autoptr (PsElfFile) debug = ps_binary_ref_file (object->binary, PS_ELF_DEBUG);

          if (code != NULL)
            ps_resolve_linked_calls (code, debug, hit->names, indexes);
        }
    }
}

static void
choose (const PsLoad *load, GArray *calls)
{
  const PsProfile *profile = load->profile;
  g_auto (PsIdMap) known = { 0 };

  for (guint i = 0; i < calls->len; i++)
    {
      Call *call = &g_array_index (calls, Call, i);
      guint32 to = profile->sites[profile->stacks.nodes[call->stack].item].location;
      guint32 first = ps_id_map_intern (&known, ps_pair (call->from, to), i);

      call->choice = first < i ? g_array_index (calls, Call, first).choice
                               : ps_choices_find (get_names (load, to), get_function (load, to),
                                                  get_entry (load, call->from)->callee);
    }
}

static PsLocation
copy_location (const PsLoad *load, guint32 id, const PsChoice *choice)
{
  PsNames *names = get_names (load, id);
  PsNamedAddress entry = ps_choices_apply (names, choice, *get_entry (load, id));
  PsLocation copy = load->profile->locations[id];

  copy.first_frame = names->addresses->len;
  g_array_append_val (names->addresses, entry);
  return copy;
}

static gpointer
append (gpointer table, guint32 *n, GArray *more)
{
  gsize size = g_array_get_element_size (more);

  table = g_realloc_n (table, *n + more->len, size);
  memcpy ((char *) table + *n * size, more->data, more->len * size);
  *n += more->len;
  return table;
}

static void
redirect_stacks (const PsLoad *load, const GArray *calls)
{
  PsProfile *profile = load->profile;
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (PsLocation));
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (PsSite));
  g_auto (PsIdMap) location_ids = { 0 };
  g_auto (PsIdMap) site_ids = { 0 };

  for (guint i = 0; i < calls->len; i++)
    {
      const PsChoice *choice = g_array_index (calls, Call, i).choice;
      PsStackNode *node = &profile->stacks.nodes[g_array_index (calls, Call, i).stack];
      PsSite site = profile->sites[node->item];
      guint32 id;

      if (choice == NULL || choice->function == get_function (load, site.location))
        continue;

      id = ps_id_map_intern (&location_ids, ps_pair (site.location, choice->function),
                             locations->len);
      if (id == locations->len)
        {
          PsLocation copy = copy_location (load, site.location, choice);

          g_array_append_val (locations, copy);
        }
      site.location = profile->n_locations + id;

      id = ps_id_map_intern (&site_ids, ps_pair (node->item, choice->function), sites->len);
      if (id == sites->len)
        {
          g_array_append_val (sites, site);
          g_array_append_val (load->copied_sites, node->item);
        }
      node->item = profile->n_sites + id;
    }
  if (sites->len == 0)
    return;

  profile->locations = append (profile->locations, &profile->n_locations, locations);
  profile->sites = append (profile->sites, &profile->n_sites, sites);
  ps_stack_table_freeze (&profile->stacks);
}

void
ps_load_choose_aliases (PsLoad *load, const GArray *gaps)
{
  g_autoptr (GArray) calls = list_calls (load, gaps);

  if (calls->len == 0)
    return;

  name_linked_calls (load, calls);
  choose (load, calls);
  for (guint32 dso = 0; dso < load->profile->n_dsos; dso++)
    ps_choices_settle (load->hits[dso].names);
  redirect_stacks (load, calls);
}
