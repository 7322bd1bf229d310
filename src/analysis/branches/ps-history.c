#include "ps-history.h"

#include "ps-perf-abi.h"

/* Where no symbol says how far a function goes, a longer run is taken for a gap in the history. */
#define MAX_UNNAMED_BLOCK 16384

PsHistory
ps_history_iter_all (const PsProfile *profile, PsContents needs, GCancellable *cancellable)
{
  return (PsHistory){ .profile = profile,
                      .samples = &profile->samples,
                      .needs = needs,
                      .cancellable = cancellable,
                      .end_row = profile->samples.n };
}

PsHistory
ps_history_iter (const PsSelection *selection, PsContents needs, GCancellable *cancellable)
{
  PsHistory self = ps_history_iter_all (selection->profile, needs, cancellable);

  self.selection = selection;
  self.samples = selection->samples;
  self.next_row = selection->first_row;
  self.end_row = selection->end_row;
  return self;
}

gboolean
ps_history_next (PsHistory *self)
{
  const PsSamples *samples = self->samples;

  while (samples->n_branches != NULL && self->next_row < self->end_row)
    {
      guint32 row = self->next_row++;
      PsContents has = self->profile->events[samples->event[row]].has;

      if (row % 4096 == 0 && g_cancellable_is_cancelled (self->cancellable))
        break;

      if (samples->n_branches[row] > 0 && (has & self->needs) &&
          (self->selection == NULL || ps_selection_keeps (self->selection, row)))
        {
          self->row = row;
          self->entries = &self->profile->branches[samples->first_branch[row]];
          self->n = samples->n_branches[row];
          self->complete = (has & PS_HAS_EVERY_BRANCH) != 0;
          return TRUE;
        }
    }
  return FALSE;
}

/* Some Intel processors now and then give the newest entry the addresses of the one before. For a
 * call to a lower address, that would read as a block through several functions. */
static gboolean
repeats_once (const PsHistory *self)
{
  const PsBranch *it = self->entries;

  return self->n > 2 && it[0].from == it[1].from && it[0].to == it[1].to && it[2].to != it[1].to;
}

/* Interrupts, and code at a privilege level that was not recorded, leave gaps between entries. */
gboolean
ps_history_has_block (const PsHistory *self, guint i)
{
  const PsProfile *profile = self->profile;
  const PsBranch *newer = &self->entries[i], *older = newer + 1;
  const PsLocation *start, *end;
  guint64 first, last;

  if (!self->complete || i + 1 >= self->n || newer->abort ||
      newer->speculation == PERF_BR_SPEC_WRONG_PATH ||
      older->speculation == PERF_BR_SPEC_WRONG_PATH)
    return FALSE;

  start = ps_profile_site_location (profile, older->to);
  end = ps_profile_site_location (profile, newer->from);
  first = profile->sites[older->to].address;
  last = profile->sites[newer->from].address;

  if (first == 0 || last < first || start->dso != end->dso)
    return FALSE;
  if (start->symbol_size > 0 && end->symbol_size > 0)
    return start->symbol_start == end->symbol_start;
  return last - first <= MAX_UNNAMED_BLOCK && !(i == 0 && repeats_once (self));
}

gboolean
ps_branch_is_ordinary (const PsBranch *branch, const PsProfile *profile)
{
  guint64 from = profile->sites[branch->from].address, to = profile->sites[branch->to].address;

  /* Every kernel that keeps branch records lies in the upper half of the addresses. */
  return from != 0 && to != 0 && (from ^ to) >> 63 == 0 && !branch->abort &&
         branch->speculation != PERF_BR_SPEC_WRONG_PATH &&
         (branch->type <= PERF_BR_RET || branch->type == PERF_BR_COND_CALL ||
          branch->type == PERF_BR_COND_RET);
}
