#pragma once

#include "ps-interner.h"

G_BEGIN_DECLS

#define PS_MAX_LINE_LENGTH (16u << 20)

/* Bytes that are not terminated. */
typedef struct
{
  const char *start, *end;
} PsSlice;

static inline gsize
ps_slice_length (PsSlice self)
{
  return self.end - self.start;
}

static inline gboolean
ps_slice_has_prefix (PsSlice self, const char *prefix)
{
  return ps_slice_length (self) >= strlen (prefix) &&
         memcmp (self.start, prefix, strlen (prefix)) == 0;
}

/* Takes @suffix off, if it is there. */
static inline gboolean
ps_slice_cut_suffix (PsSlice *self, const char *suffix)
{
  gsize length = strlen (suffix);

  if (ps_slice_length (*self) < length || memcmp (self->end - length, suffix, length) != 0)
    return FALSE;
  self->end -= length;
  return TRUE;
}

static inline const char *
ps_slice_find (PsSlice self, const char *text)
{
  return memmem (self.start, ps_slice_length (self), text, strlen (text));
}

static inline char *
ps_slice_dup (PsSlice self)
{
  return g_strndup (self.start, ps_slice_length (self));
}

static inline gboolean
ps_is_blank (char c)
{
  return c == ' ' || c == '\t';
}

PsSlice ps_slice_trim (PsSlice self);

/* These take a word off one end. It is empty when there is none. */
PsSlice ps_slice_take_first (PsSlice *self);
PsSlice ps_slice_take_last (PsSlice *self);

/* Whether all of @self is digits in @base, and fits. */
gboolean ps_slice_to_number (PsSlice self, guint base, guint64 *value);

/* The lines of a file, or of the start of one, with no byte-order mark, line ends or blanks at
 * their end. */
typedef struct
{
  guint64 number; /* of the last one, from 1 */
  guint64 n_bad, first_bad;
  GError *error;

  /*< private >*/
  int fd;
  guint64 offset, size;
  char *buffer;
  gsize capacity;
  PsSlice left;
  const char *next_feed, *next_return;
  const PsProgress *progress;
} PsLines;

PsLines ps_lines_of_file (int fd, const PsProgress *progress);

/* Unless @head is the whole file, its last line is left out, where it has another. */
PsLines ps_lines_of_head (const guint8 *head, gsize size, gboolean is_whole);
void ps_lines_clear (PsLines *self);

/* FALSE at the end, and once `error` is set. @line is valid until the next call. */
gboolean ps_lines_next (PsLines *self, PsSlice *line);

void ps_lines_note_bad (PsLines *self, guint64 number);

/* Sets `error` for a stack that is past the limits of ps-interner.h. */
void ps_lines_fail_depth (PsLines *self);

/* Passes on `error`, or else warns in @profile of the bad lines. */
gboolean ps_lines_finish (PsLines *self, PsProfile *profile, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsLines, ps_lines_clear)

/* Numbers distinct slices from zero, so that each is parsed once. Zeroed memory is an empty one. */
typedef struct
{
  PsSlice *slices; /* copies, with a NUL after each */
  guint32 n;

  /*< private >*/
  PsIdMap by_hash;
  guint32 capacity;
  GStringChunk *bytes;
} PsSliceTable;

/* PS_NONE when it is not there. */
guint32 ps_slice_table_find (const PsSliceTable *self, PsSlice slice);
guint32 ps_slice_table_intern (PsSliceTable *self, PsSlice slice);
void ps_slice_table_clear (PsSliceTable *self);

G_END_DECLS
