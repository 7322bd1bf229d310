#pragma once

#include "ps-blocks.h"
#include "ps-lookahead.h"
#include "ps-parallel.h"
#include "ps-profile-builder.h"
#include "ps-sched-notes.h"

G_BEGIN_DECLS

/* A load in progress, shared by its steps:
 *
 *   open and replay     the side band gives every thread's name and mappings at every moment
 *                       (a PsLookahead unwinds compressed stack copies on the way)
 *   read samples        all cores, in file order, each into tables of its own
 *   find gaps           calls whose function is missing from the stacks
 *   find locations      the distinct (object, offset) pairs of all of those tables
 *   merge tables     |  the workers' tables are merged,
 *   resolve          |  each object's locations are named,
 *   build functions  |  then names become functions and frames,
 *   fill gaps        |  and missing frames are put back;
 *   order samples    |  meanwhile the rows are put in time order
 *   renumber rows       from each worker's ids to the profile's, while stacks become paths
 *
 * Ids are given in time order or in sorted order, never in the order in which work was done, so
 * that the profile does not depend on the number of threads. */

#define PS_MAX_SAMPLES 1000000000
#define PS_MAX_THREADS 50000000
#define PS_MAX_STACK_NODES 1000000000

/* In the `event` column, a slot that holds no sample. */
#define PS_NO_EVENT G_MAXUINT16

/* What one worker made of its samples. Until it is renumbered, a row's `thread` is a
 * PS_SHARD_THREAD(), and its `stack` and `first_branch` are in that shard. */
typedef struct
{
  PsLocalStacks local;
  PsKeyTable threads; /* { pid, tid, comm, cgroup } */
  GArray *branches;
  GArray *notes;             /* PsRawNote */
  PsBlocks accesses;         /* see ps_load_note_access() */
  PsKeyTable locations;      /* { 0, offset, object } */
  guint32 *site_locations;   /* among those */
  guint32 *location_numbers; /* from those to the profile's */
  const guint32 *sites;      /* from its ids to the profile's, as is `stacks` */
  guint32 *stacks;
  PsTotals totals;
  guint64 n_malformed;
  GError *error;
} PsShard;

static inline void
ps_shard_renumber_stacks (const PsShard *self, const guint32 *numbers)
{
  for (guint32 *it = self->stacks, *end = it + self->local.n_stacks; it < end; it++)
    *it = numbers[*it];
}

#define PS_SHARD_THREAD(shard, thread) ((thread) *PS_MAX_WORKERS + (shard))
G_STATIC_ASSERT (PS_MAX_THREADS < G_MAXINT32 / PS_MAX_WORKERS);

/* What goes with a counter's value, which is in the row's `period`. */
typedef struct
{
  guint64 counter;          /* tells it from the others; zero in a row that read none */
  guint64 enabled, running; /* nanoseconds so far; zero when not recorded */
  gint32 tid;
} PsReading;

/* An object that was hit, and so a dso. */
typedef struct
{
  guint32 object;
  guint32 first_location, n_locations;
  PsNames *names;
} PsHitObject;

typedef struct
{
  PsProfileBuilder *builder;
  PsProfile *profile; /* the builder's */
  PsFile *file;
  PsProgress progress;
  PsMachine *machine;
  const PsSymbolOptions *symbols;
  PsFinder *finder;
  PsObjects *objects;
  PsUnwindTables *tables;
  PsDeferredChains deferred;
  PsLookahead *lookahead; /* may be NULL */
  gboolean previewed, has_kernel_code;
  PsBackground *running_list;
  PsShard shards[PS_MAX_WORKERS];
  guint n_shards;
  guint32 *site_numbers;   /* the `sites` of all shards */
  GArray *copied_sites;    /* the original of each site that aliases added at the end */
  PsKeyTable threads;      /* those of all shards, in the order of their first samples */
  guint32 *thread_numbers; /* from PS_SHARD_THREAD() to those */
  PsNoteReader note_reader;
  guint32 n_timed;     /* the rows after these are perf's sums of off-CPU time */
  PsReading *counters; /* for each row, when samples read counters */
  PsHitObject *hits;   /* in step with the profile's dsos */
} PsLoad;

gboolean ps_load_read_samples (PsLoad *self, GError **error);
void ps_load_find_locations (PsLoad *self);
void ps_load_order_samples (PsLoad *self);
/* Turns readings into periods. Of the @n rows in @order, returns how many are left. */
guint32 ps_load_weigh_counters (PsLoad *load, guint32 *order, guint32 n);
void ps_load_merge_tables (PsLoad *self);
void ps_load_number_threads (PsLoad *self);
gboolean ps_load_renumber_rows (PsLoad *self, GError **error);
void ps_load_resolve (PsLoad *self, guint32 dso);
void ps_load_build_functions (PsLoad *self);

/* For a sample with a data address, and then once the rows and tasks are complete. */
void
ps_load_note_access (PsLoad *self, PsShard *shard, const PsRawSample *sample, guint64 position);
void ps_load_map_data (PsLoad *self);

void ps_load_build_schedule (PsLoad *self);
/* @times has, for each of the profile's locks, a time at which it was used. */
void ps_load_name_locks (PsLoad *self, const guint64 *times);

PsThread ps_load_describe_thread (PsLoad *self, gint32 pid, gint32 tid, guint32 comm);

/* @bytes, made safe to show, for as long as the profile lives. One thread at a time. */
const char *ps_load_keep_text (PsLoad *self, const char *bytes);

static inline guint32 *
ps_ids_new (gsize n)
{
  return memset (g_new (guint32, n + 1), 0xff, (n + 1) * sizeof (guint32));
}

G_END_DECLS
