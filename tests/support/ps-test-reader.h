#pragma once

#include "ps-file.h"

G_BEGIN_DECLS

/* Opens a recording that is in memory. */
PsFile *ps_test_read_bytes (const void *bytes, gsize size, GError **error);

/* Reads every sample in chunks and again by its position, asserting what ps-file.h promises of any
 * file, however damaged. Returns a GBytes for each sample record. */
GPtrArray *ps_test_read_samples (PsFile *file);

/* Whether any warning holds @text. */
gboolean ps_test_has_warning (const PsFile *file, const char *text);

G_END_DECLS
