#pragma once

#include "ps-query-spec.h"

G_BEGIN_DECLS

/* The command-line options that fill @spec, which must outlive the group. */
GOptionGroup *ps_query_options_group_new (PsQuerySpec *spec);

/* The arguments that give @spec again, unquoted. */
GStrv ps_query_options_from_spec (const PsQuerySpec *spec);

G_END_DECLS
