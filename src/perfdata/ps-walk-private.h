#pragma once

#include "ps-file-private.h"

G_BEGIN_DECLS

#define PS_EXTENT_SIZE (256 * 1024)
#define PS_BIG_SAMPLE_SIZE 4096 /* from here on, a system call is cheaper than copying a sample */

/* Samples that follow each other in a part, with nothing between them. */
typedef struct
{
  guint64 offset;
  guint32 size, n_samples;
  guint32 last_size;
} PsRun;

/* One trip through the records of a file, into its compressed ones and around its damage. */
typedef struct
{
  PsFile *file;
  const PsProgress *progress;
  PsRecordFunc func;
  gpointer data;

  /* The first trip notes damage and compressed streams in `file`. To be quick it gives `func` only
   * the first PS_SAMPLE_HEAD_SIZE bytes of a sample. */
  gboolean first;

  /* May be given a run of samples with one slot each, in place of `func`, on the first trip. */
  gboolean (*run_func) (const PsRun *run, guint64 position, gpointer data, GError **error);

  /* Where the record that `func` is given lies. */
  guint part;
  guint32 stream;
} PsWalk;

gboolean ps_walk_run (PsWalk *self, GError **error);

/* ps-prescan.c */

/* Looks for the PsRuns of a part, on other threads too. A small part has none. The events of the
 * file must not change until it is finished. */
typedef struct _PsPrescan PsPrescan;

PsPrescan *ps_prescan_new (const PsFile *file, const PsPart *part, const PsProgress *progress);
void ps_prescan_finish (PsPrescan *self);
void ps_prescan_free (PsPrescan *self);

/* The first of what are probably runs from @offset on, or NULL when none is near. */
const PsRun *ps_prescan_find (PsPrescan *self, guint64 offset);

/* ps-resync.c */

/* How far past a candidate ps_find_records() may need to look. */
#define PS_RESYNC_REACH (3 * 65536)

/* The first offset below @limit where real records go on in @bytes, or -1. @ends says that the last
 * record ends exactly where @bytes do. */
gssize
ps_find_records (const PsFile *file, const guint8 *bytes, gsize size, gsize limit, gboolean ends);

G_END_DECLS
