#pragma once

#include "ps-tracing-data.h"

G_BEGIN_DECLS

/* Formats tracepoint payloads as the kernel would, through libtraceevent.
 *
 * A print format is a small program, which that library runs on trust: a damaged format or payload
 * makes it divide by zero, follow wild pointers or loop. So it runs in a child process, whose
 * death costs one line. Any thread may use a printer. */
typedef struct _PsTracePrinter PsTracePrinter;

/* All of it is borrowed for as long as the printer lives. */
typedef struct
{
  GArray *tracepoints; /* PsTracepoint */
  const char *strings; /* the kernel's table of constant strings, or NULL */
  guint long_size;
  gboolean big_endian;

  /* A symbol list for %pS, or NULL. It is used only when it has a function start at `anchor_start`
   * that holds `anchor`, since the kernel moves from boot to boot. */
  const char *kallsyms_path;
  guint64 anchor, anchor_start;
} PsTraceSetup;

typedef struct
{
  guint tracepoint; /* index */
  const guint8 *data;
  guint32 size;
  char **line; /* set to text that is safe to show, or left alone when there is none to be had */
} PsTraceRequest;

PsTracePrinter *ps_trace_printer_new (const PsTraceSetup *setup);
void ps_trace_printer_free (PsTracePrinter *self);

/* Many at once are much cheaper than one by one. */
void ps_trace_printer_print (PsTracePrinter *self, const PsTraceRequest *requests, guint n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsTracePrinter, ps_trace_printer_free)

G_END_DECLS
