/* Where code has several names, gives each stack the one that its caller used. The address then has
 * a location and a site for each name. */

#include "ps-load-aliases.h"

#include "ps-choices.h"
#include "ps-resolve.h"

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

static const PsSite *
get_caller (const PsProfile *profile, guint32 stack)
{
  return &profile->sites[profile->stacks.nodes[profile->stacks.nodes[stack].parent].item];
}

/* The stacks whose last site has a choice of names, and was called. */
static GArray *
list_calls (const PsLoad *load)
{
  const PsProfile *profile = load->profile;
  GArray *stacks = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *has_choice = g_new0 (guint8, profile->n_sites);
  gboolean any = FALSE;

  for (guint32 i = 0; i < profile->n_sites; i++)
    {
      guint32 location = profile->sites[i].location;

      if (location >= PS_N_FIXED_FUNCTIONS)
        any |= has_choice[i] =
            ps_choices_exist (get_names (load, location), get_function (load, location));
    }

  for (guint32 i = 1; any && i < profile->stacks.n; i++)
    if (has_choice[profile->stacks.nodes[i].item] &&
        profile->stacks.nodes[i].parent != PS_STACK_ROOT && get_caller (profile, i)->is_return &&
        get_caller (profile, i)->location >= PS_N_FIXED_FUNCTIONS)
      g_array_append_val (stacks, i);
  return stacks;
}

static void
name_linked_calls (const PsLoad *load, const GArray *stacks)
{
  const PsProfile *profile = load->profile;
  g_autofree guint8 *is_caller = g_new0 (guint8, profile->n_locations);
  g_autoptr (GArray) indexes = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < stacks->len; i++)
    is_caller[get_caller (profile, g_array_index (stacks, guint32, i))->location] = TRUE;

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

/* For each of @stacks, its choice or NULL. */
static GPtrArray *
choose (const PsLoad *load, const GArray *stacks)
{
  const PsProfile *profile = load->profile;
  GPtrArray *choices = g_ptr_array_sized_new (stacks->len);
  g_auto (PsIdMap) known = { 0 };

  for (guint i = 0; i < stacks->len; i++)
    {
      guint32 stack = g_array_index (stacks, guint32, i);
      guint32 from = get_caller (profile, stack)->location;
      guint32 to = profile->sites[profile->stacks.nodes[stack].item].location;
      guint32 first = ps_id_map_intern (&known, ps_pair (from, to), i);

      g_ptr_array_add (choices,
                       first < i ? choices->pdata[first]
                                 : ps_choices_find (get_names (load, to), get_function (load, to),
                                                    get_entry (load, from)->callee));
    }
  return choices;
}

GArray *
ps_load_choose_aliases (PsLoad *load)
{
  PsProfile *profile = load->profile;
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (PsNamedAddress));
  g_autoptr (GArray) stacks = list_calls (load);
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (PsLocation));
  g_autoptr (GArray) sites = g_array_new (FALSE, FALSE, sizeof (PsSite));
  g_autoptr (GPtrArray) choices = NULL;
  g_auto (PsIdMap) location_ids = { 0 };
  g_auto (PsIdMap) site_ids = { 0 };

  if (stacks->len == 0)
    return entries;

  name_linked_calls (load, stacks);
  choices = choose (load, stacks);
  for (guint32 dso = 0; dso < profile->n_dsos; dso++)
    ps_choices_settle (load->hits[dso].names);

  for (guint i = 0; i < stacks->len; i++)
    {
      PsStackNode *node = &profile->stacks.nodes[g_array_index (stacks, guint32, i)];
      const PsChoice *choice = choices->pdata[i];
      PsSite site = profile->sites[node->item];
      guint32 old = site.location, id;

      if (choice == NULL || choice->function == get_function (load, old))
        continue;

      id = ps_id_map_intern (&location_ids, ps_pair (old, choice->function), locations->len);
      if (id == locations->len)
        {
          PsNamedAddress entry =
              ps_choices_apply (get_names (load, old), choice, *get_entry (load, old));

          g_array_append_val (entries, entry);
          g_array_append_val (locations, profile->locations[old]);
        }
      site.location = profile->n_locations + id;

      id = ps_id_map_intern (&site_ids, ps_pair (node->item, choice->function), sites->len);
      if (id == sites->len)
        g_array_append_val (sites, site);
      node->item = profile->n_sites + id;
    }

  g_array_prepend_vals (locations, profile->locations, profile->n_locations);
  g_free (profile->locations);
  profile->n_locations = locations->len;
  profile->locations = g_array_steal (locations, NULL);

  g_array_prepend_vals (sites, profile->sites, profile->n_sites);
  g_free (profile->sites);
  profile->n_sites = sites->len;
  profile->sites = g_array_steal (sites, NULL);

  ps_stack_table_freeze (&profile->stacks);
  return entries;
}
