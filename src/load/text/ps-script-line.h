#pragma once

#include "ps-lines.h"

G_BEGIN_DECLS

/* The lines of `perf script`, each by itself. Every field is optional:
 *
 *   COMM PID/TID [CPU] MODE TIME: PERIOD EVENT: PAYLOAD ADDRESS SYMBOL+OFFSET (BINARY)
 *   <tab> ADDRESS SYMBOL+OFFSET (BINARY)
 *     FILE:LINE
 *
 * Where neither a time nor an event tells them apart, the widths that perf pads them to do. */

typedef struct
{
  PsSlice comm, event, payload;
  PsSlice frame; /* the sampled address and what follows; empty when a chain is to come */
  guint64 time, period;
  gint32 pid, tid, cpu; /* -1 when not there */
  gboolean has_time, has_period;
  gboolean is_record; /* it is no sample, and `payload` starts with PERF_RECORD_ */
} PsScriptHeading;

/* Any text is a heading, if only of a name. A name can end in a number, which is taken for a
 * thread's unless it is too narrow for one and there is no time, or @expect_no_tid. */
void ps_script_heading_parse (PsScriptHeading *self, PsSlice line, gboolean expect_no_tid);

typedef struct
{
  guint64 address, offset;
  PsSlice symbol, binary;
  gboolean has_offset, inlined, inferred;
} PsScriptFrame;

gboolean ps_script_frame_parse (PsScriptFrame *self, PsSlice line);

/* Whether @line is indented as a frame is, with a tab or with what an editor made of one. */
gboolean ps_script_is_frame (PsSlice line);

typedef struct
{
  PsSlice file; /* empty where perf found none */
  guint32 line;
  gboolean inlined; /* it is the frame above that was */
} PsScriptSource;

gboolean ps_script_source_parse (PsScriptSource *self, PsSlice line);

/* Whether @line goes on with a sample's other fields: registers, branches, bytes or source code. */
gboolean ps_script_is_detail (PsSlice line);

G_END_DECLS
