#pragma once

#include "ps-query-spec.h"

G_BEGIN_DECLS

/* The value of --time, which replaces any time that @self had. */
gboolean ps_query_spec_parse_time (PsQuerySpec *self, const char *text, GError **error);

/* NULL when all of the time is kept. */
char *ps_query_spec_format_time (const PsQuerySpec *self);

G_END_DECLS
