#pragma once

#include "ps-cursor.h"
#include "ps-id-map.h"

G_BEGIN_DECLS

/* Reads or writes a stream of variable-length numbers and strings. One function describes a
 * structure for both directions, so that the two cannot drift apart:
 *
 *   PS_CODEC_NUMBER (codec, thread->pid);
 *
 * Writing changes nothing. Reading checks each value against the bound that it is given; after a
 * bad one `failed` stays set and every value is zero, so read everything and check once. */
typedef struct
{
  GByteArray *out; /* NULL when reading */
  PsCursor in;
  gboolean failed;
  guint version; /* of the format, for its description to go by */
} PsCodec;

static inline gboolean
ps_codec_reads (const PsCodec *self)
{
  return self->out == NULL;
}

/* Fails the reading unless @holds. Returns whether all is still well. */
static inline gboolean
ps_codec_require (PsCodec *self, gboolean holds)
{
  self->failed |= !holds;
  return !self->failed;
}

/* Each returns the value that was read, or else @value. */
guint64 ps_codec_number (PsCodec *self, guint64 value);
gint64 ps_codec_signed (PsCodec *self, gint64 value);

/* A number below @limit. */
guint32 ps_codec_index (PsCodec *self, guint32 value, guint64 limit);

/* The same, or PS_NONE. */
guint32 ps_codec_optional (PsCodec *self, guint32 value, guint64 limit);

/* A value as its difference from *@last, which then becomes the value. */
guint64 ps_codec_delta (PsCodec *self, guint64 value, guint64 *last);

/* How many items follow, of at least @item_size bytes each: never more than the input can hold. */
guint32 ps_codec_count (PsCodec *self, guint32 value, guint item_size);

/* Bytes in place: when reading, the result points into the input. */
const guint8 *ps_codec_bytes (PsCodec *self, const guint8 *bytes, gsize *size);

/* An owned string that may be NULL. With @is_text, reading makes it safe to show. */
void ps_codec_string (PsCodec *self, char **string, gboolean is_text);

/* Adds to *@strings when reading, making it first if it is NULL. */
void ps_codec_strings (PsCodec *self, GPtrArray **strings, gboolean is_text);

/* Stores only when reading, so that what is written can be shared with other threads. */
#define PS_CODEC_FIELD(codec, field, expression)                                                   \
  G_STMT_START                                                                                     \
  {                                                                                                \
    __auto_type ps_codec_value = (expression);                                                     \
    if (ps_codec_reads (codec))                                                                    \
      (field) = ps_codec_value;                                                                    \
  }                                                                                                \
  G_STMT_END

#define PS_CODEC_NUMBER(codec, field) PS_CODEC_FIELD (codec, field, ps_codec_number (codec, field))
#define PS_CODEC_SIGNED(codec, field) PS_CODEC_FIELD (codec, field, ps_codec_signed (codec, field))
#define PS_CODEC_FLAG(codec, field)                                                                \
  PS_CODEC_FIELD (codec, field, ps_codec_index (codec, (field) != 0, 2))
#define PS_CODEC_INDEX(codec, field, limit)                                                        \
  PS_CODEC_FIELD (codec, field, ps_codec_index (codec, field, limit))
#define PS_CODEC_OPTIONAL(codec, field, limit)                                                     \
  PS_CODEC_FIELD (codec, field, ps_codec_optional (codec, field, limit))
#define PS_CODEC_DELTA(codec, field, last)                                                         \
  PS_CODEC_FIELD (codec, field, ps_codec_delta (codec, field, last))

G_END_DECLS
