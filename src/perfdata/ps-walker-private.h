#pragma once

#include "ps-inflater.h"
#include "ps-walk-private.h"

G_BEGIN_DECLS

#define PS_WALK_WINDOW_SIZE (512 * 1024)

/* Some of the bytes of a file or of a decompressed stream. */
typedef struct
{
  guint8 *bytes;
  guint64 offset;
  gsize size;
} PsWalkWindow;

typedef struct
{
  PsWalk *walk;
  PsFile *file;
  const PsPart *part;

  PsWalkWindow plain;
  gsize read_size;
  PsPrescan *prescan; /* NULL before the first sample of the part */

  guint64 base;     /* the position of offset 0 of this part */
  guint64 position; /* of the next record, once `counted` */
  gboolean counted;

  PsInflater *inflater; /* NULL before the first compressed record of the part */
  PsWalkWindow inflated;
  gsize consumed;     /* of `inflated` */
  gboolean streaming; /* a stream has begun and not failed */
  gboolean astray;    /* `consumed` is not at the start of a record */
  guint64 segment_offset;
  guint64 n_packed, n_unpacked, n_unpacked_records;

  guint64 done, total, next_report;
  guint n_damaged;
} PsWalker;

/* Types that we do not know are allowed, but none has ever been given a number above 16 bits. */
static inline gboolean
ps_record_could_be_real (const PsRecord *record)
{
  return record->size >= PS_RECORD_HEADER_SIZE && record->type != 0 && record->type <= G_MAXUINT16;
}

/* ps-walk.c */

void ps_walker_note_damage (PsWalker *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
gboolean ps_walker_report_progress (PsWalker *self, guint64 offset, GError **error);

/* ps-walk-compressed.c */

/* Unless @all is set, some compressed records are left for the inflater to work on. */
gboolean ps_walker_take_pieces (PsWalker *self, gboolean all, GError **error);

/* @record, at @offset, may be the part of a record that a cut left. */
gboolean
ps_walker_inflate_record (PsWalker *self, const PsRecord *record, guint64 offset, GError **error);

/* At the end of a part. */
gboolean ps_walker_finish_stream (PsWalker *self, GError **error);

G_END_DECLS
