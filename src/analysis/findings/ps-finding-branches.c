/* A branch that the processor often predicts wrongly, in code where that takes a real part of the
 * time. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>

#include "ps-history.h"

/* What a misprediction costs current processors, roughly. */
#define PENALTY_CYCLES 15
/* With no cycle counts, a block takes at least the time to fetch it. */
#define BYTES_PER_CYCLE 16

#define LEAST_RATE 0.1
#define LEAST_CPU_SHARE 0.1
#define LEAST_SAMPLES 10
#define LEAST_MISPREDICTIONS 30
#define MOST_BRANCHES 2

typedef struct
{
  guint32 site, first_target; /* the second is a location */
  gboolean indirect;
  guint64 taken, mispredicted; /* of the entries that have a prediction bit */
  guint32 n_samples, last_row;
  double lost;    /* of the cost */
  gboolean bound; /* some of `lost` is from histories without cycle counts */
} Branch;

/* Zero when nothing is known. */
static guint64
measure_history (const PsHistory *history, const PsProfile *profile, gboolean *counted)
{
  guint64 cycles = 0, least = 0;

  for (guint i = 0; i < history->n; i++)
    {
      const PsBranch *entry = &history->entries[i];

      cycles += entry->cycles;
      least += 1 + PENALTY_CYCLES * entry->mispredicted;
      if (ps_history_has_block (history, i))
        least += (profile->sites[entry->from].address - profile->sites[entry[1].to].address) /
                 BYTES_PER_CYCLE;
    }

  *counted = cycles > 0;
  return *counted ? cycles : history->complete ? least : 0;
}

/* A history stands for the time of its sample, of which each misprediction in it has a part. */
static void
add_history (GArray *branches, PsIdMap *indexes, const PsSelection *cpu, const PsHistory *history)
{
  const PsProfile *profile = cpu->profile;
  double cost = (double) ps_selection_value (cpu, ps_selection_row_cost (cpu, history->row));
  gboolean counted;
  guint64 cycles = measure_history (history, profile, &counted), all_lost = 0;

  for (guint i = 0; i < history->n; i++)
    all_lost += history->entries[i].mispredicted ? PENALTY_CYCLES : 0;

  for (const PsBranch *it = history->entries; cycles > 0 && it < history->entries + history->n;
       it++)
    {
      guint32 target = profile->sites[it->to].location, index;
      Branch *branch;

      if (!(it->predicted || it->mispredicted) || !ps_branch_is_ordinary (it, profile))
        continue;

      index = ps_id_map_intern (indexes, profile->sites[it->from].location, branches->len);
      if (index == branches->len)
        g_array_append_vals (branches, &(Branch){ it->from, target, .last_row = PS_NONE }, 1);

      branch = &g_array_index (branches, Branch, index);
      branch->taken++;
      branch->indirect |= target != branch->first_target;
      if (it->mispredicted)
        {
          branch->mispredicted++;
          branch->n_samples += branch->last_row != history->row;
          branch->last_row = history->row;
          branch->lost += cost * PENALTY_CYCLES / (double) MAX (cycles, all_lost);
          branch->bound |= !counted;
        }
    }
}

/* A loop's exit is mispredicted every time that it is taken, and yet it is predicted well. */
static guint64
count_passes (const PsSelection *cpu, guint32 site, GCancellable *cancellable)
{
  const PsLocation *location = ps_profile_site_location (cpu->profile, site);
  guint64 passes = 0;

  for (PsHistory it = ps_history_iter (cpu, PS_HAS_EVERY_BRANCH, cancellable);
       ps_history_next (&it);)
    for (guint i = 0; i + 1 < it.n; i++)
      {
        const PsLocation *start = ps_profile_site_location (cpu->profile, it.entries[i + 1].to);
        const PsLocation *end = ps_profile_site_location (cpu->profile, it.entries[i].from);

        passes += start->dso == location->dso && start->address <= location->address &&
                  location->address < end->address && ps_history_has_block (&it, i);
      }
  return passes;
}

/* The costliest path that ends in @function, or the root. */
static guint32
find_path (const PsSelection *cpu, guint32 function)
{
  guint32 found = PS_STACK_ROOT;

  for (guint32 i = 1; i < cpu->paths->n; i++)
    if (PS_PATH_FUNCTION (cpu->paths->nodes[i].item) == function &&
        (found == PS_STACK_ROOT || cpu->totals[i].period > cpu->totals[found].period))
      found = i;
  return found;
}

static char *
format_place (const PsProfile *profile, guint32 site, const PsFrame *frame)
{
  const PsLocation *location = ps_profile_site_location (profile, site);
  g_autofree char *file = NULL;

  if (frame->file == PS_NONE || frame->line == 0)
    return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", profile->dsos[location->dso].name,
                            location->address);

  file = g_path_get_basename (profile->files[frame->file]);
  return g_strdup_printf ("%s:%u", file, frame->line);
}

static void
report (PsSearch *self, const Branch *branch, double share)
{
  const PsFrame *frame = ps_profile_site_frame (self->profile, branch->site, self->spec->inlines);
  PsFinding *finding = ps_search_add (self, "misprediction", share, self->cpu);
  g_autofree char *name = ps_search_dup_name (self, frame->function);
  g_autofree char *place = format_place (self->profile, branch->site, frame);
  g_autofree char *rate = ps_format_share ((double) branch->mispredicted / (double) branch->taken);
  g_autofree char *taken = ps_format_count (branch->taken);
  g_autofree char *numbers = NULL;

  ps_search_blame (self, finding, self->cpu->paths, find_path (self->cpu, frame->function));
  finding->function = name != NULL ? frame->function : PS_NONE;
  if (finding->stack->len == 0 && name != NULL)
    g_array_append_val (finding->stack, frame->function);
  finding->page = "branches";
  finding->command = "branches";
  finding->option = "--sort=mispredicted";

  finding->title =
      /* Translators: a function, and a place such as “parse.c:120” */
      name != NULL
          ? g_strdup_printf (_ ("A branch in “%s”, at %s, is badly predicted"), name, place)
          : g_strdup_printf (_ ("The branch at %s is badly predicted"), place);
  /* Translators: a percentage, a count, and a number of cycles */
  numbers = g_strdup_printf (_ ("It was mispredicted in %s of the %s times that it was seen taken, "
                                "at about %d cycles each."),
                             rate, taken, PENALTY_CYCLES);
  finding->detail = g_strjoin (
      " ", numbers,
      branch->indirect
          ? _ ("Its target varies: group the work by target, or test for the usual one first.")
          : _ ("Order the data so that it goes the same way for longer, or compute both "
               "outcomes and choose without a branch."),
      branch->bound ? _ ("The hardware gave no cycle counts, so less may be at stake.") : NULL,
      NULL);
}

static int
compare_branches (gconstpointer a, gconstpointer b)
{
  return (((const Branch *) a)->lost < ((const Branch *) b)->lost) -
         (((const Branch *) a)->lost > ((const Branch *) b)->lost);
}

void
ps_find_branches (PsSearch *self)
{
  g_autoptr (GArray) branches = NULL;
  g_auto (PsIdMap) indexes = { 0 };
  double whole, busy;
  guint n_found = 0;

  if (self->cpu == NULL || !(self->profile->has & PS_HAS_BRANCHES))
    return;

  branches = g_array_new (FALSE, FALSE, sizeof (Branch));
  for (PsHistory it = ps_history_iter (self->cpu, PS_HAS_BRANCHES, self->cancellable);
       ps_history_next (&it);)
    add_history (branches, &indexes, self->cpu, &it);
  g_array_sort (branches, compare_branches);

  whole = ps_search_measure_cpu (self, &busy);
  for (guint i = 0; i < branches->len && n_found < MOST_BRANCHES && whole > 0; i++)
    {
      const Branch *branch = &g_array_index (branches, Branch, i);
      double share = branch->lost / whole;

      if (share < LEAST_CPU_SHARE || share * busy < LEAST_SHARE)
        break;

      if (branch->n_samples >= LEAST_SAMPLES && branch->mispredicted >= LEAST_MISPREDICTIONS &&
          (double) branch->mispredicted >=
              LEAST_RATE * (double) (branch->taken +
                                     count_passes (self->cpu, branch->site, self->cancellable)))
        {
          report (self, branch, share * busy);
          n_found++;
        }
    }
}
