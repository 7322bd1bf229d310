#pragma once

#include "ps-binary.h"

G_BEGIN_DECLS

/* What is at each of @n distinct, rising link-time addresses, as "main", "table+0x10" or
 * "malloc@plt"; NULL for one that nothing names. The strings are safe to show. */
GPtrArray *ps_labels_find (PsBinary *binary, const guint64 *addresses, guint n);

G_END_DECLS
