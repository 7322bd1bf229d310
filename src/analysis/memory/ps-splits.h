#pragma once

#include "ps-data-source.h"
#include "ps-selection.h"

G_BEGIN_DECLS

/* The cost of a selection, or of one function in it, split by what it was spent on. */

typedef struct
{
  guint32 function;   /* PS_NONE for all that the query keeps */
  gboolean only_self; /* leave out what the function calls */
} PsScope;

typedef struct
{
  PsMemoryLevel level;
  gboolean missed; /* the accesses are only known to have got past that level */
  guint64 samples, latency;
  guint64 timed; /* the samples that have a latency, which stores seldom do */
} PsMemoryRow;

typedef struct
{
  PsMemoryRow rows[2 * PS_N_MEMORY_LEVELS]; /* those with samples, nearest first, unknown last */
  guint n_rows;
  guint64 samples, latency; /* latency is the sum of the samples' weights */
  guint64 in_callees;       /* samples of the function that are not its own, whatever the scope */
  guint64 timed, tlb_misses, modified_hits, locked;
} PsMemorySplit;

/* Whether @profile looks like one from `perf mem record`. It is quick. */
gboolean ps_profile_has_memory_samples (const PsProfile *profile);

/* It has no rows when the selection's event records no data sources. */
PsMemorySplit ps_split_by_memory (const PsSelection *selection, PsScope scope);

/* From 0 to 1: of the latency, or of the samples when they have none. */
double ps_memory_split_get_share (const PsMemorySplit *self, const PsMemoryRow *row);

typedef enum
{
  PS_STATE_RUNNING,
  PS_STATE_PREEMPTED,
  PS_STATE_BLOCKED,
  PS_N_STATES,
} PsThreadState;

typedef struct
{
  PsCost states[PS_N_STATES]; /* in nanoseconds */
  guint64 total;
  guint64 untimed; /* the part of the blocked time that perf only summed */
} PsStateSplit;

/* Puts the query of @selection to wall-clock time, whichever event it is about. The profile must
 * have that. All is zero when it is cancelled. */
PsStateSplit
ps_split_by_state (const PsSelection *selection, guint32 function, GCancellable *cancellable);

G_END_DECLS
