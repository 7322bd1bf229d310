#include "ps-annotation-private.h"

static void
count_taken (Builder *self, const Place *from, const PsBranch *branch)
{
  guint32 ids[] = { from->instruction, from->line };

  self->result->has_branches = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    if (ids[i] != PS_NONE)
      {
        get_tally (self, ids[i])->branches.taken++;
        get_tally (self, ids[i])->branches.mispredicted += branch->mispredicted;
      }
}

/* From the target of one branch to the source of the next, the processor ran straight on: every
 * branch between them was passed and not taken. @passes holds differences. */
static void
count_passed (Builder *self, const PsBranch *older, const PsBranch *newer, gint64 *passes)
{
  const PsLocation *start = ps_profile_site_location (self->profile, older->to);
  const PsLocation *end = ps_profile_site_location (self->profile, newer->from);
  const GArray *listed = self->result->listing->instructions;
  guint64 bounds[] = { start->address, end->address };

  if (start->dso != self->profile->functions[self->result->function].dso ||
      end->dso != start->dso || start->symbol_start != end->symbol_start ||
      start->address >= end->address)
    return;

  for (guint i = 0; i < G_N_ELEMENTS (bounds); i++)
    {
      guint low = 0, high = listed->len;

      while (low < high)
        {
          guint middle = low + (high - low) / 2;

          if (g_array_index (listed, PsInstruction, middle).address < bounds[i])
            low = middle + 1;
          else
            high = middle;
        }
      passes[low] += i == 0 ? 1 : -1;
    }
}

void
ps_annotation_sum_branches (Builder *self)
{
  const PsSelection *selection = self->result->selection;
  const PsSamples *samples = selection->samples;
  g_autofree gint64 *passes = g_new0 (gint64, self->n_listed + 1);
  gint64 passed = 0;

  for (guint32 row = selection->first_row; samples->n_branches != NULL && row < selection->end_row;
       row++)
    {
      PsContents has = self->profile->events[samples->event[row]].has;
      const PsBranch *branches;

      if (samples->n_branches[row] == 0 || !(has & PS_HAS_BRANCHES) ||
          !ps_selection_keeps (selection, row))
        continue;

      branches = &self->profile->branches[samples->first_branch[row]];
      for (guint i = 0; i < samples->n_branches[row]; i++)
        {
          const Place *from = get_place (self, branches[i].from);

          if (from != NULL)
            count_taken (self, from, &branches[i]);
          if (self->n_listed > 0 && (has & PS_HAS_EVERY_BRANCH) && i + 1 < samples->n_branches[row])
            count_passed (self, &branches[i + 1], &branches[i], passes);
        }
    }

  for (guint32 i = 0; i < self->n_listed; i++)
    {
      PsBranchCounts *counts = &get_tally (self, N_FIXED_TALLIES + i)->branches;

      passed += passes[i];
      if (counts->taken > 0)
        counts->not_taken = passed;
    }
}
