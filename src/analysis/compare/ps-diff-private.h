#pragma once

#include "ps-diff.h"
#include "ps-outline.h"

G_BEGIN_DECLS

/* One recording of a comparison. */
struct _PsDiffRun
{
  PsSelection *selection;
  PsSide side;
  PsOutline outline;
  guint32 n_spans; /* that its costs are the mean of; zero for a whole recording */
  double preempted;
  double *self_squares, *total_squares; /* for each of the selection's paths */
  /* For lists and bottom-up trees, where a wait is the self cost of the function that waited. */
  PsOutline charged;
  PsCost *charged_costs; /* NULL when they are those of `outline` */
  double *charged_squares;
  guint32 *functions; /* from the profile's to the comparison's; PS_NONE with no samples */
};

/* Gives each run its selection of the same event, or says why there is none. */
gboolean ps_diff_select (PsDiff *self,
                         PsProfile *const *profiles,
                         const PsQuerySpec *spec,
                         GCancellable *cancellable,
                         GError **error);

/* Fills `functions` of the comparison, but for their costs, and of each run. */
void ps_diff_match (PsDiff *diff);

/* The first comes before anything is measured, and sets `model.unsound`; the second after. */
void ps_diff_check_recordings (PsDiff *self);
void ps_diff_add_notes (PsDiff *self);

/* What to call a recording in a message. */
char *ps_diff_dup_label (const PsProfile *profile);

/* Sums over the recordings of what part of the kept cost some samples are. */
double ps_diff_weigh (const PsDiff *self, const PsMoments *parts);

/* Measures one entry of a list or a tree. @all_totals is the sum of ps_diff_weigh() over the total
 * costs of all of its entries. */
void ps_diff_measure (const PsDiff *self,
                      const PsMoments *selves,
                      const PsMoments *totals,
                      double all_totals,
                      PsDelta *self_delta,
                      PsDelta *total_delta);

static inline PsMoments
ps_diff_run_scale (const PsDiffRun *run, PsCost cost, double squares)
{
  double scale = 1.0 / MAX (run->n_spans, 1);

  return (PsMoments){ cost.samples, (double) ps_selection_value (run->selection, cost) * scale,
                      squares * scale * scale };
}

static inline PsMoments
ps_diff_run_moments (const PsDiffRun *run, guint32 path, gboolean total)
{
  return total ? ps_diff_run_scale (run, run->outline.total[path], run->total_squares[path])
               : ps_diff_run_scale (run, run->outline.self[path], run->self_squares[path]);
}

static inline PsMoments
ps_diff_run_charged (const PsDiffRun *run, guint32 path)
{
  return run->charged_costs != NULL
             ? ps_diff_run_scale (run, run->charged_costs[path], run->charged_squares[path])
             : ps_diff_run_moments (run, path, FALSE);
}

static inline guint32
ps_diff_run_function (const PsDiffRun *run, guint32 path)
{
  return run->functions[PS_PATH_FUNCTION (run->selection->paths->nodes[path].item)];
}

G_END_DECLS
