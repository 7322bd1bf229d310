#pragma once

#include "ps-critical-path.h"
#include "ps-findings.h"
#include "ps-readable.h"
#include "ps-thread-time.h"
#include "ps-waits.h"

G_BEGIN_DECLS

/* To add a kind: write ps-finding-NAME.c with a ps_find_NAME(), and name it here. It adds nothing
 * unless the recording proves it. */
#define PS_FINDERS(X)                                                                              \
  X (contention)                                                                                   \
  X (serial) X (periodic) X (cpu_waits) X (disk) X (overheads) X (branches) X (sharing)

/* The least share of the elapsed time that is worth a sentence. */
#define LEAST_SHARE 0.05

#define MAX_NAME_LENGTH 48
#define MILLISECOND G_GUINT64_CONSTANT (1000000)

/* One of the equal parts of the elapsed time. These are mean numbers of threads. */
typedef struct
{
  double running, ready;
} PsSlice;

/* What every finder works from. The selections are the query's with other events, and without My
 * Code, which would hide the library functions that findings are known by. */
typedef struct
{
  const PsProfile *profile;
  const PsQuerySpec *spec;
  GCancellable *cancellable;

  PsSelection *cpu;  /* samples that measure time on a CPU; NULL when there are none */
  PsSelection *wall; /* wall-clock time, or else `cpu` when it has times; may be NULL */
  PsWaits *waits;    /* NULL when the recording has none */

  PsCriticalPath *path; /* of the recorded command, in the same time; may be NULL */

  /* All that the query's threads did in its time: `wall` without the filters on stacks. */
  PsSelection *threads;
  guint64 start, end, elapsed; /* `elapsed` is zero with no `wall` */
  guint64 slice_length;
  PsSlice *slices;
  guint n_slices;

  GArray *findings;
} PsSearch;

#define PS_DECLARE_FINDER(name) void ps_find_##name (PsSearch *self);
PS_FINDERS (PS_DECLARE_FINDER)

/* Adds a finding, which is valid until the next is added. Its proof is the call graph with the
 * query of @proof, until the caller says otherwise. */
PsFinding *ps_search_add (PsSearch *self, const char *kind, double share, const PsSelection *proof);

/* Sets the stack from @path, and `function` to the innermost of the user's own on it. */
void ps_search_blame (PsSearch *self, PsFinding *finding, const PsStackTable *paths, guint32 path);

/* Short enough for a sentence. NULL for PS_NONE and for code with no name. */
char *ps_search_dup_name (const PsSearch *self, guint32 function);

/* From @path, goes on to the heaviest callee for as long as that has @share of the cost at @path.
 * @totals are by path, with callees. */
guint32
ps_search_descend (const PsStackTable *paths, const PsCost *totals, guint32 path, double share);

/* The cost in `cpu` of all that the query's threads ran in its time: a filter on stacks must not
 * make a small part read as a large one. @busy is the share of the elapsed time in which any ran.
 */
double ps_search_measure_cpu (const PsSearch *self, double *busy);

/* Adds to each slice of @means the part of it that lies from @from to @to. */
void ps_search_spread (const PsSearch *self, double *means, guint64 from, guint64 to);

G_END_DECLS
