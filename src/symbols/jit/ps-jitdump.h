#pragma once

#include <stdio.h>

#include "ps-code-map.h"

G_BEGIN_DECLS

typedef struct
{
  guint32 pid;        /* as the process saw it */
  gboolean cpu_clock; /* times are a processor's counter, not CLOCK_MONOTONIC */
  guint64 damaged_at; /* the offset of the first malformed record, or zero */
} PsJitdumpInfo;

/* Reads a jit-PID.dump of either byte order, up to any damage, into a sealed map. The machine code
 * in it is skipped. NULL when @file is no jitdump of a version that we know. */
PsCodeMap *ps_jitdump_read (FILE *file, PsJitdumpInfo *info);

G_END_DECLS
