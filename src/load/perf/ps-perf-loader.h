#pragma once

#include "ps-profile-builder.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* Reads, unwinds and names the perf.data recording at the path of @builder, on all cores. */
gboolean ps_perf_read (PsProfileBuilder *builder, const PsSymbolOptions *symbols, GError **error);

G_END_DECLS
