#pragma once

#include "ps-names.h"

G_BEGIN_DECLS

/* FALSE when @place had been tried before. */
gboolean ps_binary_status_add_tried (PsBinaryStatus *self, const char *place);

/* Adds a translated sentence, once. Its arguments may be raw bytes. */
void ps_binary_status_add_problem (PsBinaryStatus *self, const char *format, ...)
    G_GNUC_PRINTF (2, 3);

G_END_DECLS
