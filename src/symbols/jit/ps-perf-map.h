#pragma once

#include "ps-code-map.h"

G_BEGIN_DECLS

typedef struct
{
  guint n_bad_lines;
  guint first_bad_line; /* from 1 */
} PsPerfMapDamage;

/* Reads the "START SIZE NAME" lines of a perf-PID.map into a sealed map. @text has a NUL after its
 * @size bytes, and is overwritten. */
PsCodeMap *ps_perf_map_parse (char *text, gsize size, PsPerfMapDamage *damage);

G_END_DECLS
