#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether a cost has changed between two sets of recordings. docs/compare.md has the reasoning. */

typedef enum
{
  PS_BEFORE,
  PS_AFTER,
  PS_N_SIDES,
} PsSide;

/* Some samples of one recording: how many, and the sums of their costs and of their squares. */
typedef struct
{
  guint64 samples;
  double sum, squares;
} PsMoments;

static inline void
ps_moments_add (PsMoments *self, PsMoments more)
{
  self->samples += more.samples;
  self->sum += more.sum;
  self->squares += more.squares;
}

typedef struct
{
  guint n_runs[PS_N_SIDES];
  const PsMoments *wholes; /* for each recording, before's first: what its shares are of */
  gboolean shares;         /* compare shares of those, in place of costs */
  double noise;            /* the part by which one run may differ from another, at least */
  double scatter;          /* from ps_delta_estimate_scatter(), or zero */
  gboolean steady;         /* from ps_delta_is_steady() */
  gboolean one_run;        /* the sides are parts of one run, so only sampling sets them apart */
  gboolean unsound;        /* the recordings have a fault that more runs do not mend */
} PsDeltaModel;

/* The chance that a change lies outside its `low` and `high`. */
#define PS_INTERVAL_LEVEL 0.05
/* With fewer recordings on a side, how much runs vary is not known. */
#define PS_LEAST_RUNS 3

typedef enum
{
  PS_VERDICT_NOISE,
  PS_VERDICT_UNCONFIRMED, /* it stands out, but these runs could differ so much by chance */
  PS_VERDICT_MORE,
  PS_VERDICT_LESS,
  PS_N_VERDICTS,
} PsVerdict;

/* Costs are means over a side's recordings: in the event's unit, or shares from 0 to 1. */
typedef struct
{
  double cost[PS_N_SIDES];
  guint64 samples[PS_N_SIDES]; /* in all of a side's recordings */
  double margin;               /* a change of up to this much is noise */
  double sampling_margin;      /* what the margin would be if runs never varied */
  double low, high;            /* what the change lies between; infinite where nothing bounds it */
  double deviation;            /* of the difference between one run of each side */
  PsVerdict verdict;
  guint runs_needed; /* a side, to settle an unconfirmed change; zero when no number would */
} PsDelta;

/* @parts has an entry for each recording. @level is the chance of a false alarm to allow. */
PsDelta ps_delta_measure (const PsDeltaModel *model, const PsMoments *parts, double level);

/* Whether each side's recordings of @parts agree as they do only on a quiet machine. */
gboolean ps_delta_is_steady (const PsDeltaModel *model, const PsMoments *parts);

/* About how many runs a side would tell the change of @delta from one that is @distance away, at
 * @level. Zero when that takes more than anyone would make. */
guint ps_delta_count_runs (const PsDeltaModel *model,
                           const PsDelta *delta,
                           double distance,
                           double level);

/* How much a function's ratio of after to before usually differs from the others', beyond sampling:
 * a standard deviation of logarithms. A change seldom touches most functions, so this is variation
 * between the runs. @parts has a row of recordings for each of @n functions. Zero when too few of
 * them have enough samples to tell. */
double ps_delta_estimate_scatter (const PsDeltaModel *model, const PsMoments *parts, gsize n);

static inline double
ps_delta_change (const PsDelta *self)
{
  return self->cost[PS_AFTER] - self->cost[PS_BEFORE];
}

static inline gboolean
ps_delta_is_confirmed (const PsDelta *self)
{
  return self->verdict == PS_VERDICT_MORE || self->verdict == PS_VERDICT_LESS;
}

/* Higher for a surer change. */
static inline guint
ps_delta_rank (const PsDelta *self)
{
  return MIN (self->verdict, PS_VERDICT_MORE);
}

static inline gboolean
ps_delta_has_samples (const PsDelta *self)
{
  return self->samples[PS_BEFORE] + self->samples[PS_AFTER] > 0;
}

/* The change as a part of the cost before: 0.2 for a fifth more. Infinite for a new cost. */
double ps_delta_relative (const PsDelta *self);

/* Orders confirmed changes, then unconfirmed ones, then noise; and larger before smaller. */
int ps_delta_compare (const PsDelta *a, const PsDelta *b);

/* What a normal variable, and Student's with @freedom but at least 4, exceed in size with
 * probability @level. The second is an approximation that errs upward in the far tail. */
double ps_normal_critical (double level);
double ps_student_critical (double level, guint freedom);

G_END_DECLS
