#pragma once

#include "ps-processes.h"
#include "ps-table.h"

G_BEGIN_DECLS

/* @rows are from ps_processes_list(). A column that sorts has its PsProcessKey as its id. With
 * @for_programs it has the columns that people see as indentation and marks. */
PsTable *ps_process_table_new (PsProcesses *processes, GArray *rows, gboolean for_programs);

G_END_DECLS
