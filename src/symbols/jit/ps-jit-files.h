#pragma once

#include "ps-code-map.h"
#include "ps-finder.h"
#include "ps-binary-status.h"

G_BEGIN_DECLS

/* Finding the files in which process @pid described its generated code. Each returns NULL when
 * there is none that fits, and notes in @status what it tried and found. */

/* @path is the jit-PID.dump that it mapped. @cpu_clock says that the times are a processor's. */
PsCodeMap *ps_jit_find_dump (const PsFinder *finder,
                             gint32 pid,
                             const char *path,
                             gboolean *cpu_clock,
                             PsBinaryStatus *status);

/* The perf-PID.map that covers some of the @n sampled @addresses. */
PsCodeMap *ps_jit_find_map (
    const PsFinder *finder, gint32 pid, const guint64 *addresses, guint n, PsBinaryStatus *status);

G_END_DECLS
