#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Reads exactly @size bytes at @offset. On failure errno is set, to zero if the file ends first. */
gboolean ps_read_at (int fd, void *buffer, gsize size, guint64 offset);

G_END_DECLS
