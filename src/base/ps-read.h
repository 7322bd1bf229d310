#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Reads exactly @size bytes at @offset. On failure errno is set, to zero if the file ends first. */
gboolean ps_read_at (int fd, void *buffer, gsize size, guint64 offset);

/* Reads @fd to its end, whatever size it claims, as pipes and files in /proc need. The result has
 * no UTF-8 byte-order mark, ends its lines with LF or CRLF, and has a NUL after its @size bytes,
 * which are not validated. On failure errno is set, to EFBIG past @limit bytes. */
char *ps_read_text (int fd, gsize limit, gsize *size);

G_END_DECLS
