/* A record's position is its offset until the first compressed record. From there on it is counted:
 * decompressed records and the kernel's plain ones add their size, and perf's own add nothing, so
 * that a run of decompressed records has consecutive positions whatever lies between its pieces. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-inflater.h"
#include "ps-parallel.h"
#include "ps-walk-private.h"

#define WINDOW_SIZE (512 * 1024)
#define READ_SIZE (128 * 1024)
#define SMALL_READ_SIZE 256
#define PROGRESS_STEP (4 << 20)
#define MAX_DAMAGE_WARNINGS 10

G_STATIC_ASSERT (WINDOW_SIZE >= 2 * PS_RESYNC_REACH && PS_SAMPLE_HEAD_SIZE <= SMALL_READ_SIZE);

/* Some of the bytes of a file or of a decompressed stream. */
typedef struct
{
  guint8 *bytes;
  guint64 offset;
  gsize size;
} Window;

typedef struct
{
  PsWalk *walk;
  PsFile *file;
  const PsPart *part;

  Window plain;
  gsize read_size;
  PsSurvey *survey; /* NULL before the first sample of the part */

  guint64 base;     /* the position of offset 0 of this part */
  guint64 position; /* of the next record, once `counted` */
  gboolean counted;

  PsInflater *inflater; /* NULL before the first compressed record of the part */
  Window inflated;
  gsize consumed;     /* of `inflated` */
  gboolean streaming; /* a stream has begun and not failed */
  gboolean astray;    /* `consumed` is not at the start of a record */
  guint64 segment_offset;
  guint64 n_packed, n_unpacked, n_unpacked_records;

  guint64 done, total, next_report;
  guint n_damaged;
} Walker;

static void G_GNUC_PRINTF (2, 3) note_damage (Walker *self, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  if (!self->walk->first || ++self->n_damaged > MAX_DAMAGE_WARNINGS)
    return;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (self->part->name != NULL)
    ps_file_warn (self->file, TRUE, "%s: %s", self->part->name, message);
  else
    ps_file_warn (self->file, TRUE, "%s", message);
}

static gboolean
report_progress (Walker *self, guint64 offset, GError **error)
{
  guint64 done = self->done + offset - self->part->start;

  if (done + self->n_unpacked < self->next_report)
    return TRUE;

  self->next_report = done + self->n_unpacked + PROGRESS_STEP;
  ps_progress_report (self->walk->progress, _ ("Reading records"),
                      (double) done / MAX (self->total, 1));
  return !ps_progress_cancelled (self->walk->progress, error);
}

static const guint8 *
refill (Walker *self, guint64 offset, gsize size, GError **error)
{
  Window *window = &self->plain;

  window->offset = offset;
  window->size = MIN (MAX (size, self->read_size), self->part->end - offset);
  self->read_size = MIN (self->read_size * 4, READ_SIZE);

  if (!report_progress (self, offset, error) ||
      !ps_file_read_at (self->file, self->part->fd, window->bytes, window->size, offset, error))
    return NULL;
  return window->bytes;
}

/* The range must lie within the part. The bytes last until the next call. */
static inline const guint8 *
peek (Walker *self, guint64 offset, gsize size, GError **error)
{
  const Window *window = &self->plain;

  if (G_LIKELY (offset >= window->offset && offset + size <= window->offset + window->size))
    return window->bytes + (offset - window->offset);
  return refill (self, offset, size, error);
}

/* Types that we do not know are allowed, but none has ever been given a number above 16 bits. */
static inline gboolean
could_be_header (const PsRecord *record)
{
  return record->size >= PS_RECORD_HEADER_SIZE && record->type != 0 && record->type <= G_MAXUINT16;
}

/* Compressed records */

/* Looks for records in what has been decompressed. Returns whether it found them. */
static gboolean
resync_inflated (Walker *self, const Window *window, gboolean last)
{
  gsize left = window->size - self->consumed;
  gsize limit;
  gssize found;

  if (!last && left < WINDOW_SIZE)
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
hand_on (Walker *self, const Window *window, gboolean last, GError **error)
{
  PsRecordPlace place = { .part = self->part->name, .inflated = TRUE };

  self->walk->stream = self->file->streams->len - 1;
  while ((!self->astray || resync_inflated (self, window, last)) &&
         window->size - self->consumed >= PS_RECORD_HEADER_SIZE)
    {
      PsRecord record = ps_record_at (window->bytes + self->consumed, self->file->swap);

      /* Only the kernel's records are compressed. There is no going back here, so be strict. */
      if (G_UNLIKELY (!could_be_header (&record) || record.type > G_MAXUINT8))
        {
          note_damage (self,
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
drain (Walker *self, gboolean last, GError **error)
{
  Window *window = &self->inflated;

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
begin_stream (Walker *self)
{
  PsStream stream = { .part = self->walk->part, .first_segment = self->file->segments->len };

  if (self->inflated.bytes == NULL)
    self->inflated.bytes = g_malloc (WINDOW_SIZE);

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
end_stream (Walker *self, GError **error)
{
  gboolean streaming = self->streaming;

  self->streaming = FALSE;
  return !streaming || drain (self, TRUE, error);
}

/* The rest of a stream depends on all that came before, so it ends at the first damage. */
static gboolean
abandon_stream (Walker *self, guint64 offset, GError **error)
{
  note_damage (self,
               _ ("The compressed records cannot be decompressed from offset %s on. Those before "
                  "it were kept."),
               ps_offset_text (offset).text);
  return end_stream (self, error);
}

static gboolean
check_inflation (Walker *self, GError **error)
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
begin_segment (Walker *self, const PsInflated *piece)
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
count_missing (const Walker *self)
{
  const Window *window = &self->inflated;

  if (self->astray)
    return WINDOW_SIZE - window->size;
  if (window->size < PS_RECORD_HEADER_SIZE)
    return PS_RECORD_HEADER_SIZE - window->size;
  return ps_record_at (window->bytes, self->file->swap).size - window->size;
}

/* Takes the first @n bytes off @rest. Records are read where they are; only one that runs over the
 * end of its piece is put together in `inflated`, and so is damage. */
static gboolean
take_some (Walker *self, const guint8 *rest, gsize size, gsize *n, GError **error)
{
  Window *window = &self->inflated;

  if (window->size == 0 && !self->astray)
    {
      if (!hand_on (self, &(Window){ (guint8 *) rest, window->offset, size }, FALSE, error))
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
take_piece (Walker *self, const PsInflated *piece, GError **error)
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
  return check_inflation (self, error) && report_progress (self, piece->record_offset, error);
}

/* Unless @all is set, some compressed records are left for the inflater to work on. */
static gboolean
take_pieces (Walker *self, gboolean all, GError **error)
{
  const PsInflated *piece;

  while (self->inflater != NULL && (piece = ps_inflater_take (self->inflater, all)) != NULL)
    if (!take_piece (self, piece, error))
      return FALSE;
  return TRUE;
}

/* @record, at @offset, may be the part of a record that a cut left. */
static gboolean
inflate_record (Walker *self, const PsRecord *record, guint64 offset, GError **error)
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
  return take_pieces (self, FALSE, error);
}

/* At the end of a part. */
static gboolean
finish_stream (Walker *self, GError **error)
{
  if (!take_pieces (self, TRUE, error))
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

/* Plain records */

static inline gboolean
is_compressed (const PsRecord *record)
{
  return record->type == PS_RECORD_COMPRESSED || record->type == PS_RECORD_COMPRESSED2;
}

static void
begin_counting (Walker *self, guint64 offset)
{
  if (!self->counted)
    self->position = self->base + offset;
  self->counted = TRUE;
}

static guint64
payload_size (const PsRecord *record)
{
  PsCursor body = ps_record_body (record);

  if (record->type == PS_RECORD_AUXTRACE)
    return ps_cursor_u64 (&body);

  /* Old simpleperf keeps the tracing data inside the record. */
  return record->type == PS_RECORD_TRACING_DATA && record->size <= 16 ? ps_cursor_u32 (&body) : 0;
}

/* Sets @found to where records go on at or after @from, or to the end of the part. */
static gboolean
find_plain_records (Walker *self, guint64 from, guint64 *found, GError **error)
{
  const PsPart *part = self->part;

  /* Most damage is short, and a file may have a lot of it, so begin with what has been read. */
  while (from < part->end)
    {
      gsize wanted = MIN (PS_RESYNC_REACH + 4096, part->end - from);
      const guint8 *bytes;
      gsize size, limit;
      gboolean last;
      gssize at;

      self->read_size = WINDOW_SIZE;
      bytes = peek (self, from, wanted, error);
      self->read_size = READ_SIZE;
      if (bytes == NULL)
        return FALSE;

      size = self->plain.offset + self->plain.size - from;
      last = from + size == part->end;
      limit = last ? size : size - PS_RESYNC_REACH;
      at = ps_find_records (self->file, bytes, size, limit, last && !part->open_ended);
      if (at >= 0)
        {
          *found = from + at;
          return TRUE;
        }
      from += limit;
    }

  *found = part->end;
  return TRUE;
}

static gboolean
is_text (const guint8 *bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if (bytes[i] < ' ' && !g_ascii_isspace (bytes[i]) && bytes[i] != '\033')
      return FALSE;

  return size >= PS_RECORD_HEADER_SIZE || bytes[size - 1] == '\n';
}

/* No record can be found from @offset on. */
static gboolean
explain_tail (Walker *self, guint64 offset, GError **error)
{
  guint64 left = self->part->end - offset;
  gsize size = MIN (left, G_MAXUINT16);
  const guint8 *bytes = peek (self, offset, size, error);
  g_autofree char *amount = g_format_size (left);
  PsRecord record = { 0 };

  if (bytes == NULL)
    return FALSE;
  if (size >= PS_RECORD_HEADER_SIZE)
    record = ps_record_at (bytes, self->file->swap);

  if (self->file->info.pipe_mode && is_text (bytes, size))
    {
      if (self->walk->first)
        ps_file_warn (self->file, FALSE,
                      _ ("The recording is followed by text at offset %s, probably the messages of "
                         "perf. It was ignored."),
                      ps_offset_text (offset).text);
      return TRUE;
    }

  if (!self->part->open_ended || (size >= PS_RECORD_HEADER_SIZE && !could_be_header (&record)))
    {
      note_damage (self,
                   _ ("The records are damaged from offset %s to their end; %s were skipped."),
                   ps_offset_text (offset).text, amount);
      return TRUE;
    }

  note_damage (self,
               _ ("The file ends in the middle of the record at offset %s. Every whole record "
                  "before it was kept."),
               ps_offset_text (offset).text);
  if (!is_compressed (&record) || record.size < size)
    return TRUE;

  record.size = size;
  begin_counting (self, offset);
  return inflate_record (self, &record, offset, error);
}

/* There is no record at @offset, which is moved on to the next one. It may be the size of the
 * record before that was wrong, so the search starts inside that one, at @from. */
static gboolean
recover (Walker *self, guint64 from, guint64 *offset, GError **error)
{
  guint64 bad = *offset;

  if (!find_plain_records (self, from, offset, error))
    return FALSE;
  if (*offset == bad && !find_plain_records (self, bad + 1, offset, error))
    return FALSE;
  if (*offset == self->part->end)
    return explain_tail (self, bad, error);

  if (*offset < bad)
    note_damage (self,
                 _ ("The record at offset %s has a wrong size. Reading went on at offset %s."),
                 ps_offset_text (from - PS_RECORD_HEADER_SIZE).text, ps_offset_text (*offset).text);
  else
    {
      g_autofree char *amount = g_format_size (*offset - bad);

      note_damage (self,
                   _ ("The records are damaged at offset %s; %s were skipped, and reading went on "
                      "at offset %s."),
                   ps_offset_text (bad).text, amount, ps_offset_text (*offset).text);
    }

  return TRUE;
}

/* Sets @record to the one at @offset, or its size to zero when there is none. */
static inline gboolean
load_record (Walker *self, guint64 offset, PsRecord *record, PsRecordPlace *place, GError **error)
{
  guint64 left = self->part->end - offset;
  const guint8 *bytes;
  PsRecord header;

  record->size = 0;
  if (left < PS_RECORD_HEADER_SIZE)
    return TRUE;

  bytes = peek (self, offset, PS_RECORD_HEADER_SIZE, error);
  if (bytes == NULL)
    return FALSE;

  header = ps_record_at (bytes, self->file->swap);
  if (G_UNLIKELY (!could_be_header (&header) || header.size > left))
    return TRUE;

  place->offset = offset;
  place->payload_size = 0;
  if (header.type == PERF_RECORD_SAMPLE && self->walk->first)
    {
      if (header.size >= PS_BIG_SAMPLE_SIZE)
        self->read_size = SMALL_READ_SIZE;
      header.data = peek (self, offset, MIN (header.size, PS_SAMPLE_HEAD_SIZE), error);
    }
  else
    {
      header.data = peek (self, offset, header.size, error);
      if (header.data != NULL)
        place->payload_size = payload_size (&header);
    }

  if (place->payload_size <= left - header.size)
    *record = header;
  return header.data != NULL;
}

/* The scouted run that starts with the sample at @offset, or NULL. Scouting waits for a sample
 * because the events of a pipe are not known before. */
static inline const PsRun *
find_run (Walker *self, guint64 offset)
{
  const PsRun *run;

  if (!self->walk->first || self->counted || self->file->any_reads)
    return NULL;

  if (G_UNLIKELY (self->survey == NULL))
    self->survey = ps_survey_new (self->file, self->part, self->walk->progress);

  run = ps_survey_find (self->survey, offset);
  return run != NULL && run->offset == offset ? run : NULL;
}

/* So that one read takes in the records between two runs, and the head of the second. */
static gsize
size_up_to_next_run (Walker *self, guint64 offset)
{
  const PsRun *next = ps_survey_find (self->survey, offset);

  return MIN (next != NULL ? next->offset - offset : 0, READ_SIZE) + PS_SAMPLE_HEAD_SIZE;
}

static gboolean
walk_part (Walker *self, GError **error)
{
  const PsPart *part = self->part;
  PsRecordPlace place = { .part = part->name };
  guint64 offset = part->start;
  guint64 last_body = offset, last_damage = offset;

  while (offset < part->end)
    {
      const PsRun *run;
      PsRecord record;

      if (!load_record (self, offset, &record, &place, error))
        return FALSE;

      /* Other records and damage come after all that was compressed before them. */
      if (G_UNLIKELY (self->inflater != NULL) &&
          (record.size == 0 ||
           !(is_compressed (&record) || record.type == PS_RECORD_FINISHED_ROUND)) &&
          !take_pieces (self, TRUE, error))
        return FALSE;

      if (G_UNLIKELY (record.size == 0))
        {
          /* Never going back over earlier damage keeps the time linear. */
          guint64 from = last_body > last_damage && last_body < offset ? last_body : offset;

          last_damage = MAX (last_damage, offset);
          if (!recover (self, from, &offset, error))
            return FALSE;
          continue;
        }

      if (record.type == PERF_RECORD_SAMPLE && (run = find_run (self, offset)) != NULL)
        {
          if (!self->walk->run_func (run, self->base + offset, self->walk->data, error))
            return FALSE;

          offset += run->size;
          last_body = offset - run->last_size + PS_RECORD_HEADER_SIZE;
          self->read_size = size_up_to_next_run (self, offset);
          continue;
        }

      /* perf's own records may add events, which the scouts read. */
      if (record.type >= PS_RECORD_ATTR && record.type != PS_RECORD_FINISHED_ROUND &&
          self->survey != NULL)
        ps_survey_finish (self->survey);

      if (is_compressed (&record))
        begin_counting (self, offset);

      record.position = self->counted ? self->position : self->base + offset;
      if (self->counted && record.type < PS_RECORD_ATTR)
        self->position += record.size;

      if (!self->walk->func (&record, &place, self->walk->data, error) ||
          (is_compressed (&record) && !inflate_record (self, &record, offset, error)))
        return FALSE;

      last_body = place.payload_size == 0 ? offset + PS_RECORD_HEADER_SIZE : 0;
      offset += record.size + place.payload_size;
    }

  return finish_stream (self, error);
}

gboolean
ps_walk_run (PsWalk *self, GError **error)
{
  PsFile *file = self->file;
  Walker walker = { .walk = self, .file = file, .plain.bytes = g_malloc (WINDOW_SIZE) };
  gboolean ok = TRUE;

  for (guint i = 0; i < file->parts->len; i++)
    walker.total += ps_file_part (file, i)->end - ps_file_part (file, i)->start;

  self->stream = PS_NONE;
  for (self->part = 0; ok && self->part < file->parts->len; self->part++)
    {
      walker.part = ps_file_part (file, self->part);
      walker.plain.size = 0;
      walker.read_size = READ_SIZE;
      walker.counted = FALSE;
      ok = ps_file_check_part (file, walker.part, error) && walk_part (&walker, error);
      g_clear_pointer (&walker.survey, ps_survey_free);
      g_clear_pointer (&walker.inflater, ps_inflater_free);
      walker.done += walker.part->end - walker.part->start;
      walker.base = MAX (walker.base + walker.part->end, walker.position);
    }

  if (walker.n_damaged > MAX_DAMAGE_WARNINGS)
    {
      guint n = walker.n_damaged - MAX_DAMAGE_WARNINGS;

      ps_file_warn (file, TRUE,
                    ngettext ("The records are damaged in %u more place.",
                              "The records are damaged in %u more places.", n),
                    n);
    }

  g_free (walker.inflated.bytes);
  g_free (walker.plain.bytes);
  return ok;
}

gboolean
ps_file_foreach_record (PsFile *self, PsRecordFunc func, gpointer data, GError **error)
{
  PsWalk walk = { .file = self, .func = func, .data = data };

  return ps_walk_run (&walk, error);
}
