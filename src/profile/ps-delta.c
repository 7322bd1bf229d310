#include "ps-delta.h"

#include <math.h>

#include "ps-sort.h"

#define LEAST_LEVEL 1e-15
/* With fewer degrees of freedom, Student's t is so wide that a second recording would hide what one
 * alone shows. */
#define LEAST_FREEDOM 4
#define ROUNDING 1e-12

/* One side's recordings of a cost. */
typedef struct
{
  guint n;
  guint64 samples;
  double mean;
  double sampling; /* the variance that sampling gives one recording */
  double grain;    /* what one more sample would add to one recording */
  double scatter;  /* the sum of squared distances from the mean */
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
  double z = ps_normal_critical (level), n = freedom;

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
      double usual = whole.samples > 0 ? whole.sum / (double) whole.samples : 0;
      double step = value - side.mean;

      side.samples += part.samples;
      side.mean += step / (i + 1);
      side.scatter += step * (value - side.mean);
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

/* The margin for what the recordings of a side differ by beyond sampling. That is taken to be the
 * same part of the cost on both sides, so one side's recordings can speak for the other. */
static double
measured_margin (const PsDeltaModel *model, const Side *sides, double level)
{
  double excess = 0, size = 0, spread = 0;
  guint freedom = 0;

  for (const Side *side = sides; side < sides + PS_N_SIDES; side++)
    if (side->samples > 0)
      {
        double square = pow (leverage (model, side->mean), 2);

        freedom += side->n - 1;
        excess += side->scatter - (side->n - 1) * side->sampling;
        size += (side->n - 1) * square;
        spread += square / side->n;
      }

  if (excess <= 0 || size <= 0)
    return 0;
  return ps_student_critical (level, MAX (freedom, LEAST_FREEDOM)) * sqrt (excess / size * spread);
}

static double
assumed_margin (const PsDeltaModel *model, const Side *a, const Side *b)
{
  return model->noise * MIN (leverage (model, a->mean), leverage (model, b->mean)) *
         sqrt ((1.0 / a->n + 1.0 / b->n) / 2);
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
  double change = b->mean - a->mean;

  if (a->samples + b->samples == 0)
    return self;

  self.sampling_margin = ps_normal_critical (level) * sqrt (sampling_variance (model, a, b));
  self.margin = hypot (self.sampling_margin,
                       fmax (assumed_margin (model, a, b), measured_margin (model, sides, level)));

  if (fabs (change) > self.margin + ROUNDING * a->mean)
    self.verdict = change > 0 ? PS_VERDICT_MORE : PS_VERDICT_LESS;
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
  int order = PS_COMPARE (a->verdict == PS_VERDICT_NOISE, b->verdict == PS_VERDICT_NOISE);

  return order != 0 ? order : PS_COMPARE (fabs (ps_delta_change (b)), fabs (ps_delta_change (a)));
}
