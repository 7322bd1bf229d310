#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The two wire types of Protocol Buffers that pprof needs. A message is its fields one after
 * another, and a packed list is its varints. */

static inline void
ps_protobuf_varint (GString *out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (out, (char) (value | 0x80));
  g_string_append_c (out, (char) value);
}

/* Zero is the default, and takes no room. */
static inline void
ps_protobuf_number (GString *out, guint field, guint64 value)
{
  if (value == 0)
    return;

  ps_protobuf_varint (out, field << 3);
  ps_protobuf_varint (out, value);
}

static inline void
ps_protobuf_bytes (GString *out, guint field, const char *bytes, gsize size)
{
  ps_protobuf_varint (out, field << 3 | 2);
  ps_protobuf_varint (out, size);
  g_string_append_len (out, bytes, (gssize) size);
}

/* Moves a message or a packed list to @out, and leaves @inner empty for the next one. */
static inline void
ps_protobuf_nest (GString *out, guint field, GString *inner)
{
  ps_protobuf_bytes (out, field, inner->str, inner->len);
  g_string_truncate (inner, 0);
}

G_END_DECLS
