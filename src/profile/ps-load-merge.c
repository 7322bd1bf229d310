/* Merges the workers' own tables into the profile's. */

#include "ps-load-private.h"

#include "ps-sort.h"

/* From one shard's ids to the profile's, filled as rows come to need them. */
typedef struct
{
  const PsShard *shard;
  guint32 *sites, *stacks, *threads;
} Renumbering;

typedef struct
{
  PsProfile *profile;
  PsKeyTable sites; /* { address, location, is_return } */
  PsKeyTable threads;
  guint32 pending[PS_MAX_STACK_DEPTH + 2];
} Merge;

static int
compare_locations (gconstpointer a, gconstpointer b, gpointer data)
{
  const PsKey *first = &((const PsKey *) data)[*(const guint32 *) a];
  const PsKey *second = &((const PsKey *) data)[*(const guint32 *) b];

  return first->c != second->c ? PS_COMPARE (first->c, second->c)
                               : PS_COMPARE (first->b, second->b);
}

static void
list_hits (PsLoad *self, const PsKey *keys, const guint32 *order)
{
  PsProfile *profile = self->profile;
  GArray *hits = g_array_new (FALSE, TRUE, sizeof (PsHitObject));
  PsHitObject unknown = { .first_location = PS_N_FIXED_FUNCTIONS };

  g_array_append_val (hits, unknown);

  for (guint32 i = PS_N_FIXED_FUNCTIONS; i < profile->n_locations; i++)
    {
      const PsKey *key = &keys[order[i]];

      if (g_array_index (hits, PsHitObject, hits->len - 1).object != key->c)
        {
          PsHitObject hit = { key->c, i };

          g_array_append_val (hits, hit);
        }

      g_array_index (hits, PsHitObject, hits->len - 1).n_locations++;
      profile->locations[i] = (PsLocation){ .dso = hits->len - 1, .offset = key->b };
    }

  profile->n_dsos = hits->len;
  profile->dsos = g_new0 (PsDso, hits->len);
  self->hits = (PsHitObject *) (gpointer) g_array_free (hits, FALSE);
}

void
ps_load_find_locations (PsLoad *self)
{
  PsProfile *profile = self->profile;
  g_auto (PsKeyTable) locations = { 0 };
  g_autofree guint32 *order = NULL;
  g_autofree guint32 *rank = NULL;

  for (PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    {
      const PsKeyTable *sites = &shard->local.sites;

      shard->site_locations = g_new (guint32, sites->n);
      for (guint32 i = 0; i < sites->n; i++)
        shard->site_locations[i] =
            ps_key_table_intern (&locations, (PsKey){ 0, sites->keys[i].b, sites->keys[i].c });
    }

  order = g_new (guint32, locations.n);
  rank = g_new (guint32, locations.n);
  for (guint32 i = 0; i < locations.n; i++)
    order[i] = i;
  ps_sort (order + PS_N_FIXED_FUNCTIONS, locations.n - PS_N_FIXED_FUNCTIONS, sizeof *order,
           compare_locations, locations.keys);
  for (guint32 i = 0; i < locations.n; i++)
    rank[order[i]] = i;

  for (PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    for (guint32 i = 0; i < shard->local.sites.n; i++)
      shard->site_locations[i] = rank[shard->site_locations[i]];

  profile->n_locations = locations.n;
  profile->locations = g_new0 (PsLocation, locations.n);
  list_hits (self, locations.keys, order);
}

static inline guint32
merge_site (Merge *self, Renumbering *ids, guint32 site)
{
  if (ids->sites[site] == PS_NONE)
    {
      const PsKey *key = &ids->shard->local.sites.keys[site];

      ids->sites[site] = ps_key_table_intern (
          &self->sites, (PsKey){ key->a, 0, ids->shard->site_locations[site], key->d });
    }

  return ids->sites[site];
}

static inline guint32
merge_stack (Merge *self, Renumbering *ids, guint32 local)
{
  const PsStackNode *nodes = ids->shard->local.stacks.nodes;
  guint32 stack;
  guint n = 0;

  for (; ids->stacks[local] == PS_NONE; local = nodes[local].parent)
    self->pending[n++] = local;

  for (stack = ids->stacks[local]; n > 0;)
    {
      local = self->pending[--n];
      stack = ps_stack_table_push (&self->profile->stacks, stack,
                                   merge_site (self, ids, nodes[local].item));
      ids->stacks[local] = stack;
    }

  return stack;
}

static void
merge_branches (Merge *self, Renumbering *ids, guint32 row)
{
  PsProfile *profile = self->profile;
  PsSamples *samples = &profile->samples;
  guint32 first = samples->first_branch[row];

  /* The rows of one record share its entries. */
  if (row > 0 && samples->position[row] == samples->position[row - 1])
    {
      samples->first_branch[row] = samples->first_branch[row - 1];
      return;
    }

  samples->first_branch[row] = profile->n_branches;
  for (guint32 i = 0; i < samples->n_branches[row]; i++)
    {
      PsBranch branch = g_array_index (ids->shard->branches, PsBranch, first + i);

      branch.from = merge_site (self, ids, branch.from);
      branch.to = merge_site (self, ids, branch.to);
      profile->branches[profile->n_branches++] = branch;
    }
}

static const char *
keep_comm (PsLoad *self, guint32 comm, gint32 tid)
{
  const char *name = ps_machine_get_comm (self->machine, comm);
  char unnamed[16];

  if (name != NULL)
    return ps_load_keep_text (self, name);
  if (tid == 0)
    return "swapper";

  g_snprintf (unnamed, sizeof unnamed, ":%d", tid);
  return ps_load_keep_text (self, unnamed);
}

PsThread
ps_load_describe_thread (PsLoad *self, gint32 pid, gint32 tid, guint32 comm)
{
  const PsMoment end = { G_MAXUINT64, G_MAXUINT64 };

  return (PsThread){ pid, tid, keep_comm (self, comm, tid),
                     keep_comm (self, ps_machine_get_context (self->machine, pid, pid, end).comm,
                                pid) };
}

static void
list_threads (PsLoad *self, const PsKeyTable *threads)
{
  PsProfile *profile = self->profile;
  g_auto (PsIdMap) tids = { 0 };

  profile->n_threads = threads->n;
  profile->threads = g_new (PsThread, threads->n);

  for (guint32 i = 0; i < threads->n; i++)
    {
      const PsKey *key = &threads->keys[i];

      profile->threads[i] =
          ps_load_describe_thread (self, (gint32) key->a, (gint32) key->b, key->c);
      ps_id_map_intern (&tids, key->b, 0);
    }

  profile->totals.n_tids = tids.n;
}

static void
list_sites (PsProfile *profile, const PsKeyTable *sites)
{
  profile->n_sites = sites->n;
  profile->sites = g_new (PsSite, sites->n);
  for (guint32 i = 0; i < sites->n; i++)
    profile->sites[i] = (PsSite){ sites->keys[i].a, sites->keys[i].c, sites->keys[i].d };
}

void
ps_load_merge_shards (PsLoad *self)
{
  PsProfile *profile = self->profile;
  PsSamples *samples = &profile->samples;
  g_autofree Merge *merge = g_new0 (Merge, 1);
  Renumbering all_ids[PS_MAX_WORKERS];
  guint32 most_stacks = 0, most_sites = 0;

  merge->profile = profile;
  profile->branches = g_new (PsBranch, profile->totals.branch_entries);

  for (guint i = 0; i < self->n_shards; i++)
    {
      const PsShard *shard = &self->shards[i];

      all_ids[i] =
          (Renumbering){ shard, ps_ids_new (shard->local.sites.n),
                         ps_ids_new (shard->local.stacks.n), ps_ids_new (shard->threads.n) };
      all_ids[i].stacks[PS_STACK_ROOT] = PS_STACK_ROOT;
      for (guint32 site = 0; site < PS_N_FIXED_FUNCTIONS; site++)
        merge_site (merge, &all_ids[i], site);
      most_stacks = MAX (most_stacks, shard->local.stacks.n);
      most_sites = MAX (most_sites, shard->local.sites.n);
    }

  ps_stack_table_reserve (&profile->stacks, most_stacks);
  ps_key_table_reserve (&merge->sites, most_sites + most_sites / 2);

  for (guint32 row = 0; row < samples->n; row++)
    {
      Renumbering *ids = &all_ids[samples->path[row]];
      guint32 *thread = &ids->threads[samples->thread[row]];

      if (row % 65536 == 0 && ps_progress_cancelled (&self->progress, NULL))
        break;

      if (*thread == PS_NONE)
        *thread =
            ps_key_table_intern (&merge->threads, ids->shard->threads.keys[samples->thread[row]]);

      samples->thread[row] = *thread;
      samples->stack[row] = merge_stack (merge, ids, samples->stack[row]);
      if (samples->first_branch != NULL)
        merge_branches (merge, ids, row);
    }

  ps_stack_table_freeze (&profile->stacks);
  list_sites (profile, &merge->sites);
  list_threads (self, &merge->threads);

  for (guint i = 0; i < self->n_shards; i++)
    {
      g_free (all_ids[i].sites);
      g_free (all_ids[i].stacks);
      g_free (all_ids[i].threads);
      ps_stack_table_clear (&self->shards[i].local.stacks);
    }

  ps_key_table_clear (&merge->sites);
  ps_key_table_clear (&merge->threads);
}
