#include "ps-delta.h"

#include <math.h>

#include "ps-sort.h"

#define LEAST_LEVEL 1e-15
#define LEAST_FREEDOM (2 * (PS_LEAST_RUNS - 1))
/* On a shared machine runs fall into fast and slow ones, which no t-test allows for. Chance alone
 * puts all the slow ones on one side in 1 of 10 draws of three a side, and 1 of 126 of five. */
#define ENOUGH_RUNS 5
#define MOST_RUNS 1000
#define STEADY_DEVIATION 0.005
#define ROUNDING 1e-12

#define SCATTER_LEAST_FUNCTIONS 20
#define SCATTER_LEAST_SAMPLES 100
/* More than this is taken for a change to most functions, such as another compiler makes. */
#define MOST_SCATTER 0.15
/* Half of a normal variable's values are within this many standard deviations. */
#define MEDIAN_DEVIATION 0.6745

/* One side's recordings of a cost. */
typedef struct
{
  guint n;
  guint64 samples;
  double mean;
  double whole;      /* the same of all that a recording has */
  double share;      /* of the whole, on average */
  double sampling;   /* the variance that sampling gives one recording */
  double grain;      /* what one more sample would add to one recording */
  double deviations; /* the sum of squared distances from the mean */
} Side;

double
ps_normal_critical (double level)
{
  double target = log (CLAMP (level, LEAST_LEVEL, 1));
  double z = sqrt (-2 * target);

  /* Newton's method on the logarithm of the tail, which is concave, from a start above the root. */
  for (guint i = 0; i < 4; i++)
    {
      double tail = erfc (z / G_SQRT2);

      z += (log (tail) - target) * tail / (sqrt (2 / G_PI) * exp (-z * z / 2));
    }

  return z;
}

double
ps_student_critical (double level, guint freedom)
{
  double z = ps_normal_critical (level), n = MAX (freedom, LEAST_FREEDOM);

  return sqrt (n * expm1 (z * z * (n - 1.5) / ((n - 1) * (n - 1))));
}

static Side
measure_side (const PsMoments *parts, const PsMoments *wholes, guint n, gboolean shares)
{
  Side side = { n };

  for (guint i = 0; i < n; i++)
    {
      PsMoments part = parts[i], whole = wholes[i];
      double scale = !shares ? 1 : whole.sum > 0 ? 1 / whole.sum : 0;
      double value = part.sum * scale, share = shares ? value : 0;
      double usual = whole.sum > 0 ? whole.squares / whole.sum : 0;
      double step = value - side.mean;

      side.samples += part.samples;
      side.share += whole.sum > 0 ? part.sum / whole.sum / n : 0;
      side.whole += whole.sum * scale / n;
      side.mean += step / (i + 1);
      side.deviations += step * (value - side.mean);
      side.sampling += ((1 - share) * (1 - share) * part.squares +
                        share * share * MAX (whole.squares - part.squares, 0)) *
                       scale * scale / n;

      /* One sample of the usual size is counted in, so that a part with none has a grain too. */
      if (usual > 0)
        side.grain += (part.squares + usual * usual) / (part.sum + usual) * scale / n;
    }

  return side;
}

/* How far @cost moves when the code behind it takes a small part longer, for each such part. */
static double
leverage (const PsDeltaModel *model, double cost)
{
  return model->shares ? MAX (cost * (1 - cost), 0) : cost;
}

/* A side that happens to have few samples understates its own variance, badly so when it was
 * sampled more coarsely than the other. So this is never less than the variance that the two would
 * have if their costs were the same. */
static double
sampling_variance (const PsDeltaModel *model, const Side *a, const Side *b)
{
  double observed = a->sampling / a->n + b->sampling / b->n;
  double grain_a = a->grain / a->n, grain_b = b->grain / b->n, common;

  if (grain_a + grain_b <= 0)
    return observed;

  common = (a->mean * grain_b + b->mean * grain_a) / (grain_a + grain_b);
  return MAX (observed, leverage (model, common) * (grain_a + grain_b));
}

/* The variance of one of a side's recordings, as far as they show it. */
static double
measured_variance (const Side *side)
{
  return side->n > 1 ? side->deviations / (side->n - 1) : 0;
}

static guint
count_fewer_runs (const PsDeltaModel *model)
{
  return MIN (model->n_runs[PS_BEFORE], model->n_runs[PS_AFTER]);
}

/* The runs of one side speak for a single run on the other. */
static double
measured_margin (const Side *a, const Side *b, double level)
{
  return ps_student_critical (level, 2 * (MIN (a->n, b->n) - 1)) *
         sqrt (measured_variance (a->n > 1 ? a : b) / a->n +
               measured_variance (b->n > 1 ? b : a) / b->n);
}

/* What a change must exceed when the runs are too few to speak for themselves: the cost itself, or
 * with nothing measured, a whole run. */
static double
few_runs_margin (const PsDeltaModel *model, const Side *a, const Side *b)
{
  guint n = count_fewer_runs (model);

  if (model->one_run)
    return 0;
  if (n < PS_LEAST_RUNS)
    return MIN (a->whole, b->whole);
  return n < ENOUGH_RUNS && !model->steady ? MIN (a->mean, b->mean) : 0;
}

static double
assumed_margin (const PsDeltaModel *model, const Side *a, const Side *b)
{
  return model->noise * MIN (leverage (model, a->mean), leverage (model, b->mean)) *
         sqrt ((1.0 / a->n + 1.0 / b->n) / 2);
}

/* Scatter is about the common ratio, which a function sets the more, the larger its share is. */
static double
scatter_margin (const PsDeltaModel *model, const Side *a, const Side *b)
{
  return model->scatter * (a->mean * (1 - a->share) + b->mean * (1 - b->share)) / 2;
}

static int
compare_numbers (gconstpointer a, gconstpointer b, gpointer data)
{
  return PS_COMPARE (*(const double *) a, *(const double *) b);
}

static double
find_median (const double *numbers, gsize n)
{
  g_autofree double *sorted = g_memdup2 (numbers, n * sizeof (double));

  ps_sort (sorted, n, sizeof (double), compare_numbers, NULL);
  return sorted[n / 2];
}

double
ps_delta_estimate_scatter (const PsDeltaModel *model, const PsMoments *parts, gsize n)
{
  guint n_before = model->n_runs[PS_BEFORE], n_runs = n_before + model->n_runs[PS_AFTER];
  g_autofree double *ratios = g_new (double, n + 1);
  g_autofree double *variances = g_new (double, n + 1);
  gsize n_used = 0;
  double usual;

  for (gsize i = 0; i < n; i++)
    {
      PsMoments a = { 0 }, b = { 0 };

      for (guint run = 0; run < n_runs; run++)
        ps_moments_add (run < n_before ? &a : &b, parts[i * n_runs + run]);
      if (MIN (a.samples, b.samples) < SCATTER_LEAST_SAMPLES || MIN (a.sum, b.sum) <= 0)
        continue;

      ratios[n_used] = log (b.sum / a.sum);
      variances[n_used++] = a.squares / (a.sum * a.sum) + b.squares / (b.sum * b.sum);
    }

  if (n_used < SCATTER_LEAST_FUNCTIONS)
    return 0;

  /* Each function names the variance that would make its own deviation the median one. */
  usual = find_median (ratios, n_used);
  for (gsize i = 0; i < n_used; i++)
    variances[i] = pow ((ratios[i] - usual) / MEDIAN_DEVIATION, 2) - variances[i];
  return fmin (sqrt (fmax (find_median (variances, n_used), 0)), MOST_SCATTER);
}

gboolean
ps_delta_is_steady (const PsDeltaModel *model, const PsMoments *parts)
{
  for (guint side = 0, first = 0; side < PS_N_SIDES; first += model->n_runs[side++])
    {
      Side runs = measure_side (parts + first, model->wholes + first, model->n_runs[side], FALSE);

      if (sqrt (measured_variance (&runs)) > STEADY_DEVIATION * runs.mean)
        return FALSE;
    }

  return TRUE;
}

guint
ps_delta_count_runs (const PsDeltaModel *model, const PsDelta *delta, double distance, double level)
{
  for (guint n = MAX (count_fewer_runs (model) + 1, ENOUGH_RUNS); n <= MOST_RUNS; n += 1 + n / 10)
    if (ps_student_critical (level, 2 * (n - 1)) * delta->deviation / sqrt (n) < distance)
      return n;
  return 0;
}

PsDelta
ps_delta_measure (const PsDeltaModel *model, const PsMoments *parts, double level)
{
  guint n_before = model->n_runs[PS_BEFORE];
  const Side sides[PS_N_SIDES] = {
    measure_side (parts, model->wholes, n_before, model->shares),
    measure_side (parts + n_before, model->wholes + n_before, model->n_runs[PS_AFTER],
                  model->shares),
  };
  const Side *a = &sides[PS_BEFORE], *b = &sides[PS_AFTER];
  PsDelta self = { { a->mean, b->mean }, { a->samples, b->samples } };
  double change = b->mean - a->mean, size = fabs (change) - ROUNDING * a->mean;
  double z, usual, proof;

  if (!ps_delta_has_samples (&self))
    return self;

  z = ps_normal_critical (level);
  usual = measured_margin (a, b, PS_INTERVAL_LEVEL);
  self.sampling_margin = z * sqrt (sampling_variance (model, a, b));
  self.margin = fmax (usual, hypot (self.sampling_margin, fmax (assumed_margin (model, a, b),
                                                                z * scatter_margin (model, a, b))));
  proof = fmax (measured_margin (a, b, level), hypot (self.margin, few_runs_margin (model, a, b)));

  if (count_fewer_runs (model) >= PS_LEAST_RUNS)
    {
      /* Runs that agree exactly still say nothing about less than one sample. */
      usual = fmax (usual, fmax (a->grain, b->grain));
      self.low = change - usual;
      self.high = change + usual;
      self.deviation = sqrt (measured_variance (a) + measured_variance (b));
    }
  else
    {
      self.low = change - proof;
      self.high = model->one_run ? change + proof : INFINITY;
      self.deviation =
          hypot (sqrt (a->sampling + b->sampling),
                 model->noise * MIN (leverage (model, a->mean), leverage (model, b->mean)));
    }

  if (model->unsound)
    {
      self.low = -INFINITY;
      self.high = proof = INFINITY;
    }

  if (size > proof)
    self.verdict = change > 0 ? PS_VERDICT_MORE : PS_VERDICT_LESS;
  else if (size > self.margin)
    {
      self.verdict = PS_VERDICT_UNCONFIRMED;
      self.runs_needed = model->unsound ? 0 : ps_delta_count_runs (model, &self, size, level);
    }
  return self;
}

double
ps_delta_relative (const PsDelta *self)
{
  if (self->cost[PS_BEFORE] > 0)
    return ps_delta_change (self) / self->cost[PS_BEFORE];
  return self->cost[PS_AFTER] > 0 ? INFINITY : 0;
}

int
ps_delta_compare (const PsDelta *a, const PsDelta *b)
{
  int order = PS_COMPARE (ps_delta_rank (b), ps_delta_rank (a));

  return order != 0 ? order : PS_COMPARE (fabs (ps_delta_change (b)), fabs (ps_delta_change (a)));
}
