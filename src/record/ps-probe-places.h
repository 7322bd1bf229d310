#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The file offsets, as guint64, at which calls enter the functions called @name in the ELF file
 * @path. The name is that of a symbol, or as reports give it. Fails unless there is one. */
GArray *ps_probe_find_places (const char *path, const char *name, GError **error);

G_END_DECLS
