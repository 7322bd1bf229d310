#include "config.h"

#include "ps-branch-sums.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-data-source.h"
#include "ps-history.h"
#include "ps-sort.h"

const PsFrame *
ps_branch_sums_get_frame (const PsBranchSums *self, guint32 site)
{
  return ps_profile_site_frame (self->selection->profile, site, self->selection->spec->inlines);
}

static void
add_entry (PsBranchRow *row, const PsBranch *branch)
{
  if (row->count++ == 0)
    {
      row->type = branch->type;
      row->new_type = branch->new_type;
    }
  else if (row->type != branch->type || row->new_type != branch->new_type)
    row->mixed_types = TRUE;

  row->n_judged += branch->mispredicted || branch->predicted;
  row->mispredicted += branch->mispredicted;
  row->n_timed += branch->cycles > 0;
  row->cycles += branch->cycles;
}

/* A location is the same in every process, wherever the binary was loaded. */
static guint32
group_of (const PsBranchSums *self, guint32 site)
{
  const PsProfile *profile = self->selection->profile;

  return self->grouping == PS_BRANCHES_BY_FUNCTION ? ps_branch_sums_get_frame (self, site)->function
                                                   : profile->sites[site].location;
}

static void
add_to_row (PsBranchSums *self, PsIdMap *index, guint32 from, guint32 to, const PsBranch *branch)
{
  guint32 at = ps_id_map_intern (index, ps_pair (group_of (self, from), group_of (self, to)),
                                 self->rows->len);

  if (at == self->rows->len)
    {
      PsBranchRow row = { from, to };

      g_array_append_val (self->rows, row);
    }

  add_entry (&g_array_index (self->rows, PsBranchRow, at), branch);
  add_entry (&self->total, branch);
  self->has_types |= branch->type != PERF_BR_UNKNOWN;
}

static void
add_history (PsBranchSums *self, PsIdMap *index, const PsHistory *history)
{
  const PsSite *sites = self->selection->profile->sites;

  for (guint i = 0; i < history->n; i++)
    {
      const PsBranch *branch = &history->entries[i];

      if (self->grouping != PS_BRANCHES_BLOCKS)
        {
          if (sites[branch->from].address != 0 || sites[branch->to].address != 0)
            add_to_row (self, index, branch->from, branch->to, branch);
        }
      else if (!ps_history_has_block (history, i))
        continue;
      else if (sites[branch[1].to].address == sites[branch->from].address)
        add_entry (&self->total, branch);
      else
        add_to_row (self, index, branch[1].to, branch->from, branch);
    }
}

PsBranchSums *
ps_branch_sums_new (PsSelection *selection,
                    PsBranchGrouping grouping,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (PsBranchSums) self = g_atomic_rc_box_new0 (PsBranchSums);
  g_auto (PsIdMap) index = { 0 };

  self->selection = ps_selection_ref (selection);
  self->grouping = grouping;
  self->rows = g_array_new (FALSE, FALSE, sizeof (PsBranchRow));

  for (PsHistory it = ps_history_iter (selection, PS_HAS_BRANCHES, cancellable);
       ps_history_next (&it);)
    add_history (self, &index, &it);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  ps_branch_sums_sort (self, ps_branch_sums_get_rank (self), TRUE);
  return g_steal_pointer (&self);
}

PsBranchSums *
ps_branch_sums_ref (PsBranchSums *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_sums (gpointer self)
{
  ps_selection_unref (((PsBranchSums *) self)->selection);
  g_array_unref (((PsBranchSums *) self)->rows);
}

void
ps_branch_sums_unref (PsBranchSums *self)
{
  g_atomic_rc_box_release_full (self, clear_sums);
}

PsBranchKey
ps_branch_sums_get_rank (const PsBranchSums *self)
{
  return self->grouping == PS_BRANCHES_BLOCKS && self->total.n_timed > 0 ? PS_BRANCH_KEY_CYCLES
                                                                         : PS_BRANCH_KEY_COUNT;
}

const char *
ps_branches_explain_lack (const PsProfile *profile, gboolean every_branch)
{
  if (!(profile->has & PS_HAS_BRANCHES))
    return profile->has & PS_HAS_LBR_STACKS
               ? _ ("This recording uses the branch hardware for call stacks, which the call graph "
                    "shows. For taken branches, record with “perf record -b”.")
               : _ ("This recording has no branch stacks. Record with “perf record -b” on a "
                    "processor that keeps a history of branches.");

  if (every_branch && !(profile->has & PS_HAS_EVERY_BRANCH))
    return _ (
        "Only some kinds of branch were recorded, so the code between two entries need not be "
        "straight. For blocks and loops, record with “perf record -b”.");
  return NULL;
}

const char *
ps_branch_sums_explain_empty (const PsBranchSums *self)
{
  const char *lack =
      ps_branches_explain_lack (self->selection->profile, self->grouping == PS_BRANCHES_BLOCKS);

  if (lack != NULL)
    return lack;
  return self->grouping == PS_BRANCHES_BLOCKS
             ? _ ("The selected samples have no consecutive branch entries.")
             : _ ("The selected samples have no branch entries.");
}

double
ps_branch_row_get_rate (const PsBranchRow *self)
{
  return self->n_judged > 0 ? (double) self->mispredicted / self->n_judged : NAN;
}

double
ps_branch_row_get_mean_cycles (const PsBranchRow *self)
{
  return self->n_timed > 0 ? (double) self->cycles / self->n_timed : NAN;
}

guint64
ps_branch_row_get_span (const PsBranchRow *self, const PsProfile *profile)
{
  return profile->sites[self->to].address - profile->sites[self->from].address;
}

const char *
ps_branch_row_get_type_name (const PsBranchRow *self)
{
  PsRawBranch codes = { .type = self->type, .new_type = self->new_type };

  return self->mixed_types ? NULL : ps_branch_get_type_name (&codes);
}

typedef struct
{
  const PsBranchSums *sums;
  PsBranchKey key;
  int sign;
} Order;

static double
number_of (const Order *order, const PsBranchRow *row)
{
  switch (order->key)
    {
    case PS_BRANCH_KEY_MISPREDICTED:
      return row->n_judged > 0 ? (double) row->mispredicted : NAN;
    case PS_BRANCH_KEY_RATE:
      return ps_branch_row_get_rate (row);
    case PS_BRANCH_KEY_CYCLES:
      return row->n_timed > 0 ? (double) row->cycles : NAN;
    case PS_BRANCH_KEY_MEAN_CYCLES:
      return ps_branch_row_get_mean_cycles (row);
    case PS_BRANCH_KEY_TYPE:
      return ps_branch_row_get_type_name (row) != NULL ? (double) (row->type * 16 + row->new_type)
                                                       : NAN;
    case PS_BRANCH_KEY_SIZE:
      return (double) ps_branch_row_get_span (row, order->sums->selection->profile);
    default:
      return (double) row->count;
    }
}

static int
compare_sites (const PsBranchSums *sums, guint32 a, guint32 b)
{
  const PsProfile *profile = sums->selection->profile;
  guint32 first = ps_branch_sums_get_frame (sums, a)->function;
  guint32 second = ps_branch_sums_get_frame (sums, b)->function;
  int by_name = first == second
                    ? 0
                    : strcmp (profile->functions[first].name, profile->functions[second].name);

  if (by_name != 0 || sums->grouping == PS_BRANCHES_BY_FUNCTION)
    return by_name;
  return PS_COMPARE (profile->sites[a].address, profile->sites[b].address);
}

int
ps_branches_compare (double a, double b, int sign)
{
  return isnan (a) || isnan (b) ? (isnan (a) != 0) - (isnan (b) != 0) : sign * PS_COMPARE (a, b);
}

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsBranchRow *a = first, *b = second;
  const Order *order = data;

  if (order->key == PS_BRANCH_KEY_FROM)
    return order->sign * compare_sites (order->sums, a->from, b->from);
  if (order->key == PS_BRANCH_KEY_TO)
    return order->sign * compare_sites (order->sums, a->to, b->to);

  return ps_branches_compare (number_of (order, a), number_of (order, b), order->sign);
}

void
ps_branch_sums_sort (PsBranchSums *self, PsBranchKey key, gboolean descending)
{
  Order order = { self, key, descending ? -1 : 1 };

  ps_sort (self->rows->data, self->rows->len, sizeof (PsBranchRow), compare_rows, &order);
}
