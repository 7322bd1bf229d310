#pragma once

#include "ps-expr.h"
#include "ps-multiplexing.h"
#include "ps-tree.h"

G_BEGIN_DECLS

/* Metrics that a recording has the events for, and their values for functions and call paths. */

/* A count from n samples is uncertain by about 1/√n: 18 % at this many. */
#define PS_RATIO_MIN_SAMPLES 30

/* A metric whose events have been found in one profile. Immutable and reference-counted. */
typedef struct
{
  char *name; /* unique in the profile, as in "ipc" or "cpu_atom/ipc/u" */
  char *title, *description, *formula, *unit;
  gboolean built_in;
  GArray *events;       /* guint32: which of the profile's events it needs */
  gboolean sums_cores;  /* each of those stands for its sum over the kinds of core */
  gboolean multiplexed; /* they took turns on the counters, and cannot be scaled */

  /*< private >*/
  PsExpr *expr;
  double scale;
  const char *core; /* NULL unless it is for one kind of several */
  gboolean has_sum; /* another ratio is the same over all kinds of core */
} PsRatio;

typedef struct
{
  double value;    /* in the ratio's unit; NAN when there is none */
  guint64 samples; /* of the event that has the fewest */
  gboolean multiplexed;
} PsRatioValue;

/* The built-in ones first, then those of the profile's catalog. All events of a ratio were
 * counted on the same kinds of core and at the same privilege levels. */
GPtrArray *ps_profile_list_ratios (const PsProfile *self);
PsRatio *ps_ratio_ref (PsRatio *self);
void ps_ratio_unref (PsRatio *self);

/* Whether it is about the kinds of core that @selection is. Only those are shown unasked. */
gboolean ps_ratio_suits (const PsRatio *self, const PsSelection *selection);

/* @costs has one for each of `events`. */
PsRatioValue ps_ratio_evaluate (const PsRatio *self, const PsCost *costs);

static inline gboolean
ps_ratio_value_is_reliable (PsRatioValue value)
{
  return value.samples >= PS_RATIO_MIN_SAMPLES && !value.multiplexed;
}

/* A translated sentence on why no value of it is reliable, or NULL. */
const char *ps_ratio_get_caveat (const PsRatio *self);

/* "1.84", "12.5 %" or "", in the locale's notation. An unreliable one starts with "~". */
char *ps_ratio_format (const PsRatio *self, PsRatioValue value);

/* The query of @selection put to each of the ratio's events: an array of PsSelection. */
GPtrArray *ps_ratio_select (const PsRatio *self,
                            const PsSelection *selection,
                            GCancellable *cancellable,
                            GError **error);

/* The sums that give a ratio for any function or node. One thread uses it at a time. */
typedef struct _PsRatioSums PsRatioSums;

/* @selections is from ps_ratio_select(). */
PsRatioSums *ps_ratio_sums_new_for_functions (PsRatio *ratio, GPtrArray *selections);
PsRatioSums *ps_ratio_sums_new_for_tree (PsRatio *ratio,
                                         GPtrArray *selections,
                                         PsTreeDirection direction,
                                         PsTreeGrouping grouping);
void ps_ratio_sums_free (PsRatioSums *self);

/* With @total the value includes what is called. @node is of a tree of the same shape. */
PsRatioValue ps_ratio_sums_of_function (PsRatioSums *self, guint32 function, gboolean total);
PsRatioValue ps_ratio_sums_of_node (PsRatioSums *self, const PsTreeNode *node, gboolean total);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRatio, ps_ratio_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsRatioSums, ps_ratio_sums_free)

G_END_DECLS
