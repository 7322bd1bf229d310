#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The `format` file of one tracepoint. Strings are raw bytes. */
typedef struct
{
  guint64 id; /* the config of its attr */
  char *system, *name;
  const char *format; /* in the tracing data; not terminated */
  gsize format_size;
} PsTracepoint;

/* The PsTracepoints in the tracing data of a recording, as far as it is whole. They borrow from
 * @tracing_data. */
GArray *ps_tracing_data_list (GBytes *tracing_data);

/* The size of a long in the kernel that recorded: 4 or 8. */
guint ps_tracing_data_get_long_size (GBytes *tracing_data);

/* The kernel's printk_formats file, which gives the constant strings that fields point to, or NULL.
 */
char *ps_tracing_data_dup_strings (GBytes *tracing_data);

G_END_DECLS
