#pragma once

#include "ps-selection.h"
#include "ps-trips.h"

G_BEGIN_DECLS

typedef enum
{
  PS_LOOP_KEY_SELF,
  PS_LOOP_KEY_TOTAL,
  PS_LOOP_KEY_ITERATIONS,
  PS_LOOP_KEY_FUNCTION,
  PS_LOOP_KEY_CYCLES,
  PS_LOOP_KEY_TRIPS,
} PsLoopKey;

typedef struct
{
  guint32 head, latch;  /* sites: where it is entered, and its main backward jump */
  const PsFrame *frame; /* at the latch, of the innermost function that holds all of the loop */
  gboolean inlined;     /* that function is */
  guint depth;          /* how many loops of the same symbol are around it */
  PsCost self;          /* the samples in its own code, outside inner loops */
  PsCost total;         /* with inner loops and calls */
  guint64 iterations;   /* how often the histories pass its head */

  /* The mean from one pass of the head to the next, with inner loops and calls; or NAN. */
  double cycles;
  gboolean cycles_at_least; /* some iterations were too long for a history, and are left out */
  PsTrips trips;
} PsHotLoop;

/* The loops that the branch histories of a query's samples go round. */
typedef struct
{
  PsSelection *selection;
  GArray *rows;        /* PsHotLoop, by falling self cost */
  gboolean has_totals; /* the samples have stacks, without which `total` lacks the calls */
  gboolean has_cycles; /* the hardware counted them */
  gboolean guessed;    /* some loop is in code with no symbols, and its branches have no types */
} PsHotLoops;

PsHotLoops *ps_hot_loops_new (PsSelection *selection, GCancellable *cancellable, GError **error);
PsHotLoops *ps_hot_loops_ref (PsHotLoops *self);
void ps_hot_loops_unref (PsHotLoops *self);

/* Rows that lack the value come last either way, and equal ones keep their order. */
void ps_hot_loops_sort (PsHotLoops *self, PsLoopKey key, gboolean descending);

/* Why there are no rows, as translated sentences. */
const char *ps_hot_loops_explain_empty (const PsHotLoops *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsHotLoops, ps_hot_loops_unref)

G_END_DECLS
