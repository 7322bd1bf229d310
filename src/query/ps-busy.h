#pragma once

#include "ps-profile.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 time;
  guint32 n_threads; /* that are on a CPU from then until the next step */
  guint32 task;      /* which one that is, when it is only one; else PS_NONE */
} PsBusyStep;

/* How many of the recording's threads were on a CPU, over time. */
typedef struct
{
  PsBusyStep *steps; /* by rising time. The last has no threads, and marks the end. */
  guint32 n_steps;
  guint32 most; /* threads at once */
} PsBusy;

/* Whether the recording shows threads coming and going. */
gboolean ps_busy_is_known (const PsProfile *profile);

/* It has no steps when that is not known. */
PsBusy *ps_busy_new (const PsProfile *profile);
void ps_busy_free (PsBusy *self);

/* The nanoseconds from @start to @end with each number of threads, from none to `most`. Free with
 * g_free(). */
guint64 *ps_busy_histogram (const PsBusy *self, guint64 start, guint64 end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsBusy, ps_busy_free)

G_END_DECLS
