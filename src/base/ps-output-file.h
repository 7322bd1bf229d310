#pragma once

#include <gio/gio.h>
#include <stdio.h>

G_BEGIN_DECLS

/* Writes to @out, whose own errors need not be checked. */
typedef gboolean (*PsWriteFunc) (FILE *out, gpointer data, GError **error);

/* Has @func write the file @path, all or nothing: after any failure, a full disk included, what was
 * at @path is still there. A device or a pipe is written to directly.
 *
 * @inputs are the paths that the content comes from, with "-" for standard input; it ends in NULL
 * and may be NULL. Nobody gets access to the file who lacks it to one of them, or to the file that
 * is replaced. It never replaces an input or a perf.data, compressed or not, nor writes into a
 * recording's folder, and only a pack replaces a pack. */
gboolean ps_output_file_create (
    const char *path, const char *const *inputs, PsWriteFunc func, gpointer data, GError **error);

/* Takes from the file that is open as @fd the access that @inputs do not give: for standard output,
 * which the shell has made. Whatever is not a file of this user is left alone. */
void ps_output_file_restrict (int fd, const char *const *inputs);

G_END_DECLS
