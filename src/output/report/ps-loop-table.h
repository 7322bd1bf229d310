#pragma once

#include <stdio.h>

#include "ps-hot-loops.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* What --sort calls each PsLoopKey. */
#define PS_LOOP_KEYS "self|total|count|from|mean-cycles|trips"

/* The rows of @loops, which must not be sorted again. A column that sorts has its PsLoopKey as its
 * id. */
PsTable *ps_loop_table_new_for_window (PsHotLoops *loops);
PsTable *ps_loop_table_new_for_csv (PsHotLoops *loops);

/* The histogram of the trip counts of @row. */
PsTable *ps_loop_table_new_for_trips (PsHotLoops *loops, guint row);

/* "Trip counts of the loop in parse, at parse.c:120" */
char *ps_loop_format_heading (const PsHotLoops *loops, guint row);

/* At most @limit rows. */
void ps_loop_write_text (PsHotLoops *loops, guint limit, FILE *out);
void ps_loop_write_json (PsHotLoops *loops, guint limit, FILE *out);

/* Translated sentences on what the recording lacks for @loops, or NULL. */
char *ps_loop_describe_absent (const PsHotLoops *loops);

G_END_DECLS
