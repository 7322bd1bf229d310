#include "ps-annotation-private.h"

#include "ps-history.h"
#include "ps-sort.h"

/* How many blocks start or go on at a listed instruction, less those of the one before. */
typedef struct
{
  gint64 runs, passes;
} Change;

static void
count_target (Builder *self, PsIdMap *indexes, guint32 tally, guint32 site)
{
  PsBranchCounts *counts = &get_tally (self, tally)->branches;
  guint32 index;

  if (counts->targets == NULL)
    counts->targets = g_array_new (FALSE, FALSE, sizeof (PsBranchTarget));

  index = ps_id_map_intern (indexes, ps_pair (tally, self->profile->sites[site].location),
                            counts->targets->len);
  if (index == counts->targets->len)
    {
      /* A call is of the symbol, whatever is inlined at its first instruction. */
      PsBranchTarget target = {
        .function = ps_profile_site_frame (self->profile, site, FALSE)->function,
        .address = ps_profile_site_location (self->profile, site)->address,
      };

      g_array_append_val (counts->targets, target);
    }
  g_array_index (counts->targets, PsBranchTarget, index).count++;
}

static void
count_taken (Builder *self, PsIdMap *targets, const PsBranch *branch, gboolean ends_block)
{
  const Place *from = get_place (self, branch->from);
  gboolean timed = ends_block && branch->cycles > 0;
  guint32 listed;

  if (from == NULL || !ps_branch_is_ordinary (branch, self->profile))
    return;

  self->result->has_branches = TRUE;
  self->result->has_cycles |= timed;
  for (guint i = 0; i < 2; i++)
    {
      guint32 tally = i == 0 ? from->instruction : from->line;
      PsBranchCounts *counts = tally != PS_NONE ? &get_tally (self, tally)->branches : NULL;

      if (counts == NULL)
        continue;
      counts->taken++;
      counts->judged += branch->mispredicted || branch->predicted;
      counts->mispredicted += branch->mispredicted;
      counts->timed += timed;
      counts->cycles += timed ? branch->cycles : 0;
    }

  listed = from->instruction - N_FIXED_TALLIES;
  if (listed < self->n_listed &&
      g_array_index (self->result->listing->instructions, PsInstruction, listed).target == 0)
    count_target (self, targets, from->instruction, branch->to);
}

/* The first listed instruction at or after @address. */
static guint
find_listed (Builder *self, guint64 address)
{
  const GArray *listed = self->result->listing->instructions;
  guint low = 0, high = listed->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (listed, PsInstruction, middle).address < address)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* All of a block ran, and every branch in it but the last was passed. An instruction at which an
 * interrupt came has yet to run. */
static void
count_block (Builder *self, const PsBranch *older, const PsBranch *newer, Change *changes)
{
  const PsLocation *start = ps_profile_site_location (self->profile, older->to);
  const PsLocation *end = ps_profile_site_location (self->profile, newer->from);
  gboolean interrupted;
  guint first;

  if (start->dso != self->profile->functions[self->result->function].dso ||
      start->address > end->address)
    return;

  interrupted = !ps_branch_is_ordinary (newer, self->profile);
  first = find_listed (self, start->address);
  changes[first].runs++;
  changes[first].passes++;
  changes[find_listed (self, end->address + !interrupted)].runs--;
  changes[find_listed (self, end->address)].passes--;
}

static int
compare_targets (gconstpointer a, gconstpointer b)
{
  return PS_COMPARE (((const PsBranchTarget *) b)->count, ((const PsBranchTarget *) a)->count);
}

void
ps_annotation_sum_branches (Builder *self)
{
  g_autofree Change *changes = g_new0 (Change, self->n_listed + 1);
  g_auto (PsIdMap) targets = { 0 };
  Change sum = { 0 };

  for (PsHistory it = ps_history_iter (self->result->selection, PS_HAS_BRANCHES, NULL);
       ps_history_next (&it);)
    for (guint i = 0; i < it.n; i++)
      {
        gboolean ends_block = ps_history_has_block (&it, i);

        count_taken (self, &targets, &it.entries[i], ends_block);
        if (ends_block && self->n_listed > 0)
          count_block (self, &it.entries[i + 1], &it.entries[i], changes);
      }

  for (guint32 i = 0; i < self->n_listed; i++)
    {
      PsBranchCounts *counts = &get_tally (self, N_FIXED_TALLIES + i)->branches;

      sum.runs += changes[i].runs;
      sum.passes += changes[i].passes;
      counts->runs = sum.runs;
      if (counts->taken > 0 ||
          g_array_index (self->result->listing->instructions, PsInstruction, i).target != 0)
        counts->not_taken = sum.passes;
      if (counts->targets != NULL)
        g_array_sort (counts->targets, compare_targets);
      self->result->has_runs |= sum.runs > 0;
    }

  /* Inlined code can run without a branch of its own. */
  self->result->has_branches |= self->result->has_runs;
}
