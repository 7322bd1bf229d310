#pragma once

#include "ps-inlines.h"

G_BEGIN_DECLS

/* The answers to a whole query, kept for the next time that the same recording is opened. @stamp is
 * from ps_debug_info_dup_stamp(). The query's definitions are not kept. */

/* NULL when they are not there. */
PsInlines *ps_inlines_load (const PsBuildId *id, const char *stamp, const PsInlinesQuery *query);

void ps_inlines_store (const PsInlines *self,
                       const PsBuildId *id,
                       const char *stamp,
                       const PsInlinesQuery *query);

G_END_DECLS
