#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What a PsTracePrinter and its child process agree on.
 *
 * The child is this same program, started afresh under the name below. So both sides are always of
 * one build, and the child inherits no lock that another thread held. */
extern const char ps_trace_child_name[];

/* Its descriptors. The memory holds an Exchange, and after that the setup. */
#define CHILD_SOCKET 3
#define CHILD_MEMORY 4

/* A PsTraceSetup as a GVariant: each tracepoint's id, system and format; the strings; the kallsyms
 * path; the size of a long; whether it is big-endian; the anchor and its start. */
#define SETUP_TYPE "(a(tayay)ayayubtt)"

#define MAX_BATCH 1024
#define MAX_PAYLOAD 65536
#define AREA_SIZE (1 << 20)

typedef struct
{
  guint32 tracepoint, payload_start, payload_size;
  guint32 line_start, line_size;
  gboolean printed;
} Slot;

/* Memory that both processes see. A byte on the socket hands it over. */
typedef struct
{
  guint32 n_slots, n_done;
  Slot slots[MAX_BATCH];
  guint8 payloads[AREA_SIZE];
  char lines[AREA_SIZE];
} Exchange;

G_STATIC_ASSERT (sizeof (Exchange) % 8 == 0); /* for the GVariant after it */

/* Both are FALSE when the other side has gone, and the second also when the time is up. */
gboolean ps_trace_pass_turn (int socket);
gboolean ps_trace_await_turn (int socket, int timeout_ms);

G_END_DECLS
