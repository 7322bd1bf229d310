#include "config.h"

#include "ps-lines.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#include "ps-read.h"
#include "ps-text.h"

#define BUFFER_SIZE (256 * 1024)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

PsSlice
ps_slice_trim (PsSlice self)
{
  while (self.start < self.end && ps_is_blank (*self.start))
    self.start++;
  while (self.start < self.end && ps_is_blank (self.end[-1]))
    self.end--;
  return self;
}

PsSlice
ps_slice_take_first (PsSlice *self)
{
  PsSlice word = { self->start };

  while (word.start < self->end && ps_is_blank (*word.start))
    word.start++;
  for (word.end = word.start; word.end < self->end && !ps_is_blank (*word.end);)
    word.end++;
  self->start = word.end;
  return word;
}

PsSlice
ps_slice_take_last (PsSlice *self)
{
  PsSlice word = { NULL, self->end };

  while (word.end > self->start && ps_is_blank (word.end[-1]))
    word.end--;
  for (word.start = word.end; word.start > self->start && !ps_is_blank (word.start[-1]);)
    word.start--;
  for (self->end = word.start; self->end > self->start && ps_is_blank (self->end[-1]);)
    self->end--;
  return word;
}

gboolean
ps_slice_to_number (PsSlice self, guint base, guint64 *value)
{
  guint64 sum = 0;

  for (const char *at = self.start; at < self.end; at++)
    {
      guint digit = *at >= '0' && *at <= '9'   ? (guint) (*at - '0')
                    : *at >= 'a' && *at <= 'f' ? (guint) (*at - 'a' + 10)
                                               : base;

      if (digit >= base || !g_uint64_checked_mul (&sum, sum, base) ||
          !g_uint64_checked_add (&sum, sum, digit))
        return FALSE;
    }

  *value = sum;
  return self.start < self.end;
}

PsLines
ps_lines_of_file (int fd, const PsProgress *progress)
{
  struct stat status;
  char *buffer = g_malloc (BUFFER_SIZE);

  return (PsLines){ .fd = fd,
                    .size = fstat (fd, &status) == 0 ? status.st_size : 0,
                    .buffer = buffer,
                    .capacity = BUFFER_SIZE,
                    .left = { buffer, buffer },
                    .progress = progress };
}

PsLines
ps_lines_of_head (const guint8 *head, gsize size, gboolean is_whole)
{
  const char *start = (const char *) head, *end = is_whole ? NULL : memrchr (head, '\n', size);

  return (PsLines){ .fd = -1, .left = { start, end != NULL ? end : start + size } };
}

void
ps_lines_clear (PsLines *self)
{
  g_clear_pointer (&self->buffer, g_free);
  g_clear_error (&self->error);
}

static gboolean
read_more (PsLines *self)
{
  gsize kept = ps_slice_length (self->left), n;

  if (kept >= PS_MAX_LINE_LENGTH)
    {
      g_autofree char *number = ps_text_from_count (self->number + 1);

      g_set_error (&self->error, PS_ERROR, PS_ERROR_LIMIT,
                   _ ("Line %s is over the limit of %u MiB"), number, PS_MAX_LINE_LENGTH >> 20);
      return FALSE;
    }

  memmove (self->buffer, self->left.start, kept);
  if (kept > self->capacity / 2 && self->capacity < PS_MAX_LINE_LENGTH)
    self->buffer = g_realloc (self->buffer, self->capacity *= 2);

  n = MIN (self->capacity - kept, self->size - self->offset);
  if (!ps_read_at (self->fd, self->buffer + kept, n, self->offset))
    {
      g_set_error (&self->error, PS_ERROR, PS_ERROR_CHANGED, _ ("Could not read the profile: %s"),
                   errno != 0 ? g_strerror (errno) : _ ("it was cut short meanwhile"));
      return FALSE;
    }

  self->offset += n;
  self->next_feed = self->next_return = NULL;
  self->left = (PsSlice){ self->buffer, self->buffer + kept + n };
  ps_progress_report (self->progress, NULL, 0.9 * (double) self->offset / (double) self->size);
  return !ps_progress_cancelled (self->progress, &self->error);
}

/* The first @byte that is left, or the end. @known keeps that, so no byte is searched twice. */
static const char *
find_byte (const PsLines *self, char byte, const char **known)
{
  if (*known == NULL || *known < self->left.start)
    *known = memchr (self->left.start, byte, ps_slice_length (self->left));
  if (*known == NULL)
    *known = self->left.end;
  return *known;
}

/* A line ends in LF, CRLF or CR. Returns where the next one starts, or NULL if more must be read to
 * tell. */
static const char *
find_end (PsLines *self, const char **end)
{
  const char *feed = find_byte (self, '\n', &self->next_feed);
  const char *next = find_byte (self, '\r', &self->next_return);

  *end = next = MIN (next, feed);

  /* A file that was converted twice has two CRs. */
  while (next < feed && next < *end + 2 && *next == '\r')
    next++;

  if (next == self->left.end && self->offset < self->size)
    return NULL;
  return next != feed ? *end + 1 : feed + (feed < self->left.end);
}

gboolean
ps_lines_next (PsLines *self, PsSlice *line)
{
  const char *next;

  if (self->error != NULL)
    return FALSE;

  while ((next = find_end (self, &line->end)) == NULL)
    if (!read_more (self))
      return FALSE;

  if (self->left.start == self->left.end)
    return FALSE;

  line->start = self->left.start;
  self->left.start = next;
  self->number++;

  /* Files that were joined have one at the start of each. */
  if (ps_slice_has_prefix (*line, BYTE_ORDER_MARK))
    line->start += strlen (BYTE_ORDER_MARK);
  while (line->end > line->start && ps_is_blank (line->end[-1]))
    line->end--;
  return TRUE;
}

void
ps_lines_note_bad (PsLines *self, guint64 number)
{
  if (self->n_bad++ == 0 || number < self->first_bad)
    self->first_bad = number;
}

void
ps_lines_fail_depth (PsLines *self)
{
  g_autofree char *number = ps_text_from_count (self->number);

  g_set_error (&self->error, PS_ERROR, PS_ERROR_LIMIT,
               _ ("The stack at line %s is over the limit of %u frames, or of %u inlined in one"),
               number, PS_MAX_INTERNED_DEPTH, PS_MAX_INTERNED_INLINES);
}

gboolean
ps_lines_finish (PsLines *self, PsProfile *profile, GError **error)
{
  g_autofree char *count = ps_text_from_count (self->n_bad);
  g_autofree char *first = g_strdup_printf ("%" G_GUINT64_FORMAT, self->first_bad);

  if (self->error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&self->error));
      return FALSE;
    }

  if (self->n_bad > 0)
    {
      g_ptr_array_add (
          profile->info->warnings,
          g_strdup_printf (ngettext ("%s line could not be read and is left out: line %s.",
                                     "%s lines could not be read and are left out. The first is "
                                     "line %s.",
                                     MIN (self->n_bad, 1000000)),
                           count, first));
      profile->info->damaged = TRUE;
    }
  return TRUE;
}

static guint64
hash_slice (PsSlice slice)
{
  guint64 hash = ps_slice_length (slice), word = 0;

  for (; ps_slice_length (slice) >= sizeof word; slice.start += sizeof word)
    {
      memcpy (&word, slice.start, sizeof word);
      hash = (hash ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      hash ^= hash >> 29;
    }

  for (word = 0; slice.start < slice.end; slice.start++)
    word = word << 8 | (guint8) *slice.start;
  return ps_hash64 (ps_hash64 (hash) ^ word);
}

/* Slices with one hash take the keys that follow from it. @key is left at the first free one. */
static guint32
probe (const PsSliceTable *self, PsSlice slice, guint64 *key)
{
  gsize length = ps_slice_length (slice);
  guint32 id;

  for (*key = hash_slice (slice); (id = ps_id_map_get (&self->by_hash, *key)) != PS_NONE; ++*key)
    if (ps_slice_length (self->slices[id]) == length &&
        memcmp (self->slices[id].start, slice.start, length) == 0)
      break;
  return id;
}

guint32
ps_slice_table_find (const PsSliceTable *self, PsSlice slice)
{
  guint64 key;

  return probe (self, slice, &key);
}

guint32
ps_slice_table_intern (PsSliceTable *self, PsSlice slice)
{
  gsize length = ps_slice_length (slice);
  guint64 key;
  guint32 id = probe (self, slice, &key);

  if (id != PS_NONE)
    return id;

  id = ps_id_map_intern (&self->by_hash, key, self->n);
  if (self->bytes == NULL)
    self->bytes = g_string_chunk_new (1 << 16);
  if (self->n == self->capacity)
    {
      self->capacity = MAX (2 * self->capacity, 64);
      self->slices = g_renew (PsSlice, self->slices, self->capacity);
    }

  slice.start = g_string_chunk_insert_len (self->bytes, slice.start, (gssize) length);
  self->slices[id] = (PsSlice){ slice.start, slice.start + length };
  return self->n++;
}

void
ps_slice_table_clear (PsSliceTable *self)
{
  ps_id_map_clear (&self->by_hash);
  g_clear_pointer (&self->slices, g_free);
  g_clear_pointer (&self->bytes, g_string_chunk_free);
}
