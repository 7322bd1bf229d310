#pragma once

#include "ps-file.h"
#include "ps-profile-builder.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* Reads, unwinds and names the perf.data recording at the path of @builder, on all cores. */
/* Takes @file, which is from ps_file_open_input(). */
gboolean ps_perf_read (PsProfileBuilder *builder,
                       PsFile *file,
                       const PsSymbolOptions *symbols,
                       GError **error);

G_END_DECLS
