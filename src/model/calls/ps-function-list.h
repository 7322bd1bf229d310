#pragma once

#include "ps-function-info.h"
#include "ps-table.h"

G_BEGIN_DECLS

#define PS_TYPE_FUNCTION_LIST (ps_function_list_get_type ())

/* A table whose rows are about functions. It is immutable, and made in a worker. Properties: table,
 * empty. */
G_DECLARE_FINAL_TYPE (PsFunctionList, ps_function_list, PS, FUNCTION_LIST, GObject)

/* Takes @table, and @sums, which has the PsSum of each of its rows. */
PsFunctionList *ps_function_list_new (PsSelection *selection, GArray *sums, PsTable *table);

/* A row for each of the source lines with the most self cost. */
PsFunctionList *ps_function_list_new_hot_lines (PsSelection *selection);

PsSelection *ps_function_list_get_selection (PsFunctionList *self);
PsTable *ps_function_list_get_table (PsFunctionList *self);
guint32 ps_function_list_get_function (PsFunctionList *self, guint row);

/* Of hot lines: the row's line, and its file, which lasts as long as the profile. */
const char *ps_function_list_get_line (PsFunctionList *self, guint row, guint32 *line);

/* The first row of @function, or PS_NONE. */
guint ps_function_list_find (PsFunctionList *self, guint32 function);

#define PS_TYPE_FUNCTION_CALLS (ps_function_calls_get_type ())

/* A function with its cost and its neighbours. It is immutable, and made in a worker. Properties:
 * function (PsFunctionInfo), title, costs, and callers and callees (PsFunctionList). */
G_DECLARE_FINAL_TYPE (PsFunctionCalls, ps_function_calls, PS, FUNCTION_CALLS, GObject)

PsFunctionCalls *ps_function_calls_new (PsSelection *selection, guint32 function);
PsFunctionList *ps_function_calls_get_callers (PsFunctionCalls *self);
PsFunctionList *ps_function_calls_get_callees (PsFunctionCalls *self);

G_END_DECLS
