/* The second pass, and reading single records again. */

#include "ps-file-private.h"
#include "ps-zstd.h"

#define AHEAD 1024
#define FIRST_READ_SIZE 1024 /* most samples fit */

struct _PsChunkReader
{
  PsFile *file;
  gboolean recounting;
  guint8 *skipped; /* for each extent; or NULL */

  GMutex lock; /* held while decompressing, which can only be done in order */
  guint next;
  GError *error;

  ZSTD_DCtx *zstd;
  guint32 stream;
  guint next_segment;
  guint64 n_inflated;
  guint8 *packed;
  ZSTD_inBuffer in;
};

static inline PsExtent *
get_extent (const PsFile *file, guint index)
{
  return &g_array_index (file->extents, PsExtent, index);
}

PsChunkReader *
ps_chunk_reader_new (PsFile *file)
{
  PsChunkReader *self = g_new0 (PsChunkReader, 1);

  self->file = file;
  self->stream = PS_NONE;
  g_mutex_init (&self->lock);
  return self;
}

void
ps_chunk_reader_free (PsChunkReader *self)
{
  if (self == NULL)
    return;

  ZSTD_freeDCtx (self->zstd);
  g_free (self->packed);
  g_free (self->skipped);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
ps_chunk_reader_skip (PsChunkReader *self, guint index)
{
  if (self->skipped == NULL)
    self->skipped = g_new0 (guint8, self->file->extents->len);
  self->skipped[index] = TRUE;
}

/* Decompresses exactly @size more bytes of the current stream. */
static gboolean
inflate_bytes (PsChunkReader *self, guint8 *buffer, gsize size, GError **error)
{
  const PsFile *file = self->file;
  const PsStream *stream = &g_array_index (file->streams, PsStream, self->stream);
  ZSTD_outBuffer out = { buffer, size, 0 };

  while (out.pos < out.size)
    {
      const PsSegment *segment;

      if (ZSTD_isError (ps_zstd_decompress (self->zstd, &out, &self->in)))
        return ps_file_fail_changed (file, error);
      if (out.pos == out.size || self->in.pos < self->in.size)
        continue;
      if (self->next_segment == stream->n_segments)
        return ps_file_fail_changed (file, error);

      segment =
          &g_array_index (file->segments, PsSegment, stream->first_segment + self->next_segment++);
      self->in = (ZSTD_inBuffer){ self->packed, segment->size, 0 };
      if (!ps_file_read_at (file, ps_file_part (file, stream->part)->fd, self->packed,
                            segment->size, segment->offset, error))
        return FALSE;
    }

  self->n_inflated += size;
  return TRUE;
}

/* Extents must come in order. */
static gboolean
inflate_extent (PsChunkReader *self, const PsExtent *extent, guint8 *buffer, GError **error)
{
  if (self->zstd == NULL)
    {
      self->zstd = ps_zstd_new ();
      self->packed = g_malloc (G_MAXUINT16);
    }

  if (self->stream != extent->stream)
    {
      ZSTD_DCtx_reset (self->zstd, ZSTD_reset_session_only);
      self->stream = extent->stream;
      self->next_segment = 0;
      self->n_inflated = 0;
      self->in = (ZSTD_inBuffer){ self->packed, 0, 0 };
    }

  while (self->n_inflated < extent->offset)
    if (!inflate_bytes (self, buffer, MIN (extent->offset - self->n_inflated, extent->size), error))
      return FALSE;

  return inflate_bytes (self, buffer, extent->size, error);
}

G_ALWAYS_INLINE static inline gboolean
next_record (PsChunk *self, PsRecord *record)
{
  gsize left = self->buffer != NULL ? self->buffer->len - self->at : 0;
  PsRecord found;

  if (left < PS_RECORD_HEADER_SIZE)
    return FALSE;

  found = ps_record_at (self->buffer->data + self->at, self->swap);
  if (found.size < PS_RECORD_HEADER_SIZE || found.size > left)
    return FALSE;

  __builtin_prefetch (found.data + MIN (left, AHEAD));
  *record = (PsRecord){ found.type, found.misc, found.size,
                        found.data, found.swap, self->position + self->at };
  self->at += found.size;
  return TRUE;
}

gboolean
ps_chunk_next_record (PsChunk *self, PsRecord *record)
{
  return next_record (self, record);
}

void
ps_chunk_clear (PsChunk *self)
{
  g_clear_pointer (&self->buffer, g_byte_array_unref);
  *self = (PsChunk){ 0 };
}

/* G_MAXUINT32 when the records do not fill the chunk. */
static guint32
count_slots (const PsFile *file, PsChunk chunk)
{
  guint32 n_slots = 0;
  PsRecord record;

  while (next_record (&chunk, &record))
    if (record.type == PERF_RECORD_SAMPLE)
      n_slots += file->any_reads ? ps_file_count_slots (file, &record) : 1;

  return chunk.at == chunk.buffer->len ? n_slots : G_MAXUINT32;
}

/* Claims the next extent for @chunk, and fills it if it is compressed. */
static const PsExtent *
claim (PsChunkReader *self, PsChunk *chunk, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const PsExtent *extent;

  while (self->skipped != NULL && self->next < self->file->extents->len &&
         self->skipped[self->next])
    self->next++;

  if (self->error == NULL && self->next < self->file->extents->len)
    {
      extent = get_extent (self->file, self->next);
      *chunk = (PsChunk){
        .index = self->next++,
        .first_slot = extent->first_slot,
        .n_slots = extent->n_slots,
        .buffer = chunk->buffer != NULL ? chunk->buffer : g_byte_array_new (),
        .position = extent->position,
        .swap = self->file->swap,
      };
      g_byte_array_set_size (chunk->buffer, extent->size);

      if (extent->stream == PS_NONE ||
          inflate_extent (self, extent, chunk->buffer->data, &self->error))
        return extent;
    }

  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return NULL;
}

gboolean
ps_chunk_reader_next (PsChunkReader *self, PsChunk *chunk, GError **error)
{
  const PsFile *file = self->file;
  const PsExtent *extent = claim (self, chunk, error);
  const PsPart *part;

  if (extent == NULL)
    return FALSE;

  part = ps_file_part (file, extent->part);
  if (extent->stream == PS_NONE &&
      !ps_file_read_at (file, part->fd, chunk->buffer->data, extent->size, extent->offset, error))
    return FALSE;
  if (!ps_file_check_part (file, part, error))
    return FALSE;

  /* Callers write to their slots unchecked, and the bytes may not be those that were counted. */
  return self->recounting || count_slots (file, *chunk) == extent->n_slots ||
         ps_file_fail_changed (file, error);
}

/* For the rare pipe that describes an event with counters only after some of its samples. */
gboolean
ps_file_recount_slots (PsFile *self, GError **error)
{
  g_autoptr (PsChunkReader) reader = ps_chunk_reader_new (self);
  g_auto (PsChunk) chunk = { 0 };

  reader->recounting = TRUE;
  self->n_slots = 0;
  for (guint i = 0; i < self->extents->len; i++)
    {
      PsExtent *extent = get_extent (self, i);

      if (!ps_chunk_reader_next (reader, &chunk, error))
        return FALSE;

      extent->first_slot = self->n_slots;
      extent->n_slots = count_slots (self, chunk);
      if (extent->n_slots == G_MAXUINT32)
        return ps_file_fail_changed (self, error);
      self->n_slots += extent->n_slots;
    }

  return TRUE;
}

/* Decompresses into the spill file as far as extent @index. */
static gboolean
spill (PsFile *self, guint index, GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->spill_lock);
  g_autoptr (GByteArray) buffer = g_byte_array_new ();

  if (self->spill_fd < 0)
    self->spill_fd = ps_open_temporary (error);
  if (self->spill_fd < 0)
    return FALSE;
  if (self->spill_reader == NULL)
    self->spill_reader = ps_chunk_reader_new (self);

  while (self->n_spilled <= index)
    {
      const PsExtent *extent = get_extent (self, self->n_spilled);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      g_byte_array_set_size (buffer, extent->size);
      if (extent->stream != PS_NONE &&
          (!inflate_extent (self->spill_reader, extent, buffer->data, error) ||
           !ps_file_check_part (self, ps_file_part (self, extent->part), error) ||
           !ps_write_at (self->spill_fd, buffer->data, extent->size, extent->spill_offset, error)))
        {
          /* The next try starts the stream again. */
          g_clear_pointer (&self->spill_reader, ps_chunk_reader_free);
          return FALSE;
        }

      g_atomic_int_inc (&self->n_spilled);
    }

  return TRUE;
}

/* The last extent that starts at or before @position, or PS_NONE. */
static guint32
find_extent (const PsFile *self, guint64 position)
{
  guint low = 0, high = self->extents->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (get_extent (self, middle)->position <= position)
        low = middle + 1;
      else
        high = middle;
    }

  return low - 1;
}

static GBytes *
read_record_at (PsFile *self, int fd, guint64 offset, gsize left, PsRecord *record, GError **error)
{
  guint8 head[FIRST_READ_SIZE];
  gsize n_head = MIN (sizeof head, left);
  g_autofree guint8 *bytes = NULL;

  if (!ps_file_read_at (self, fd, head, n_head, offset, error))
    return NULL;

  *record = ps_record_at (head, self->swap);
  if (record->size < PS_RECORD_HEADER_SIZE || record->size > left)
    {
      ps_file_fail_changed (self, error);
      return NULL;
    }

  n_head = MIN (n_head, record->size);
  bytes = memcpy (g_malloc (record->size), head, n_head);
  if (!ps_file_read_at (self, fd, bytes + n_head, record->size - n_head, offset + n_head, error))
    return NULL;

  record->data = bytes;
  return g_bytes_new_take (g_steal_pointer (&bytes), record->size);
}

GBytes *
ps_file_read_record (
    PsFile *self, guint64 position, PsRecord *record, GCancellable *cancellable, GError **error)
{
  guint32 index = find_extent (self, position);
  g_autoptr (GBytes) bytes = NULL;
  const PsExtent *extent;
  guint64 at;

  g_return_val_if_fail (index != PS_NONE, NULL);
  extent = get_extent (self, index);
  at = position - extent->position;
  g_return_val_if_fail (at + PS_RECORD_HEADER_SIZE <= extent->size, NULL);

  if (extent->stream == PS_NONE)
    {
      const PsPart *part = ps_file_part (self, extent->part);

      if (ps_file_check_part (self, part, error))
        bytes =
            read_record_at (self, part->fd, extent->offset + at, extent->size - at, record, error);
    }
  else if (index < (guint) g_atomic_int_get (&self->n_spilled) ||
           spill (self, index, cancellable, error))
    bytes = read_record_at (self, self->spill_fd, extent->spill_offset + at, extent->size - at,
                            record, error);

  record->position = position;
  return g_steal_pointer (&bytes);
}
