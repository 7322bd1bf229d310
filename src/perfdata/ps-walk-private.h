#pragma once

#include "ps-file-private.h"

G_BEGIN_DECLS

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

  /* Where the record that `func` is given lies. */
  guint part;
  guint32 stream;
} PsWalk;

gboolean ps_walk_run (PsWalk *self, GError **error);

/* ps-resync.c */

/* How far past a candidate ps_find_records() may need to look. */
#define PS_RESYNC_REACH (3 * 65536)

/* The first offset below @limit where real records go on in @bytes, or -1. @ends says that the last
 * record ends exactly where @bytes do. */
gssize
ps_find_records (const PsFile *file, const guint8 *bytes, gsize size, gsize limit, gboolean ends);

G_END_DECLS
