#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* @size bytes of @fd, or NULL. A long run is mapped, so that only what is touched costs anything.
 * If the file then shrinks, the lost part reads as zeros and raises no SIGBUS. */
GBytes *ps_file_bytes_new (int fd, guint64 offset, gsize size);

/* The same for a whole file, which is mapped however short it is. */
GBytes *ps_file_bytes_map (int fd, gsize size);

/* Memory for the caller to fill through @data, or NULL for more than the machine has. A large
 * block goes straight back to the system when it is released. */
GBytes *ps_file_bytes_allocate (gsize size, guint8 **data);

/* The same, of zeros, for a block of which little will be written. Only that costs anything. */
GBytes *ps_file_bytes_reserve (gsize size, guint8 **data);

/* An unnamed file with these contents, or -1. */
int ps_file_bytes_to_fd (const void *data, gsize size);

G_END_DECLS
