#pragma once

#include "ps-dwarf-image.h"

G_BEGIN_DECLS

/* The line table of one unit. libdw decodes and sorts all the rows before it names one file, and
 * mixes in the rows of code that the linker dropped. Here the header is read alone, and the rows
 * in one pass that keeps only what was asked for. It belongs to one thread. */
typedef struct _PsLineTable PsLineTable;

/* @unit is a unit's own entry in @image. Paths are kept in @strings. NULL when there is no table,
 * or it is damaged. */
PsLineTable *ps_line_table_new (const PsDwarfImage *image, Dwarf_Die *unit, GStringChunk *strings);
void ps_line_table_free (PsLineTable *self);

/* NULL when @index is no file's. */
const char *ps_line_table_get_file (PsLineTable *self, guint64 index);

/* Called for each row, which holds from @start up to @end. */
typedef void (*PsLineFunc) (guint64 start, guint64 end, guint64 file, guint32 line, gpointer data);

void ps_line_table_for_each_row (PsLineTable *self, PsLineFunc func, gpointer data);

G_END_DECLS
