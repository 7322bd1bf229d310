#pragma once

#include <inttypes.h>

#include "ps-dump.h"
#include "ps-perf-abi.h"

G_BEGIN_DECLS

/* Each appends what follows the name of the record, with no last line end. The first returns FALSE
 * when the record is malformed. */
gboolean ps_dump_append_fields (GString *out, const PsFile *file, const PsRecord *record);
void ps_dump_append_sample (GString *out,
                            const PsFile *file,
                            const PsRecord *record,
                            const PsRawSample *sample);

G_END_DECLS
