#pragma once

#include "ps-type-layout.h"

G_BEGIN_DECLS

/* The fields of a tracepoint's `format` file, whose name starts with "common_" for those that every
 * tracepoint has. Lines that make no sense are left out. NULL when no field remains. */
PsTypeLayout *ps_trace_format_parse (const char *format, gsize size, guint long_size);

G_END_DECLS
