#pragma once

#include "ps-binary-status.h"

G_BEGIN_DECLS

/* What the readers of kernel and JIT symbol lists have in common. */

#define PS_LIST_FILE_MAX_SIZE (G_GUINT64_CONSTANT (1) << 30)

/* Notes in @status that @path was tried, and opens it. Gives -1 for a path that was tried before,
 * and notes a problem when the file is there but cannot be read. */
int ps_list_file_open (const char *path, PsBinaryStatus *status);

/* ps_read_text(), with a problem about @path in @status on failure. */
char *ps_list_file_read (int fd, const char *path, gsize *size, PsBinaryStatus *status);

/* Ends the line at *@at with a NUL in place of its trailing white space, and moves *@at to the next
 * one. NULL at @end, where there must be a NUL. */
char *ps_list_file_next_line (char **at, char *end);

/* Reads a hexadecimal number, with or without 0x, and the blanks before and after it. */
gboolean ps_list_file_read_hex (char **at, guint64 *value);

G_END_DECLS
