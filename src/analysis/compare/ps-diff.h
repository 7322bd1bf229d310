#pragma once

#include "ps-delta.h"
#include "ps-selection.h"

G_BEGIN_DECLS

#define PS_DIFF_DEFAULT_NOISE 0.1

typedef struct
{
  gboolean shares;          /* compare shares, in place of costs */
  gboolean ignore_binaries; /* match functions by name alone */
  double noise;             /* see PsDeltaModel */
  gboolean reverse;         /* the first set of recordings is the one after */
} PsDiffOptions;

/* A function of any of the recordings. The strings live as long as the comparison. */
typedef struct
{
  const char *name, *signature, *dso;
  gboolean inlined;    /* wherever it was sampled */
  gboolean overloaded; /* only its signature tells it from others */
  PsDelta self, total;
} PsDiffFunction;

/* A reason to doubt the comparison. */
typedef struct
{
  const char *kind; /* a word for machine output */
  char *text;       /* translated sentences */
  gboolean unsound; /* no change can be confirmed or ruled out */
} PsDiffNote;

typedef struct _PsDiffRun PsDiffRun;

/* One query put to recordings from before and after a change. It is immutable, so any thread may
 * read it. */
typedef struct
{
  PsDiffOptions options;
  PsUnit unit;
  guint n_runs[PS_N_SIDES];
  PsDelta overall; /* of all that the query keeps; a cost even when shares are compared */
  double scatter;  /* that the margins allow for; see ps_delta_estimate_scatter() */

  /* In wall-clock time, means in nanoseconds. Waiting for a CPU says more of the machine than of
   * the program, so it is in no cost here. */
  gboolean wall_clock;
  double elapsed[PS_N_SIDES], preempted[PS_N_SIDES];

  gboolean of_spans; /* typical ones are before and slow ones after, and costs are those of one */

  PsDiffFunction *functions; /* those with samples, in no order */
  guint32 n_functions;
  GArray *notes; /* PsDiffNote */

  /*< private >*/
  PsDiffRun *runs; /* before's first */
  guint n_all_runs;
  PsMoments *wholes;
  PsDeltaModel model;
  gboolean flat; /* only the sampled functions count, as some recordings have no stacks */
} PsDiff;

/* @first and @second hold one PsProfile or more. The event and the times of @spec are those of the
 * last profile of @second. Fails with PS_ERROR_UNSUPPORTED, and the reason, for recordings that
 * cannot be compared, and as ps_selection_new() does. */
PsDiff *ps_diff_new (GPtrArray *first,
                     GPtrArray *second,
                     const PsQuerySpec *spec,
                     const PsDiffOptions *options,
                     GCancellable *cancellable,
                     GError **error);
/* Compares two sets of spans of one recording, by the mean cost of a span. @sides are selections of
 * the same event, and @counts their numbers of spans. NULL when cancelled. */
PsDiff *ps_diff_new_of_spans (PsSelection *const sides[PS_N_SIDES],
                              const guint32 counts[PS_N_SIDES],
                              GCancellable *cancellable,
                              GError **error);
PsDiff *ps_diff_ref (PsDiff *self);
void ps_diff_unref (PsDiff *self);

PsSelection *ps_diff_get_selection (const PsDiff *self, PsSide side, guint index);

/* From an id in @profile to one in `functions`, and back; or PS_NONE. */
guint32 ps_diff_find_function (const PsDiff *self, const PsProfile *profile, guint32 function);
guint32 ps_diff_find_in_profile (const PsDiff *self, const PsProfile *profile, guint32 function);

static inline const PsDelta *
ps_diff_function_delta (const PsDiffFunction *function, gboolean total)
{
  return total ? &function->total : &function->self;
}

static inline const char *
ps_diff_function_title (const PsDiffFunction *function)
{
  return function->overloaded ? function->signature : function->name;
}

/* Pointers into `functions`, as ps_delta_compare() orders their self or @total costs. */
GPtrArray *ps_diff_list_functions (const PsDiff *self, gboolean total);

/* The functions whose self or @total cost is beyond the noise. */
typedef struct
{
  guint confirmed, unconfirmed;
  guint runs_needed; /* for the largest unconfirmed change, the overall one included */
} PsDiffChanges;

PsDiffChanges ps_diff_count_changes (const PsDiff *self, gboolean total);

/* The larger of the two costs of @delta, as a part of what the query keeps on that side. */
double ps_diff_get_weight (const PsDiff *self, const PsDelta *delta);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsDiff, ps_diff_unref)

G_END_DECLS
