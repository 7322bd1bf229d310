/* A record's position is its offset until the first compressed record. From there on it is counted:
 * decompressed records and the kernel's plain ones add their size, and perf's own add nothing, so
 * that a run of decompressed records has consecutive positions whatever lies between its pieces. */

#include "config.h"

#include <glib/gi18n.h>

#include "ps-walker-private.h"

#define READ_SIZE (128 * 1024)
#define SMALL_READ_SIZE 256
#define PROGRESS_STEP (4 << 20)
#define MAX_DAMAGE_WARNINGS 10

G_STATIC_ASSERT (PS_WALK_WINDOW_SIZE >= 2 * PS_RESYNC_REACH &&
                 PS_SAMPLE_HEAD_SIZE <= SMALL_READ_SIZE);

void
ps_walker_note_damage (PsWalker *self, const char *format, ...)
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

gboolean
ps_walker_report_progress (PsWalker *self, guint64 offset, GError **error)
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
refill (PsWalker *self, guint64 offset, gsize size, GError **error)
{
  PsWalkWindow *window = &self->plain;

  window->offset = offset;
  window->size = MIN (MAX (size, self->read_size), self->part->end - offset);
  self->read_size = MIN (self->read_size * 4, READ_SIZE);

  if (!ps_walker_report_progress (self, offset, error) ||
      !ps_file_read_at (self->file, self->part->fd, window->bytes, window->size, offset, error))
    return NULL;
  return window->bytes;
}

/* The range must lie within the part. The bytes last until the next call. */
static inline const guint8 *
peek (PsWalker *self, guint64 offset, gsize size, GError **error)
{
  const PsWalkWindow *window = &self->plain;

  if (G_LIKELY (offset >= window->offset && offset + size <= window->offset + window->size))
    return window->bytes + (offset - window->offset);
  return refill (self, offset, size, error);
}

static inline gboolean
is_compressed (const PsRecord *record)
{
  return record->type == PS_RECORD_COMPRESSED || record->type == PS_RECORD_COMPRESSED2;
}

static void
begin_counting (PsWalker *self, guint64 offset)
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
find_plain_records (PsWalker *self, guint64 from, guint64 *found, GError **error)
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

      self->read_size = PS_WALK_WINDOW_SIZE;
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
explain_tail (PsWalker *self, guint64 offset, GError **error)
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

  if (!self->part->open_ended ||
      (size >= PS_RECORD_HEADER_SIZE && !ps_record_could_be_real (&record)))
    {
      ps_walker_note_damage (
          self, _ ("The records are damaged from offset %s to their end; %s were skipped."),
          ps_offset_text (offset).text, amount);
      return TRUE;
    }

  ps_walker_note_damage (
      self,
      _ ("The file ends in the middle of the record at offset %s. Every whole record "
         "before it was kept."),
      ps_offset_text (offset).text);
  if (!is_compressed (&record) || record.size < size)
    return TRUE;

  record.size = size;
  begin_counting (self, offset);
  return ps_walker_inflate_record (self, &record, offset, error);
}

/* There is no record at @offset, which is moved on to the next one. It may be the size of the
 * record before that was wrong, so the search starts inside that one, at @from. */
static gboolean
recover (PsWalker *self, guint64 from, guint64 *offset, GError **error)
{
  guint64 bad = *offset;

  if (!find_plain_records (self, from, offset, error))
    return FALSE;
  if (*offset == bad && !find_plain_records (self, bad + 1, offset, error))
    return FALSE;
  if (*offset == self->part->end)
    return explain_tail (self, bad, error);

  if (*offset < bad)
    ps_walker_note_damage (
        self, _ ("The record at offset %s has a wrong size. Reading went on at offset %s."),
        ps_offset_text (from - PS_RECORD_HEADER_SIZE).text, ps_offset_text (*offset).text);
  else
    {
      g_autofree char *amount = g_format_size (*offset - bad);

      ps_walker_note_damage (
          self,
          _ ("The records are damaged at offset %s; %s were skipped, and reading went on "
             "at offset %s."),
          ps_offset_text (bad).text, amount, ps_offset_text (*offset).text);
    }

  return TRUE;
}

/* Sets @record to the one at @offset, or its size to zero when there is none. */
static inline gboolean
load_record (PsWalker *self, guint64 offset, PsRecord *record, PsRecordPlace *place, GError **error)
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
  if (G_UNLIKELY (!ps_record_could_be_real (&header) || header.size > left))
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

/* The prescanned run that starts with the sample at @offset, or NULL. The prescan waits for a
 * sample because the events of a pipe are not known before. */
static inline const PsRun *
find_run (PsWalker *self, guint64 offset)
{
  const PsRun *run;

  if (!self->walk->first || self->counted || self->file->any_reads)
    return NULL;

  if (G_UNLIKELY (self->prescan == NULL))
    self->prescan = ps_prescan_new (self->file, self->part, self->walk->progress);

  run = ps_prescan_find (self->prescan, offset);
  return run != NULL && run->offset == offset ? run : NULL;
}

/* So that one read takes in the records between two runs, and the head of the second. */
static gsize
size_up_to_next_run (PsWalker *self, guint64 offset)
{
  const PsRun *next = ps_prescan_find (self->prescan, offset);

  return MIN (next != NULL ? next->offset - offset : 0, READ_SIZE) + PS_SAMPLE_HEAD_SIZE;
}

static gboolean
walk_part (PsWalker *self, GError **error)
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
          !ps_walker_take_pieces (self, TRUE, error))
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

      /* perf's own records may add events, which the scanners read. */
      if (record.type >= PS_RECORD_ATTR && record.type != PS_RECORD_FINISHED_ROUND &&
          self->prescan != NULL)
        ps_prescan_finish (self->prescan);

      if (is_compressed (&record))
        begin_counting (self, offset);

      record.position = self->counted ? self->position : self->base + offset;
      if (self->counted && record.type < PS_RECORD_ATTR)
        self->position += record.size;

      if (!self->walk->func (&record, &place, self->walk->data, error) ||
          (is_compressed (&record) && !ps_walker_inflate_record (self, &record, offset, error)))
        return FALSE;

      last_body = place.payload_size == 0 ? offset + PS_RECORD_HEADER_SIZE : 0;
      offset += record.size + place.payload_size;
    }

  return ps_walker_finish_stream (self, error);
}

gboolean
ps_walk_run (PsWalk *self, GError **error)
{
  PsFile *file = self->file;
  PsWalker walker = { .walk = self, .file = file, .plain.bytes = g_malloc (PS_WALK_WINDOW_SIZE) };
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
      g_clear_pointer (&walker.prescan, ps_prescan_free);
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
