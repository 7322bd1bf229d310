/* Merges the workers' own tables into the profile's. */

#include "ps-load-private.h"

#include "ps-sort.h"

#define ROWS_PER_TASK (1 << 16)

static void
list_hits (PsLoad *self, const PsKey *keys, const PsKeyed *order)
{
  PsProfile *profile = self->profile;
  GArray *hits = g_array_new (FALSE, TRUE, sizeof (PsHitObject));
  PsHitObject unknown = { .first_location = PS_N_FIXED_FUNCTIONS };

  g_array_append_val (hits, unknown);

  for (guint32 i = PS_N_FIXED_FUNCTIONS; i < profile->n_locations; i++)
    {
      const PsKey *key = &keys[order[i].id];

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

/* By object and offset, after the fixed ones. */
static PsKeyed *
order_locations (const PsKeyTable *locations)
{
  PsKeyed *order = g_new (PsKeyed, locations->n);

  for (guint32 i = 0; i < locations->n; i++)
    order[i] = (PsKeyed){ locations->keys[i].b, i };
  ps_sort_keyed (order, locations->n);

  for (guint32 i = 0; i < locations->n; i++)
    order[i].key = locations->keys[order[i].id].c + 1;
  ps_sort_keyed (order, locations->n);
  return order;
}

static void
find_shard_locations (guint index, guint worker, gpointer data)
{
  PsShard *shard = &((PsLoad *) data)->shards[index];
  const PsKeyTable *sites = &shard->local.sites;

  shard->site_locations = g_new (guint32, sites->n);
  for (guint32 i = 0; i < sites->n; i++)
    shard->site_locations[i] =
        ps_key_table_intern (&shard->locations, (PsKey){ 0, sites->keys[i].b, sites->keys[i].c });
}

void
ps_load_find_locations (PsLoad *self)
{
  PsProfile *profile = self->profile;
  g_auto (PsKeyTable) locations = { 0 };
  g_autofree PsKeyed *order = NULL;
  g_autofree guint32 *rank = NULL;

  ps_parallel_for (self->n_shards, find_shard_locations, self);
  for (PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    {
      shard->location_numbers = g_new (guint32, shard->locations.n);
      for (guint32 i = 0; i < shard->locations.n; i++)
        shard->location_numbers[i] = ps_key_table_intern (&locations, shard->locations.keys[i]);
    }

  order = order_locations (&locations);
  rank = g_new (guint32, locations.n);
  for (guint32 i = 0; i < locations.n; i++)
    rank[order[i].id] = i;

  for (PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    {
      for (guint32 i = 0; i < shard->locations.n; i++)
        shard->location_numbers[i] = rank[shard->location_numbers[i]];
      ps_key_table_clear (&shard->locations);
    }

  profile->n_locations = locations.n;
  profile->locations = g_new0 (PsLocation, locations.n);
  list_hits (self, locations.keys, order);
}

/* The sites of all shards, one shard after the other. */
static PsSite *
list_shard_sites (const PsLoad *self, guint32 *n)
{
  const PsShard *end = self->shards + self->n_shards;
  PsSite *all, *site;

  *n = 0;
  for (const PsShard *shard = self->shards; shard < end; shard++)
    *n += shard->local.sites.n;
  site = all = ps_new_large (*n, sizeof *all);

  for (const PsShard *shard = self->shards; shard < end; shard++)
    for (guint32 i = 0; i < shard->local.sites.n; i++)
      {
        const PsKey *key = &shard->local.sites.keys[i];

        *site++ = (PsSite){ key->a, shard->location_numbers[shard->site_locations[i]],
                            .is_return = (key->d & PS_SITE_RETURN) != 0,
                            .inferred = (key->d & PS_SITE_INFERRED) != 0 };
      }

  return all;
}

/* Numbers the sites by location and address. */
static void
merge_sites (PsLoad *self)
{
  PsProfile *profile = self->profile;
  guint32 n;
  g_autofree PsSite *sites = list_shard_sites (self, &n);
  const PsSite *last = NULL;
  g_autofree PsKeyed *order = ps_new_large (n, sizeof *order);
  guint32 *numbers = self->site_numbers = g_new (guint32, n);

  for (guint32 i = 0; i < n; i++)
    order[i] = (PsKeyed){ sites[i].address, i };
  ps_sort_keyed (order, n);

  for (guint32 i = 0; i < n; i++)
    order[i].key = (guint64) sites[order[i].id].location << 2 | sites[order[i].id].inferred << 1 |
                   sites[order[i].id].is_return;
  ps_sort_keyed (order, n);

  profile->sites = ps_new_large (n, sizeof *sites);
  for (guint32 i = 0; i < n; i++)
    {
      const PsSite *site = &sites[order[i].id];

      if (last == NULL || order[i].key != order[i - 1].key || site->address != last->address)
        profile->sites[profile->n_sites++] = *site;
      numbers[order[i].id] = profile->n_sites - 1;
      last = site;
    }
  profile->sites = g_renew (PsSite, profile->sites, profile->n_sites);

  for (PsShard *shard = self->shards; shard < self->shards + self->n_shards; shard++)
    {
      shard->sites = numbers;
      numbers += shard->local.sites.n;
      ps_key_table_clear (&shard->local.sites);
    }
}

/* The shards' tables are sorted, and then merged in pairs. They form a tree: number 1 is the
 * profile's, table N is made of 2N and 2N + 1, and the last `n_shards` are the shards'. */
typedef struct
{
  PsLoad *load;
  guint first; /* of those that are being made */
  PsStackTable tables[2 * PS_MAX_WORKERS];
  guint32 *numbers[2 * PS_MAX_WORKERS]; /* what each stack is in the table above */
} Merge;

/* Of a sorted table. */
static gboolean
has_stack_twice (const PsStackTable *table)
{
  g_autofree guint32 *last_calls = ps_new_zeroed (table->n, sizeof *last_calls);

  for (const PsStackNode *node = table->nodes + 1; node < table->nodes + table->n; node++)
    {
      if (last_calls[node->parent] == node->item + 1)
        return TRUE;
      last_calls[node->parent] = node->item + 1;
    }
  return FALSE;
}

/* A trampoline that was corrected can have become a site that the shard had already. */
static void
drop_repeats (PsShard *shard, PsStackTable *table, guint32 n_sites)
{
  g_auto (PsStackTable) old = *table;
  g_autofree guint32 *sites = g_new (guint32, n_sites);
  g_autofree guint32 *distinct = NULL;
  g_autofree guint32 *sorted = NULL;

  for (guint32 i = 0; i < n_sites; i++)
    sites[i] = i;
  ps_stack_table_init (table);
  ps_shard_renumber_stacks (shard, distinct = ps_stack_table_add_table (table, &old, sites));
  ps_shard_renumber_stacks (shard, sorted = ps_stack_table_sort (table, n_sites));
}

static void
sort_shard (guint index, guint worker, gpointer data)
{
  Merge *self = data;
  PsShard *shard = &self->load->shards[index];
  PsStackTable *table = &self->tables[self->load->n_shards + index];
  guint32 n_sites = self->load->profile->n_sites;

  *table = shard->local.stacks;
  shard->local.stacks = (PsStackTable){ 0 };
  shard->local.n_stacks = table->n;
  for (guint32 i = 1; i < table->n; i++)
    table->nodes[i].item = shard->sites[table->nodes[i].item];

  shard->stacks = ps_stack_table_sort (table, n_sites);
  if (has_stack_twice (table))
    drop_repeats (shard, table, n_sites);
}

static void
merge_pair (guint index, guint worker, gpointer data)
{
  Merge *self = data;
  gsize at = self->first + index;

  ps_stack_table_merge (&self->tables[at], &self->tables[2 * at], &self->numbers[2 * at]);
  ps_stack_table_clear (&self->tables[2 * at]);
  ps_stack_table_clear (&self->tables[2 * at + 1]);
}

static void
follow_shard (guint index, guint worker, gpointer data)
{
  const Merge *self = data;

  for (guint at = self->load->n_shards + index; at > 1; at /= 2)
    ps_shard_renumber_stacks (&self->load->shards[index], self->numbers[at]);
}

void
ps_load_merge_tables (PsLoad *self)
{
  Merge merge = { self };

  merge_sites (self);
  ps_parallel_for (self->n_shards, sort_shard, &merge);
  for (guint end = self->n_shards; end > 1; end = merge.first)
    {
      merge.first = (end + 1) / 2;
      ps_parallel_for (end - merge.first, merge_pair, &merge);
    }
  ps_parallel_for (self->n_shards, follow_shard, &merge);

  ps_stack_table_clear (&self->profile->stacks);
  self->profile->stacks = merge.tables[1];
  for (guint i = 0; i < G_N_ELEMENTS (merge.numbers); i++)
    g_free (merge.numbers[i]);
}

static void
merge_branches (PsProfile *profile, const PsShard *shard, guint32 row)
{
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
      PsBranch branch = g_array_index (shard->branches, PsBranch, first + i);

      branch.from = shard->sites[branch.from];
      branch.to = shard->sites[branch.to];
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
list_threads (PsLoad *self)
{
  const PsKeyTable *threads = &self->threads;
  PsProfile *profile = self->profile;
  g_auto (PsIdMap) tids = { 0 };

  profile->n_threads = threads->n;
  profile->threads = g_new (PsThread, threads->n);

  for (guint32 i = 0; i < threads->n; i++)
    {
      const PsKey *key = &threads->keys[i];

      profile->threads[i] =
          ps_load_describe_thread (self, (gint32) key->a, (gint32) key->b, key->c);
      if (key->d > 0)
        profile->threads[i].cgroup =
            ps_load_keep_text (self, ps_file_get_cgroup_path (self->file, key->d));
      ps_id_map_intern (&tids, key->b, 0);
    }

  profile->totals.n_tids = tids.n;
}

void
ps_load_number_threads (PsLoad *self)
{
  const PsSamples samples = self->profile->samples;
  guint32 most = 0, *numbers;

  for (guint i = 0; i < self->n_shards; i++)
    most = MAX (most, self->shards[i].threads.n);
  numbers = self->thread_numbers = ps_ids_new (PS_SHARD_THREAD (0, most));

  for (const guint32 *it = samples.thread; it < samples.thread + samples.n; it++)
    if (G_UNLIKELY (numbers[*it] == PS_NONE))
      numbers[*it] = ps_key_table_intern (
          &self->threads, self->shards[*it % PS_MAX_WORKERS].threads.keys[*it / PS_MAX_WORKERS]);
}

typedef struct
{
  PsLoad *load;
  GError **error;
  gboolean has_paths;
} Renumbering;

/* The first two tasks cannot be divided. The others have a block of rows each. */
static void
run_task (guint index, guint worker, gpointer data)
{
  Renumbering *self = data;
  const PsLoad *load = self->load;
  const PsSamples samples = load->profile->samples;

  if (index == 0)
    self->has_paths = ps_profile_builder_add_paths (load->builder, self->error);
  else if (index == 1)
    list_threads (self->load);
  else
    for (guint32 row = (index - 2) * ROWS_PER_TASK, end = MIN (row + ROWS_PER_TASK, samples.n);
         row < end; row++)
      {
        guint32 thread = samples.thread[row];

        samples.stack[row] = load->shards[thread % PS_MAX_WORKERS].stacks[samples.stack[row]];
        samples.thread[row] = load->thread_numbers[thread];
      }
}

gboolean
ps_load_renumber_rows (PsLoad *self, GError **error)
{
  PsProfile *profile = self->profile;
  const PsSamples *samples = &profile->samples;
  Renumbering renumbering = { self, error };

  profile->branches = g_new (PsBranch, profile->totals.branch_entries);
  for (guint32 row = 0; samples->first_branch != NULL && row < samples->n; row++)
    merge_branches (profile, &self->shards[samples->thread[row] % PS_MAX_WORKERS], row);

  ps_parallel_for (2 + (samples->n + ROWS_PER_TASK - 1) / ROWS_PER_TASK, run_task, &renumbering);
  return renumbering.has_paths;
}
