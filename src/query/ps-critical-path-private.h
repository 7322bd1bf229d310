#pragma once

#include "ps-causes.h"
#include "ps-critical-path.h"

G_BEGIN_DECLS

/* Sets `rows` from the segments. */
void ps_critical_path_fill_rows (PsCriticalPath *self, const PsCauses *causes);

G_END_DECLS
