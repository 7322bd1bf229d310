#pragma once

#include "ps-file-private.h"

G_BEGIN_DECLS

/* Decompresses the payloads of COMPRESSED records into pieces. It can do so on a thread of its own,
 * ahead of the one thread that calls these functions. */
typedef struct _PsInflater PsInflater;

typedef struct
{
  const guint8 *bytes;
  gsize size;

  /* What it came from */
  guint64 record_offset;
  PsSegment segment;

  guint begins_stream : 1;
  guint begins_segment : 1; /* not set for a segment that belongs to no stream */
  guint ends_segment : 1;
  guint failed : 1; /* the stream ends here, and the next begins with zstd's magic number */
} PsInflated;

PsInflater *ps_inflater_new (gboolean threaded);
void ps_inflater_free (PsInflater *self);

/* Copies the @bytes of @segment, of which there are fewer than 64 KiB. */
void
ps_inflater_feed (PsInflater *self, guint64 record_offset, PsSegment segment, const guint8 *bytes);

/* The next piece, valid until the next call. NULL when all that was fed has been taken or, unless
 * @all is set, when more should be fed first. Take pieces until then after each feeding. */
const PsInflated *ps_inflater_take (PsInflater *self, gboolean all);

G_END_DECLS
