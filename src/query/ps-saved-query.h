#pragma once

#include "ps-query-spec.h"

G_BEGIN_DECLS

/* The query that ps_query_options_from_spec() gave @words for. They may come from a file. NULL when
 * they are not such words, or are those of a later release. */
PsQuerySpec *ps_saved_query_parse (const char *const *words);

G_END_DECLS
