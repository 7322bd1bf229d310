#include "ps-diff-private.h"

#include <string.h>

#include "ps-parallel.h"
#include "ps-sort.h"

/* The chances of a false alarm: for the overall cost, and for all entries of a list or tree
 * together. */
#define OVERALL_LEVEL 0.01
#define FAMILY_LEVEL 0.04
/* From this many recordings on, they alone say how much runs vary. */
#define ENOUGH_RUNS 6
#define WAIT_GRAIN 1e5 /* nanoseconds */

static guint32
leaf_of_row (const PsSelection *selection, guint32 row)
{
  return PS_PATH_FUNCTION (selection->profile->paths.nodes[selection->samples->path[row]].item);
}

/* A wait is measured and not sampled, so however long it is, it adds no more error than if it had
 * been sampled finely. A sum of an unknown number of samples is given the least error that it can
 * have, which is that of a sample for each unit. */
static double
square_of_row (const PsSelection *selection, const guint64 *periods, guint32 row)
{
  double period = selection->unit == PS_UNIT_SAMPLES ? 1 : (double) periods[row];

  if (selection->samples != &selection->profile->samples &&
      (leaf_of_row (selection, row) == PS_FUNCTION_BLOCKED ||
       leaf_of_row (selection, row) == PS_FUNCTION_PREEMPTED))
    return period * MIN (period, WAIT_GRAIN);
  return selection->profile->events[selection->samples->event[row]].has & PS_HAS_SUMS
             ? period
             : period * period;
}

static PsMoments
sum_event (const PsDiff *self, PsDiffRun *run)
{
  const PsSelection *selection = run->selection;
  const PsSamples *samples = selection->samples;
  /* Wall-clock periods may be cut to the time range, which the total is not. */
  const guint64 *periods = self->wall_clock ? samples->period : selection->periods;
  PsMoments whole = { 0 };

  for (guint32 row = 0; row < samples->n; row++)
    if (self->wall_clock && leaf_of_row (selection, row) == PS_FUNCTION_PREEMPTED)
      run->preempted += (double) periods[row];
    else if (ps_selection_has_event (selection, samples->event[row]) &&
             (selection->idle_rows == NULL || !selection->idle_rows[row]))
      ps_moments_add (
          &whole, (PsMoments){ 1, selection->unit == PS_UNIT_SAMPLES ? 1 : (double) periods[row],
                               square_of_row (selection, periods, row) });
  return whole;
}

/* From the first row to the end of the last, whatever the query. */
static double
measure_elapsed (const PsProfile *profile)
{
  const PsSamples *rows = &profile->wall_clock;
  guint64 start = profile->totals.first_time, end = profile->totals.last_time;

  for (guint32 row = 0; row < rows->n; row++)
    if (rows->time[row] != 0)
      {
        start = MIN (start, rows->time[row]);
        end = MAX (end, rows->time[row] + rows->period[row]);
      }
  return (double) (end - start);
}

/* A flat comparison knows only the functions that end a stack. */
static void
charge_waits (const PsDiff *self, PsDiffRun *run)
{
  const PsSelection *selection = run->selection;

  run->charged_costs = self->flat ? NULL : ps_charge_waits (selection);
  ps_outline_init (&run->charged, selection->paths,
                   run->charged_costs != NULL ? run->charged_costs : selection->self,
                   run->outline.total);
  if (run->charged_costs == NULL)
    return;

  run->charged_squares = g_new0 (double, selection->paths->n);
  for (guint32 i = 0; i < selection->paths->n; i++)
    if (selection->self[i].samples > 0)
      run->charged_squares[ps_selection_find_charged (selection, i)] += run->self_squares[i];
}

static void
sum_run (guint index, guint worker, gpointer data)
{
  PsDiff *self = data;
  PsDiffRun *run = &self->runs[index];
  const PsSelection *selection = run->selection;
  const PsStackTable *paths = selection->paths;

  ps_outline_init (&run->outline, paths, selection->self, selection->totals);
  ps_outline_link (&run->outline);
  run->self_squares = g_new0 (double, paths->n);
  for (guint32 row = selection->first_row; row < selection->end_row; row++)
    if (ps_selection_keeps (selection, row))
      run->self_squares[selection->path_map[selection->samples->path[row]]] +=
          square_of_row (selection, selection->periods, row);

  run->total_squares = g_memdup2 (run->self_squares, paths->n * sizeof (double));
  for (guint32 i = paths->n - 1; i > PS_STACK_ROOT; i--)
    run->total_squares[paths->nodes[i].parent] += run->total_squares[i];

  charge_waits (self, run);
  self->wholes[index] = sum_event (self, run);
  if (selection->spec->relative || self->of_spans)
    self->wholes[index] = ps_diff_run_moments (run, PS_STACK_ROOT, TRUE);
}

/* Adds a run's costs to its column of @selves and @totals, which have a row for each function. A
 * sample counts once for a function, however often that is on its stack. */
static void
sum_functions (const PsDiff *self, guint index, PsMoments *selves, PsMoments *totals)
{
  const PsDiffRun *run = &self->runs[index];
  const PsOutline *outline = &run->outline;
  g_autofree guint32 *open = g_new0 (guint32, self->n_functions + 1);
  guint32 at = outline->first_child[PS_STACK_ROOT];

  while (at != PS_STACK_ROOT)
    {
      guint32 function = ps_diff_run_function (run, at);

      if (function != PS_NONE)
        {
          gsize cell = (gsize) function * self->n_all_runs + index;

          ps_moments_add (&selves[cell], ps_diff_run_charged (run, at));
          if (open[function]++ == 0 || self->flat)
            ps_moments_add (&totals[cell], ps_diff_run_moments (run, at, !self->flat));
        }

      if (outline->first_child[at] != PS_STACK_ROOT)
        {
          at = outline->first_child[at];
          continue;
        }

      for (; at != PS_STACK_ROOT; at = outline->table->nodes[at].parent)
        {
          if ((function = ps_diff_run_function (run, at)) != PS_NONE)
            open[function]--;

          if (outline->next_sibling[at] != PS_STACK_ROOT)
            {
              at = outline->next_sibling[at];
              break;
            }
        }
    }
}

double
ps_diff_weigh (const PsDiff *self, const PsMoments *parts)
{
  double weight = 0;

  for (guint i = 0; i < self->n_all_runs; i++)
    if (parts[i].sum > 0)
      weight += parts[i].sum / ps_diff_run_moments (&self->runs[i], PS_STACK_ROOT, TRUE).sum;
  return weight;
}

/* A weighted Bonferroni correction. Each entry gets a part of the level in proportion to its cost
 * on both sides together, half by self and half by total, and splits it between its two tests. So
 * thousands of cold functions raise no alarm, and take little power from the hot ones. */
void
ps_diff_measure (const PsDiff *self,
                 const PsMoments *selves,
                 const PsMoments *totals,
                 double all_totals,
                 PsDelta *self_delta,
                 PsDelta *total_delta)
{
  double part = ps_diff_weigh (self, selves) / self->n_all_runs +
                (all_totals > 0 ? ps_diff_weigh (self, totals) / all_totals : 0);

  *self_delta = ps_delta_measure (&self->model, selves, FAMILY_LEVEL * part / 4);
  *total_delta = ps_delta_measure (&self->model, totals, FAMILY_LEVEL * part / 4);
}

static void
measure_functions (PsDiff *self)
{
  gsize n = self->n_all_runs;
  g_autofree PsMoments *selves = g_new0 (PsMoments, (self->n_functions + 1) * n);
  g_autofree PsMoments *totals = g_new0 (PsMoments, (self->n_functions + 1) * n);
  double all_totals = 0;

  for (guint i = 0; i < n; i++)
    sum_functions (self, i, selves, totals);
  if (n < ENOUGH_RUNS && self->options.noise > 0)
    self->scatter = self->model.scatter =
        ps_delta_estimate_scatter (&self->model, selves, self->n_functions);
  for (gsize i = 0; i < self->n_functions; i++)
    all_totals += ps_diff_weigh (self, totals + i * n);
  for (gsize i = 0; i < self->n_functions; i++)
    ps_diff_measure (self, selves + i * n, totals + i * n, all_totals, &self->functions[i].self,
                     &self->functions[i].total);
}

static void
measure_overall (PsDiff *self)
{
  g_autofree PsMoments *kept = g_new (PsMoments, self->n_all_runs);
  PsDeltaModel model = self->model;

  for (guint i = 0; i < self->n_all_runs; i++)
    kept[i] = ps_diff_run_moments (&self->runs[i], PS_STACK_ROOT, TRUE);
  model.steady = self->model.steady = ps_delta_is_steady (&model, kept);
  model.shares = FALSE;
  model.scatter = 0;
  self->overall = ps_delta_measure (&model, kept, OVERALL_LEVEL);

  for (PsDiffRun *run = self->runs; self->wall_clock && run < self->runs + self->n_all_runs; run++)
    {
      self->elapsed[run->side] +=
          measure_elapsed (run->selection->profile) / self->n_runs[run->side];
      self->preempted[run->side] += run->preempted / self->n_runs[run->side];
    }
}

static void
note_clear (gpointer note)
{
  g_free (((PsDiffNote *) note)->text);
}

static PsDiff *
allocate (guint n_before, guint n_after, const PsDiffOptions *options)
{
  PsDiff *self = g_atomic_rc_box_new0 (PsDiff);
  guint n = n_before + n_after;

  self->options = *options;
  self->n_runs[PS_BEFORE] = n_before;
  self->n_runs[PS_AFTER] = n_after;
  self->n_all_runs = n;
  self->runs = g_new0 (PsDiffRun, n);
  self->wholes = g_new0 (PsMoments, n);
  self->model =
      (PsDeltaModel){ { n_before, n_after }, self->wholes, options->shares, options->noise };
  self->notes = g_array_new (FALSE, FALSE, sizeof (PsDiffNote));
  g_array_set_clear_func (self->notes, note_clear);

  for (guint i = 0; i < n; i++)
    self->runs[i].side = i < n_before ? PS_BEFORE : PS_AFTER;
  return self;
}

PsDiff *
ps_diff_new_of_spans (PsSelection *const sides[PS_N_SIDES],
                      const guint32 counts[PS_N_SIDES],
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (PsDiff) self = allocate (1, 1, &(PsDiffOptions){ 0 });

  self->of_spans = self->model.one_run = TRUE;
  self->unit = sides[PS_AFTER]->unit;
  self->wall_clock = sides[PS_AFTER]->samples != &sides[PS_AFTER]->profile->samples;
  for (PsSide side = 0; side < PS_N_SIDES; side++)
    {
      self->runs[side].selection = ps_selection_ref (sides[side]);
      self->runs[side].n_spans = counts[side];
    }

  ps_parallel_for (PS_N_SIDES, sum_run, self);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  ps_diff_match (self);
  measure_overall (self);
  measure_functions (self);
  return g_steal_pointer (&self);
}

PsDiff *
ps_diff_new (GPtrArray *first,
             GPtrArray *second,
             const PsQuerySpec *spec,
             const PsDiffOptions *options,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (PsDiff) self = NULL;
  g_autofree PsProfile **profiles = NULL;
  GPtrArray *before = options->reverse ? second : first, *after = options->reverse ? first : second;
  guint n = before->len + after->len;

  g_return_val_if_fail (before->len > 0 && after->len > 0, NULL);

  self = allocate (before->len, after->len, options);
  profiles = g_new (PsProfile *, n);
  for (guint i = 0; i < n; i++)
    profiles[i] = i < before->len ? before->pdata[i] : after->pdata[i - before->len];

  if (!ps_diff_select (self, profiles, spec, cancellable, error))
    return NULL;

  ps_parallel_for (n, sum_run, self);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  ps_diff_match (self);
  ps_diff_check_recordings (self);
  measure_overall (self);
  measure_functions (self);
  ps_diff_add_notes (self);
  return g_steal_pointer (&self);
}

PsDiff *
ps_diff_ref (PsDiff *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
diff_clear (gpointer data)
{
  PsDiff *self = data;

  for (PsDiffRun *run = self->runs; run < self->runs + self->n_all_runs; run++)
    {
      ps_outline_clear (&run->outline);
      g_free (run->charged_costs);
      g_free (run->charged_squares);
      g_free (run->self_squares);
      g_free (run->total_squares);
      g_free (run->functions);
      g_clear_pointer (&run->selection, ps_selection_unref);
    }

  g_free (self->runs);
  g_free (self->wholes);
  g_free (self->functions);
  g_array_unref (self->notes);
}

void
ps_diff_unref (PsDiff *self)
{
  g_atomic_rc_box_release_full (self, diff_clear);
}

PsSelection *
ps_diff_get_selection (const PsDiff *self, PsSide side, guint index)
{
  return self->runs[(side == PS_AFTER ? self->n_runs[PS_BEFORE] : 0) + index].selection;
}

/* A profile that holds both sides is that of two runs. */
guint32
ps_diff_find_function (const PsDiff *self, const PsProfile *profile, guint32 function)
{
  for (const PsDiffRun *run = self->runs; run < self->runs + self->n_all_runs; run++)
    if (run->selection->profile == profile && function < profile->n_functions &&
        run->functions[function] != PS_NONE)
      return run->functions[function];
  return PS_NONE;
}

guint32
ps_diff_find_in_profile (const PsDiff *self, const PsProfile *profile, guint32 function)
{
  for (const PsDiffRun *run = self->runs; run < self->runs + self->n_all_runs; run++)
    for (guint32 i = 0;
         run->selection->profile == profile && function != PS_NONE && i < profile->n_functions; i++)
      if (run->functions[i] == function)
        return i;
  return PS_NONE;
}

static int
compare_functions (gconstpointer first, gconstpointer second, gpointer data)
{
  const PsDiffFunction *a = *(PsDiffFunction *const *) first,
                       *b = *(PsDiffFunction *const *) second;
  gboolean total = *(gboolean *) data;
  int order =
      ps_delta_compare (ps_diff_function_delta (a, total), ps_diff_function_delta (b, total));

  if (order == 0)
    order =
        ps_delta_compare (ps_diff_function_delta (a, !total), ps_diff_function_delta (b, !total));
  if (order == 0)
    order = strcmp (a->signature, b->signature);
  return order != 0 ? order : strcmp (a->dso, b->dso);
}

GPtrArray *
ps_diff_list_functions (const PsDiff *self, gboolean total)
{
  GPtrArray *list = g_ptr_array_sized_new (self->n_functions);

  for (guint32 i = 0; i < self->n_functions; i++)
    g_ptr_array_add (list, &self->functions[i]);
  ps_sort (list->pdata, list->len, sizeof (gpointer), compare_functions, &total);
  return list;
}

PsDiffChanges
ps_diff_count_changes (const PsDiff *self, gboolean total)
{
  PsDiffChanges changes = { 0 };
  const PsDelta *largest = NULL;

  for (guint32 i = 0; i < self->n_functions; i++)
    {
      const PsDelta *delta = ps_diff_function_delta (&self->functions[i], total);

      changes.confirmed += ps_delta_is_confirmed (delta);
      if (delta->verdict != PS_VERDICT_UNCONFIRMED)
        continue;

      changes.unconfirmed++;
      if (largest == NULL || ps_delta_compare (delta, largest) < 0)
        largest = delta;
    }

  changes.runs_needed = (largest != NULL ? largest : &self->overall)->runs_needed;
  return changes;
}

double
ps_diff_get_weight (const PsDiff *self, const PsDelta *delta)
{
  double kept[PS_N_SIDES] = { 0 }, weight = 0;

  for (guint i = 0; i < self->n_all_runs; i++)
    {
      const PsDiffRun *run = &self->runs[i];
      double sum = ps_diff_run_moments (run, PS_STACK_ROOT, TRUE).sum;

      if (sum > 0)
        kept[run->side] +=
            sum / (self->options.shares ? self->wholes[i].sum : 1) / self->n_runs[run->side];
    }

  for (PsSide side = 0; side < PS_N_SIDES; side++)
    if (kept[side] > 0)
      weight = MAX (weight, delta->cost[side] / kept[side]);
  return weight;
}
