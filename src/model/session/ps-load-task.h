#pragma once

#include "ps-profile.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

#define PS_TYPE_PROFILE (ps_profile_get_type ())
#define PS_TYPE_LOAD_TASK (ps_load_task_get_type ())

GType ps_profile_get_type (void);

/* One reading of a profile's files, on a thread of its own: a task that is stuck, say on a dead
 * network mount, holds up no other. Main thread only. Properties:
 *
 *   fraction     from 0 to 1, or negative when unknown
 *   message      what it is doing
 *   downloaded   whether it has had to wait for a debuginfod server
 */
G_DECLARE_FINAL_TYPE (PsLoadTask, ps_load_task, PS, LOAD_TASK, GObject)

/* Takes @profile, which is NULL on an @error. It may stop the task. */
typedef void (*PsLoadedFunc) (gpointer owner, PsProfile *profile, const GError *error);

/* Starts at once, with copies of the options. @owner is not referenced. */
PsLoadTask *ps_load_task_start (const char *const *paths,
                                const PsSymbolOptions *symbols,
                                const PsCatalogOptions *catalogs,
                                PsLoadedFunc func,
                                gpointer owner);

/* Cancels the task unless it is done, and drops the reference. `func` is not called afterwards. */
void ps_load_task_stop (PsLoadTask *self);

/* Catalogs are read last, so they can be changed until then. FALSE when it is too late. */
gboolean ps_load_task_set_catalogs (PsLoadTask *self, const PsCatalogOptions *catalogs);

double ps_load_task_get_fraction (PsLoadTask *self);
const char *ps_load_task_get_message (PsLoadTask *self);

G_END_DECLS
