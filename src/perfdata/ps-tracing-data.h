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

G_END_DECLS
