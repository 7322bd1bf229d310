#pragma once

#include <json-glib/json-glib.h>

#include "ps-error.h"

G_BEGIN_DECLS

/* From the bytes of a catalog file to text, and from text to JSON. */

#define PS_CATALOG_MAX_FILE_SIZE (32 << 20)
#define PS_CATALOG_MAX_NESTING 32
#define PS_CATALOG_MAX_VALUES 1000000

/* UTF-8 with "\n" line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252. NULL for binary data. */
char *ps_catalog_text_decode (const char *bytes, gsize length);

/* Reads and decodes a file, which may be a pipe. @name is for messages. */
char *ps_catalog_text_read (const char *path, const char *name, GError **error);

/* The member that ps_catalog_text_parse_json() adds to each object: the line where it starts. */
#define PS_CATALOG_LINE_MEMBER "@line"

/* Every number of the file becomes a string, so that none is rounded. An error names @name and the
 * line. */
JsonNode *ps_catalog_text_parse_json (const char *text, const char *name, GError **error);

G_END_DECLS
