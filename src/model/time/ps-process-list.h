#pragma once

#include <gio/gio.h>

#include "ps-processes.h"

G_BEGIN_DECLS

#define PS_TYPE_PROCESS_LIST (ps_process_list_get_type ())

/* The processes of a selection as rows. It can be made on any thread. Properties:
 *
 *   table, has-rows, empty
 *   command, has-command   that would note the command lines, when this recording has none
 */
G_DECLARE_FINAL_TYPE (PsProcessList, ps_process_list, PS, PROCESS_LIST, GObject)

PsProcessList *
ps_process_list_new (PsSelection *selection, GCancellable *cancellable, GError **error);

/* It has no rows until this is called. @text may be NULL. */
void ps_process_list_arrange (PsProcessList *self,
                              PsProcessKey key,
                              gboolean descending,
                              const char *text);

/* Takes effect when it is next arranged. */
void ps_process_list_set_expanded (PsProcessList *self, guint row, gboolean expanded);

/* Folds what is folded in @other, which is of the same profile. */
void ps_process_list_fold_like (PsProcessList *self, PsProcessList *other);

/* NULL when there is no such row. */
const PsProcessRow *ps_process_list_get_row (PsProcessList *self, guint row);
const PsProcess *ps_process_list_get_process (PsProcessList *self, guint32 process);

/* The row of @process, or PS_NONE. */
guint ps_process_list_find (PsProcessList *self, guint32 process);

G_END_DECLS
