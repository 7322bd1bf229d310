#pragma once

#include <stdio.h>

#include "ps-splits.h"

G_BEGIN_DECLS

/* "L2 cache", or "L2 cache miss". */
char *ps_memory_row_dup_label (const PsMemoryRow *row);

/* The mean latency of one access, with no unit; a dash when none has one. */
char *ps_memory_format_mean (const PsMemoryRow *row);

/* A line for each of TLB misses, modified lines and locks that any sample reports; or NULL. */
char *ps_memory_split_dup_notes (const PsMemorySplit *split);

void ps_memory_write_text (FILE *out, const PsSelection *selection, PsScope scope);
void ps_memory_write_json (FILE *out, const PsSelection *selection, PsScope scope);

G_END_DECLS
