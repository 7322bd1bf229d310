/* The statistic on its own: against published tables, and against sums that can be done on paper.
 */

#include <math.h>

#include "ps-delta.h"

#define LEVEL 0.01
#define Z 2.575829

/* Recordings of @wholes samples, of which @counts are in the part; before's cost @periods[0] each.
 */
static PsDelta
measure (PsDeltaModel model, const guint *counts, const guint *wholes, const double *periods)
{
  PsMoments parts[16], all[16];

  for (guint i = 0; i < model.n_runs[PS_BEFORE] + model.n_runs[PS_AFTER]; i++)
    {
      double period = periods != NULL ? periods[i >= model.n_runs[PS_BEFORE]] : 1;
      guint whole = wholes != NULL ? wholes[i] : 1000000;

      parts[i] = (PsMoments){ counts[i], counts[i] * period, counts[i] * period * period };
      all[i] = (PsMoments){ whole, whole * period, whole * period * period };
    }

  model.wholes = all;
  return ps_delta_measure (&model, parts, LEVEL);
}

#define RUNS(before, after, ...) ((PsDeltaModel){ .n_runs = { before, after }, __VA_ARGS__ })
#define LIST(...) ((const guint[]){ __VA_ARGS__ })

static void
test_critical_values (void)
{
  static const struct
  {
    guint freedom;
    double level, value;
  } table[] = {
    { 4, 0.01, 4.604 },  { 4, 0.001, 8.610 },  { 8, 0.01, 3.355 },
    { 8, 0.001, 5.041 }, { 30, 0.001, 3.646 }, { 120, 0.01, 2.617 },
  };

  g_assert_cmpfloat_with_epsilon (ps_normal_critical (0.05), 1.959964, 1e-5);
  g_assert_cmpfloat_with_epsilon (ps_normal_critical (LEVEL), Z, 1e-5);
  g_assert_cmpfloat_with_epsilon (ps_normal_critical (1e-9), 6.109410, 1e-5);
  g_assert_true (isfinite (ps_normal_critical (0)) && isfinite (ps_student_critical (0, 4)));

  for (guint i = 0; i < G_N_ELEMENTS (table); i++)
    g_assert_cmpfloat_with_epsilon (
        ps_student_critical (table[i].level, table[i].freedom) / table[i].value, 1.005, 0.015);
}

static void
test_sampling_error (void)
{
  PsDelta delta =
      measure (RUNS (1, 1, .noise = 0), LIST (1000, 1200), NULL, (double[]){ 250, 250 });

  g_assert_cmpfloat (ps_delta_change (&delta), ==, 50000);
  g_assert_cmpfloat_with_epsilon (ps_delta_relative (&delta), 0.2, 1e-12);
  g_assert_cmpfloat_with_epsilon (delta.margin, Z * 250 * sqrt (2200), 0.1);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_UNCONFIRMED);

  g_assert_cmpint (measure (RUNS (1, 1, .noise = 0), LIST (1200, 1000), NULL, NULL).verdict, ==,
                   PS_VERDICT_UNCONFIRMED);
  g_assert_cmpint (measure (RUNS (1, 1, .noise = 0), LIST (100, 120), NULL, NULL).verdict, ==,
                   PS_VERDICT_NOISE);
}

/* A cost too small for a coarse recording to hit is not new, and one that it hit by luck is not
 * gone. */
static void
test_unequal_rates (void)
{
  const double periods[] = { 100, 1 };

  g_assert_cmpint (measure (RUNS (1, 1, .noise = 0), LIST (0, 150), NULL, periods).verdict, ==,
                   PS_VERDICT_NOISE);
  g_assert_cmpint (measure (RUNS (1, 1, .noise = 0), LIST (1, 1), NULL, periods).verdict, ==,
                   PS_VERDICT_NOISE);
  g_assert_cmpint (measure (RUNS (1, 1, .noise = 0), LIST (0, 1500), NULL, periods).verdict, ==,
                   PS_VERDICT_UNCONFIRMED);
}

/* However many samples there are, two runs differ. */
static void
test_assumed_noise (void)
{
  PsDelta delta = measure (RUNS (1, 1, .noise = 0.1), LIST (100000, 108000), NULL, NULL);

  g_assert_cmpfloat_with_epsilon (delta.margin, hypot (Z * sqrt (208000), 10000), 0.01);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_NOISE);

  delta =
      measure (RUNS (4, 4, .noise = 0.1, .steady = TRUE),
               LIST (100000, 100000, 100000, 100000, 108000, 108000, 108000, 108000), NULL, NULL);
  g_assert_cmpfloat_with_epsilon (delta.margin, hypot (Z * sqrt (208000 / 4.0), 5000), 0.01);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_MORE);
}

static void
test_measured_noise (void)
{
  PsDelta delta = measure (RUNS (3, 3, .noise = 0.1),
                           LIST (80000, 100000, 120000, 96000, 120000, 144000), NULL, NULL);

  /* Both sides vary by a fifth of their means, with four degrees of freedom. */
  g_assert_cmpfloat_with_epsilon (delta.margin / (2.776 * 0.2 * hypot (100000, 120000) / sqrt (3)),
                                  1, 0.01);
  g_assert_cmpfloat_with_epsilon (delta.cost[PS_AFTER], 120000, 1e-6);
  g_assert_cmpfloat_with_epsilon (delta.high - delta.low, 2 * delta.margin, 1e-6);
  g_assert_cmpuint (delta.samples[PS_AFTER], ==, 360000);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_NOISE);

  /* One side's runs speak for the other. */
  delta = measure (RUNS (5, 1, .noise = 0.1), LIST (80000, 100000, 120000, 90000, 110000, 130000),
                   NULL, NULL);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_NOISE);
}

/* Runs that fall into fast and slow ones pass a t-test whenever chance sorts them. */
static void
test_few_runs (void)
{
  const guint *three = LIST (1000, 1010, 990, 1500, 1510, 1490);
  const guint *five = LIST (1500, 1510, 1490, 1505, 1495, 1000, 1010, 990, 1005, 995);
  PsDelta delta = measure (RUNS (3, 3, .noise = 0.1), three, NULL, NULL);

  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_UNCONFIRMED);
  g_assert_cmpuint (delta.runs_needed, ==, 5);
  g_assert_cmpint (measure (RUNS (5, 5, .noise = 0.1), five, NULL, NULL).verdict, ==,
                   PS_VERDICT_LESS);

  delta = measure (RUNS (5, 5, .unsound = TRUE), five, NULL, NULL);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_UNCONFIRMED);
  g_assert_cmpuint (delta.runs_needed, ==, 0);
  g_assert_true (isinf (delta.low) && isinf (delta.high));
}

static void
test_scatter (void)
{
  PsDeltaModel model = RUNS (1, 1, .noise = 0.1);
  PsMoments parts[2 * 21];

  /* All doubled, give or take up to 10 %, but for one whose great change has no say. */
  for (gsize i = 0; i < 21; i++)
    {
      double after = 2e9 * exp (i < 20 ? ((double) i - 10) / 100 : 3);

      parts[2 * i] = (PsMoments){ 1000000000, 1e9, 1e9 };
      parts[2 * i + 1] = (PsMoments){ (guint64) after, after, after };
    }

  g_assert_cmpfloat_with_epsilon (ps_delta_estimate_scatter (&model, parts, 21), 0.05 / 0.6745,
                                  1e-4);
  g_assert_cmpfloat (ps_delta_estimate_scatter (&model, parts, 19), ==, 0);
}

static void
test_shares (void)
{
  PsDelta delta =
      measure (RUNS (1, 1, .shares = TRUE), LIST (2500, 5000), LIST (10000, 20000), NULL);

  g_assert_cmpfloat (ps_delta_change (&delta), ==, 0);
  g_assert_cmpfloat_with_epsilon (delta.margin, Z * sqrt (0.25 * 0.75 * (1 / 1e4 + 1 / 2e4)), 1e-6);

  /* A share of one has no error, and rounding must not pass for a change. */
  delta = measure (RUNS (1, 1, .shares = TRUE), LIST (49, 98), LIST (49, 98), (double[]){ 1, 3 });
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_NOISE);

  delta = measure (RUNS (1, 1, .shares = TRUE), LIST (0, 0), LIST (0, 0), NULL);
  g_assert_cmpfloat (delta.margin, ==, 0);
  g_assert_cmpint (delta.verdict, ==, PS_VERDICT_NOISE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/delta/critical-values", test_critical_values);
  g_test_add_func ("/delta/sampling-error", test_sampling_error);
  g_test_add_func ("/delta/unequal-rates", test_unequal_rates);
  g_test_add_func ("/delta/assumed-noise", test_assumed_noise);
  g_test_add_func ("/delta/measured-noise", test_measured_noise);
  g_test_add_func ("/delta/few-runs", test_few_runs);
  g_test_add_func ("/delta/scatter", test_scatter);
  g_test_add_func ("/delta/shares", test_shares);
  return g_test_run ();
}
