#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Numbers and names for people: translated, and in the locale's notation. */

/* "1.75 s" */
char *ps_format_duration (guint64 nanoseconds);

/* Seconds, to the microsecond: "12.345678" */
char *ps_format_timestamp (guint64 nanoseconds);

/* "61.2 %", from a share between 0 and 1. A share that is not zero never reads as zero. */
char *ps_format_share (double share);

/* "3.2 M" */
char *ps_format_amount (guint64 count);

/* "1,234,567" */
char *ps_format_count (guint64 count);

/* @name in at most @max_chars characters. It loses template arguments, then scopes from the
 * outside in, and only then the end of the function's own name. */
char *ps_format_short_name (const char *name, guint max_chars);

G_END_DECLS
