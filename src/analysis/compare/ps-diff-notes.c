/* Reasons to doubt a comparison that its margins do not cover. */

#include "config.h"

#include "ps-diff-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ps-multiplexing.h"
#include "ps-throttling.h"

#define LARGE_PART 0.2
#define LOST_PART 0.01
/* A change is taken for uniform when functions with this part of the cost, and no fewer than these,
 * moved with the whole. */
#define UNIFORM_PART 0.9
#define UNIFORM_FUNCTIONS 3
#define UNIFORM_LEAST_WEIGHT 0.02

static void
add_note (PsDiff *self, const char *kind, char *text)
{
  g_array_append_vals (self->notes, &(PsDiffNote){ kind, text }, 1);
}

static void
add_fault (PsDiff *self, const char *kind, char *text)
{
  g_array_append_vals (self->notes, &(PsDiffNote){ kind, text, TRUE }, 1);
  self->model.unsound = TRUE;
}

static void
note_processors (PsDiff *self)
{
  const char *first = NULL;

  for (guint i = 0; i < self->n_all_runs; i++)
    {
      const char *name = self->runs[i].selection->profile->info->cpu_description;

      if (first == NULL)
        first = name;
      else if (name != NULL && !g_str_equal (first, name))
        {
          add_fault (self, "processors",
                     g_strdup_printf (_ ("The recordings were made on different processors, %s and "
                                         "%s, which changes costs by itself."),
                                      first, name));
          return;
        }
    }
}

static void
note_gaps (PsDiff *self, const PsSelection *selection)
{
  const PsProfile *profile = selection->profile;
  g_autofree char *label = ps_diff_dup_label (profile);
  double missing = (double) profile->totals.lost_samples + (double) profile->totals.lost_events +
                   ps_profile_estimate_throttled (profile);

  if (profile->info->damaged || missing > LOST_PART * profile->samples.n)
    add_fault (
        self, "incomplete",
        g_strdup_printf (_ ("Samples are missing from “%s”, so its costs are too low."), label));
  if (selection->matched.samples == 0)
    add_note (self, "nothing-kept",
              g_strdup_printf (_ ("The filters keep nothing of “%s”."), label));
}

/* Zero when the event had a counter to itself, or its costs could be scaled. */
static guint32
count_rivals (const PsSelection *selection)
{
  for (guint32 i = 0; i < selection->profile->n_events; i++)
    if (selection->samples == &selection->profile->samples &&
        ps_selection_has_event (selection, i) &&
        ps_profile_may_be_multiplexed (selection->profile, i))
      return selection->profile->n_events;
  return 0;
}

static void
note_multiplexing (PsDiff *self)
{
  guint32 first = count_rivals (self->runs->selection);

  for (guint i = 1; i < self->n_all_runs; i++)
    if (count_rivals (self->runs[i].selection) != first)
      {
        add_fault (self, "multiplexed",
                   g_strdup (_ ("The event shared the counters with more events in some recordings "
                                "than in others, so its costs are too low by different factors. "
                                "Record the same events on both sides.")));
        return;
      }
}

static double
part_of_side (const PsDiff *self, double cost, PsSide side)
{
  PsDelta delta = { 0 };

  delta.cost[side] = cost;
  return ps_diff_get_weight (self, &delta);
}

/* A binary that was built again in place leaves the older recording with no names. */
static gboolean
note_names (PsDiff *self)
{
  double nameless[PS_N_SIDES] = { 0 };

  for (const PsDiffRun *run = self->runs; run < self->runs + self->n_all_runs; run++)
    {
      const PsSelection *selection = run->selection;
      const PsProfile *profile = selection->profile;
      double kept = ps_diff_run_moments (run, PS_STACK_ROOT, TRUE).sum;

      for (guint32 i = 1; kept > 0 && i < selection->paths->n; i++)
        {
          guint32 id = PS_PATH_FUNCTION (selection->paths->nodes[i].item);
          const PsFunction *function = &profile->functions[id];

          if (!function->named && function->dso != 0 && profile->dsos[function->dso].function != id)
            nameless[run->side] +=
                ps_diff_run_moments (run, i, FALSE).sum / kept / self->n_runs[run->side];
        }
    }

  if (fabs (nameless[PS_BEFORE] - nameless[PS_AFTER]) < LARGE_PART)
    return FALSE;

  add_note (
      self, "names",
      g_strdup (nameless[PS_BEFORE] > nameless[PS_AFTER]
                    ? _ ("Much more code has no names before than after, so functions may "
                         "only seem new. If the program was rebuilt in place, point to the old "
                         "build, or pack the recording before rebuilding.")
                    : _ ("Much more code has no names after than before, so functions may "
                         "only seem gone. Point to the binaries that were recorded.")));
  return TRUE;
}

/* Each side has a binary with much of its cost that the other lacks, as app-old and app-new. */
static void
note_binaries (PsDiff *self)
{
  g_autoptr (GHashTable) sums = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  const char *lone[PS_N_SIDES] = { NULL };
  double most[PS_N_SIDES] = { LARGE_PART, LARGE_PART };

  for (const PsDiffFunction *at = self->functions; at < self->functions + self->n_functions; at++)
    {
      double *costs = g_hash_table_lookup (sums, at->dso);

      if (costs == NULL)
        g_hash_table_insert (sums, (gpointer) at->dso, costs = g_new0 (double, PS_N_SIDES));
      for (PsSide side = 0; side < PS_N_SIDES; side++)
        costs[side] += at->self.cost[side];
    }

  for (const PsDiffFunction *at = self->functions; at < self->functions + self->n_functions; at++)
    for (PsSide side = 0; side < PS_N_SIDES; side++)
      {
        const double *costs = g_hash_table_lookup (sums, at->dso);

        if (costs[!side] == 0 && part_of_side (self, costs[side], side) > most[side])
          {
            most[side] = part_of_side (self, costs[side], side);
            lone[side] = at->dso;
          }
      }

  if (lone[PS_BEFORE] != NULL && lone[PS_AFTER] != NULL)
    add_note (
        self, "binaries",
        g_strdup_printf (_ ("“%s” ran only before, and “%s” only after. If they are builds of "
                            "one program, ignore binary names to match their functions."),
                         lone[PS_BEFORE], lone[PS_AFTER]));
}

static void
note_uniform_change (PsDiff *self)
{
  double factor = 1 + ps_delta_relative (&self->overall), part = 0;
  guint n = 0;

  if (self->options.shares || self->overall.verdict == PS_VERDICT_NOISE || !isfinite (factor))
    return;

  for (guint32 i = 0; i < self->n_functions; i++)
    {
      const PsDelta *delta = &self->functions[i].self;
      double weight = delta->cost[PS_BEFORE] / self->overall.cost[PS_BEFORE];

      if (fabs (delta->cost[PS_AFTER] - factor * delta->cost[PS_BEFORE]) <= delta->sampling_margin)
        {
          part += weight;
          n += weight >= UNIFORM_LEAST_WEIGHT;
        }
    }

  if (part >= UNIFORM_PART && n >= UNIFORM_FUNCTIONS)
    add_note (self, "uniform",
              g_strdup (_ ("Nearly all functions changed by the same factor. A longer or shorter "
                           "run does that, and so does a busier machine. Compare shares to set it "
                           "aside.")));
}

static void
note_sums (PsDiff *self)
{
  for (guint i = 0; i < self->n_all_runs; i++)
    if (self->runs[i].selection->profile->has & PS_HAS_SUMS)
      {
        add_note (self, "sums",
                  g_strdup (_ ("The profiles do not say how many samples their costs are from, so "
                               "small changes may be noise that the margins do not show.")));
        return;
      }
}

/* The runs in a pack, and the sides of one profile, have one file by right. */
static gboolean
is_same_file (const PsProfile *a, const PsProfile *b)
{
  g_autofree char *first = g_canonicalize_filename (a->path, NULL);
  g_autofree char *second = g_canonicalize_filename (b->path, NULL);

  return a != b && a->enclosures == NULL && b->enclosures == NULL && a->samples.n == b->samples.n &&
         a->info->modified == b->info->modified && g_str_equal (first, second);
}

/* A pattern that matches the same files twice would pass any gate. */
static void
note_same_file (PsDiff *self)
{
  for (const PsDiffRun *a = self->runs; a < self->runs + self->n_all_runs; a++)
    for (const PsDiffRun *b = self->runs; b < a; b++)
      if (a->side != b->side && is_same_file (a->selection->profile, b->selection->profile))
        {
          g_autofree char *label = ps_diff_dup_label (a->selection->profile);

          add_note (self, "same", g_strdup_printf (_ ("“%s” is on both sides."), label));
          return;
        }
}

void
ps_diff_check_recordings (PsDiff *self)
{
  for (guint i = 0; i < self->n_all_runs; i++)
    note_gaps (self, self->runs[i].selection);
  note_processors (self);
  note_multiplexing (self);
}

void
ps_diff_add_notes (PsDiff *self)
{
  if (!note_names (self) && !self->options.ignore_binaries)
    note_binaries (self);
  if (self->flat)
    add_note (self, "stacks",
              g_strdup (_ ("Only some of the recordings have call stacks, so only self costs are "
                           "compared.")));
  note_sums (self);
  note_same_file (self);
  note_uniform_change (self);
}
