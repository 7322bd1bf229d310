#pragma once

#include <glib.h>
#include <string.h>

G_BEGIN_DECLS

/* The one way to read bytes that came from a file. A read past the end gives zero or NULL and sets
 * `overrun`, which stays set: read a whole structure, then check once. No alignment is assumed. */
typedef struct
{
  const guint8 *data;
  gsize size;
  gsize at;
  gboolean swap; /* the bytes are in the other byte order than ours */
  gboolean overrun;
} PsCursor;

static inline PsCursor
ps_cursor (const void *data, gsize size, gboolean swap)
{
  return (PsCursor){ .data = data, .size = size, .swap = swap };
}

static inline gsize
ps_cursor_left (const PsCursor *self)
{
  return self->size - self->at;
}

/* Steps over @count items of @item_size bytes and returns where they start. */
static inline const guint8 *
ps_cursor_take_array (PsCursor *self, guint64 count, gsize item_size)
{
  const guint8 *start;
  guint64 size;

  if (G_UNLIKELY (!g_uint64_checked_mul (&size, count, item_size) || size > ps_cursor_left (self)))
    {
      self->overrun = TRUE;
      self->at = self->size;
      return NULL;
    }

  start = size > 0 || self->data != NULL ? self->data + self->at : NULL;
  self->at += size;
  return start;
}

static inline const guint8 *
ps_cursor_take (PsCursor *self, guint64 size)
{
  return ps_cursor_take_array (self, size, 1);
}

/* A cursor over the next @size bytes, which @self steps over. */
static inline PsCursor
ps_cursor_sub (PsCursor *self, guint64 size)
{
  const guint8 *start = ps_cursor_take (self, size);
  PsCursor sub = ps_cursor (start, start != NULL ? size : 0, self->swap);

  sub.overrun = self->overrun;
  return sub;
}

static inline void
ps_cursor_seek (PsCursor *self, guint64 offset)
{
  self->at = 0;
  ps_cursor_take (self, offset);
}

static inline guint8
ps_cursor_u8 (PsCursor *self)
{
  const guint8 *bytes = ps_cursor_take (self, 1);

  return bytes != NULL ? *bytes : 0;
}

#define PS_CURSOR_READER(bits)                                                                     \
  static inline guint##bits ps_cursor_u##bits (PsCursor *self)                                     \
  {                                                                                                \
    const guint8 *bytes = ps_cursor_take (self, bits / 8);                                         \
    guint##bits value = 0;                                                                         \
    if (G_LIKELY (bytes != NULL))                                                                  \
      memcpy (&value, bytes, sizeof value);                                                        \
    return G_UNLIKELY (self->swap) ? __builtin_bswap##bits (value) : value;                        \
  }

/* ps_cursor_u16(), ps_cursor_u32() and ps_cursor_u64() */
PS_CURSOR_READER (16)
PS_CURSOR_READER (32)
PS_CURSOR_READER (64)

/* A NUL-terminated string, in place. NULL when no NUL comes before the end. */
static inline const char *
ps_cursor_string (PsCursor *self)
{
  gsize left = ps_cursor_left (self);
  gsize length = left > 0 ? strnlen ((const char *) self->data + self->at, left) : 0;

  return (const char *) ps_cursor_take (self, length + 1);
}

/* An array of 64-bit words that is still in the file's bytes, with its length already checked. */
typedef struct
{
  const guint8 *data;
  guint32 n;
  gboolean swap;
} PsWords;

static inline PsWords
ps_cursor_words (PsCursor *self, guint64 count)
{
  const guint8 *start = ps_cursor_take_array (self, count, 8);

  return (PsWords){ start, start != NULL ? (guint32) count : 0, self->swap };
}

/* Zero past the end. */
static inline guint64
ps_words_get (const PsWords *self, guint32 index)
{
  guint64 value = 0;

  if (G_LIKELY (index < self->n))
    memcpy (&value, self->data + (gsize) index * 8, 8);
  return G_UNLIKELY (self->swap) ? __builtin_bswap64 (value) : value;
}

G_END_DECLS
