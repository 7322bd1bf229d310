#pragma once

#include <gio/gio.h>
#include <stdio.h>

G_BEGIN_DECLS

/* Writes to @out, whose own errors need not be checked. */
typedef gboolean (*PsWriteFunc) (FILE *out, gpointer data, GError **error);

/* Has @func write the file @path, all or nothing: after any failure, a full disk included, what was
 * at @path is still there. It refuses to write over, or into, the recording at @input, which may be
 * NULL. A device or a pipe is written to directly. */
gboolean ps_output_file_write (
    const char *path, const char *input, PsWriteFunc func, gpointer data, GError **error);

/* Fails when writing @path would harm the recording at @input, which may be NULL. */
gboolean ps_output_file_check (const char *path, const char *input, GError **error);

G_END_DECLS
