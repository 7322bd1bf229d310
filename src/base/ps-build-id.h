#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define PS_BUILD_ID_MAX 20 /* perf keeps no more */

typedef struct
{
  guint8 size; /* zero when there is none */
  guint8 bytes[PS_BUILD_ID_MAX];
} PsBuildId;

PsBuildId ps_build_id (const guint8 *bytes, gsize size);

/* Old recordings pad a short id with zeros, so trailing zeros do not count. */
gboolean ps_build_id_equal (const PsBuildId *a, const PsBuildId *b);

/* Lower-case hex; empty when there is no id. */
char *ps_build_id_to_string (const PsBuildId *self);

G_END_DECLS
