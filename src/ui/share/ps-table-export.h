#pragma once

#include <stdio.h>

#include "ps-progress.h"
#include "ps-table-view.h"

G_BEGIN_DECLS

/* A table as it is on screen, as CSV: its columns, its order and its open rows, with numbers that
 * ignore the locale. Make and free it on the main thread. */
typedef struct _PsTableExport PsTableExport;

PsTableExport *ps_table_export_new (PsTableView *table);
void ps_table_export_free (PsTableExport *self);

/* On another thread, while the main loop runs: cells can be had only there, so they are fetched a
 * few milliseconds' worth at a time. It fails if the table changes meanwhile. */
gboolean
ps_table_export_write (FILE *out, PsTableExport *self, const PsProgress *progress, GError **error);

G_END_DECLS
