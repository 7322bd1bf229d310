#pragma once

#include <json-glib/json-glib.h>

#include "ps-error.h"

G_BEGIN_DECLS

/* From the bytes of a catalog file to text, and from text to JSON. */

#define PS_CATALOG_MAX_FILE_SIZE (32 << 20)
#define PS_CATALOG_MAX_NESTING 32
#define PS_CATALOG_MAX_VALUES 1000000

/* Reads a file of UTF-8, which may be a pipe. @name is for messages. */
char *ps_catalog_text_read (const char *path, const char *name, GError **error);

/* The member that ps_catalog_text_parse_json() adds to an object that is not empty: the line where
 * it starts. */
#define PS_CATALOG_LINE_MEMBER "@line"

/* Every number of the file becomes a string, so that none is rounded. An error names @name and the
 * line. */
JsonNode *ps_catalog_text_parse_json (const char *text, const char *name, GError **error);

G_END_DECLS
