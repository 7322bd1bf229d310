#pragma once

#include "ps-lines.h"

G_BEGIN_DECLS

/* Whether most of @head is what `perf script` prints. */
gboolean ps_script_recognise (PsLines head);

gboolean ps_script_read (PsProfileBuilder *builder, PsLines *lines, GError **error);

G_END_DECLS
