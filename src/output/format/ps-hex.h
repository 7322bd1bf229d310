#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The one hex layout: "0010: 74 21 00 00              t!..". */
typedef struct
{
  guint bytes_per_line; /* a power of two */
  guint offset_digits;
} PsHexLayout;

/* The layout for @size bytes: offsets get four digits, or as many as they need. */
PsHexLayout ps_hex_layout (gsize size, guint bytes_per_line);

/* Where byte @index of a line stands, in characters: its two digits, and its character. */
guint ps_hex_layout_digits_column (const PsHexLayout *self, guint index);
guint ps_hex_layout_text_column (const PsHexLayout *self, guint index);

/* Appends the line of @data that starts at @offset, with no line end. */
void ps_hex_layout_append_line (
    const PsHexLayout *self, GString *out, const guint8 *data, gsize size, gsize offset);

G_END_DECLS
