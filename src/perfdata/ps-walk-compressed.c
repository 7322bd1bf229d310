/* The part of a walk that goes through the records inside compressed ones. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-parallel.h"
#include "ps-walker-private.h"

/* Looks for records in what has been decompressed. Returns whether it found them. */
static gboolean
resync_inflated (PsWalker *self, const PsWalkWindow *window, gboolean last)
{
  gsize left = window->size - self->consumed;
  gsize limit;
  gssize found;

  if (!last && left < PS_WALK_WINDOW_SIZE)
    return FALSE;

  limit = last ? left : left - PS_RESYNC_REACH;
  found = ps_find_records (self->file, window->bytes + self->consumed, left, limit, last);
  limit = found >= 0 ? (gsize) found : limit;
  self->consumed += limit;
  self->position += limit;
  self->astray = found < 0;
  return found >= 0;
}

/* Hands on the whole records of @window, and moves `consumed` past them. */
static gboolean
hand_on (PsWalker *self, const PsWalkWindow *window, gboolean last, GError **error)
{
  PsRecordPlace place = { .part = self->part->name, .inflated = TRUE };

  self->walk->stream = self->file->streams->len - 1;
  while ((!self->astray || resync_inflated (self, window, last)) &&
         window->size - self->consumed >= PS_RECORD_HEADER_SIZE)
    {
      PsRecord record = ps_record_at (window->bytes + self->consumed, self->file->swap);

      /* Only the kernel's records are compressed. There is no going back here, so be strict. */
      if (G_UNLIKELY (!ps_record_could_be_real (&record) || record.type > G_MAXUINT8))
        {
          ps_walker_note_damage (
              self,
              _ ("The records that were compressed at offset %s are damaged. Some were "
                 "skipped, and those after them may be wrong."),
              ps_offset_text (self->segment_offset).text);
          /* The search is less strict, and could find this record again. */
          self->consumed++;
          self->position++;
          self->astray = TRUE;
          continue;
        }

      if (record.size > window->size - self->consumed)
        break;

      record.position = self->position;
      place.offset = window->offset + self->consumed;
      if (!self->walk->func (&record, &place, self->walk->data, error))
        return FALSE;

      self->position += record.size;
      self->consumed += record.size;
      self->n_unpacked_records++;
    }

  self->walk->stream = PS_NONE;
  return TRUE;
}

static gboolean
drain (PsWalker *self, gboolean last, GError **error)
{
  PsWalkWindow *window = &self->inflated;

  if (!hand_on (self, window, last, error))
    return FALSE;

  if (self->consumed > 0)
    {
      window->size -= self->consumed;
      window->offset += self->consumed;
      memmove (window->bytes, window->bytes + self->consumed, window->size);
      self->consumed = 0;
    }
  return TRUE;
}

static void
begin_stream (PsWalker *self)
{
  PsStream stream = { .part = self->walk->part, .first_segment = self->file->segments->len };

  if (self->inflated.bytes == NULL)
    self->inflated.bytes = g_malloc (PS_WALK_WINDOW_SIZE);

  self->inflated.offset = self->inflated.size = 0;
  self->streaming = TRUE;
  self->astray = FALSE;

  if (self->walk->first)
    {
      g_array_append_val (self->file->streams, stream);
      self->file->info.compressed = TRUE;
    }
}

static gboolean
end_stream (PsWalker *self, GError **error)
{
  gboolean streaming = self->streaming;

  self->streaming = FALSE;
  return !streaming || drain (self, TRUE, error);
}

/* The rest of a stream depends on all that came before, so it ends at the first damage. */
static gboolean
abandon_stream (PsWalker *self, guint64 offset, GError **error)
{
  ps_walker_note_damage (
      self,
      _ ("The compressed records cannot be decompressed from offset %s on. Those before "
         "it were kept."),
      ps_offset_text (offset).text);
  return end_stream (self, error);
}

static gboolean
check_inflation (PsWalker *self, GError **error)
{
  /* A wrapper's inflation counts too, or the two would multiply. */
  guint64 packed = MIN (self->n_packed, self->file->info.size);

  if (self->n_unpacked_records <= PS_RECORD_ALLOWANCE + packed * PS_MAX_RECORDS_PER_BYTE)
    return ps_file_check_inflation (self->file, packed, self->n_unpacked, error);

  g_set_error (
      error, PS_ERROR, PS_ERROR_LIMIT,
      _ ("“%s” decompresses to more than %u records for each byte, which is over the limit"),
      self->file->display_name, PS_MAX_RECORDS_PER_BYTE);
  return FALSE;
}

static void
begin_segment (PsWalker *self, const PsInflated *piece)
{
  if (self->walk->first)
    {
      g_array_append_val (self->file->segments, piece->segment);
      g_array_index (self->file->streams, PsStream, self->file->streams->len - 1).n_segments++;
    }

  self->segment_offset = piece->record_offset;
  self->n_packed += piece->segment.size;
}

/* How many more bytes `inflated` needs before something can be done with it. */
static gsize
count_missing (const PsWalker *self)
{
  const PsWalkWindow *window = &self->inflated;

  if (self->astray)
    return PS_WALK_WINDOW_SIZE - window->size;
  if (window->size < PS_RECORD_HEADER_SIZE)
    return PS_RECORD_HEADER_SIZE - window->size;
  return ps_record_at (window->bytes, self->file->swap).size - window->size;
}

/* Takes the first @n bytes off @rest. Records are read where they are; only one that runs over the
 * end of its piece is put together in `inflated`, and so is damage. */
static gboolean
take_some (PsWalker *self, const guint8 *rest, gsize size, gsize *n, GError **error)
{
  PsWalkWindow *window = &self->inflated;

  if (window->size == 0 && !self->astray)
    {
      if (!hand_on (self, &(PsWalkWindow){ (guint8 *) rest, window->offset, size }, FALSE, error))
        return FALSE;

      *n = self->consumed;
      window->offset += self->consumed;
      self->consumed = 0;
      if (*n > 0)
        return TRUE;
    }

  *n = MIN (count_missing (self), size);
  memcpy (window->bytes + window->size, rest, *n);
  window->size += *n;
  return drain (self, FALSE, error);
}

static gboolean
take_piece (PsWalker *self, const PsInflated *piece, GError **error)
{
  if (piece->begins_stream)
    begin_stream (self);
  if (piece->begins_segment)
    begin_segment (self, piece);
  if (piece->failed)
    return abandon_stream (self, piece->record_offset, error);

  for (gsize at = 0, n; at < piece->size; at += n)
    if (!take_some (self, piece->bytes + at, piece->size - at, &n, error))
      return FALSE;

  self->n_unpacked += piece->size;
  return check_inflation (self, error) &&
         ps_walker_report_progress (self, piece->record_offset, error);
}

gboolean
ps_walker_take_pieces (PsWalker *self, gboolean all, GError **error)
{
  const PsInflated *piece;

  while (self->inflater != NULL && (piece = ps_inflater_take (self->inflater, all)) != NULL)
    if (!take_piece (self, piece, error))
      return FALSE;
  return TRUE;
}

gboolean
ps_walker_inflate_record (PsWalker *self, const PsRecord *record, guint64 offset, GError **error)
{
  PsCursor body = ps_record_body (record);
  guint64 size = record->type == PS_RECORD_COMPRESSED2 ? ps_cursor_u64 (&body) : body.size;
  PsSegment segment = { offset + PS_RECORD_HEADER_SIZE + body.at,
                        MIN (size, ps_cursor_left (&body)) };

  if (segment.size == 0)
    return TRUE;

  /* Only the first trip may hand on compressed records ahead of what is in them. */
  if (self->inflater == NULL)
    self->inflater = ps_inflater_new (self->walk->first && ps_n_workers () > 1);
  ps_inflater_feed (self->inflater, offset, segment, body.data + body.at);
  return ps_walker_take_pieces (self, FALSE, error);
}

gboolean
ps_walker_finish_stream (PsWalker *self, GError **error)
{
  if (!ps_walker_take_pieces (self, TRUE, error))
    return FALSE;
  if (!self->streaming)
    return TRUE;
  if (!end_stream (self, error))
    return FALSE;

  /* perf does not flush the compressor at the end, so a file that is whole can stop short too. */
  if (self->inflated.size > 0 && self->walk->first && !self->file->info.damaged)
    ps_file_warn (self->file, FALSE,
                  _ ("The compressed data stops in the middle of a record after offset %s, so the "
                     "last samples are missing. “perf record -z” can end a recording this way when "
                     "it falls behind."),
                  ps_offset_text (self->segment_offset).text);
  return TRUE;
}
