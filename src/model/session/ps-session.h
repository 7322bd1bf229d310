#pragma once

#include "ps-function-info.h"
#include "ps-health.h"
#include "ps-load-task.h"
#include "ps-query.h"
#include "ps-selection.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

typedef enum
{
  PS_SESSION_EMPTY,
  PS_SESSION_LOADING, /* on a reload the old profile stays until the new one is there */
  PS_SESSION_READY,
  PS_SESSION_FAILED,
} PsSessionState;

typedef enum
{
  PS_CHANGE_PROFILE = 1 << 0, /* comes with the other two; ids from before mean nothing now */
  PS_CHANGE_SELECTION = 1 << 1,
  PS_CHANGE_FUNCTION = 1 << 2,
  PS_CHANGE_ALL = (1 << 3) - 1,
} PsChange;

#define PS_TYPE_SELECTION (ps_selection_get_type ())
#define PS_TYPE_SESSION (ps_session_get_type ())

GType ps_selection_get_type (void);

/* One open recording and the user's place in it. Main thread only.
 *
 * Properties: state, path, title, subtitle, load, loading, error, can-reload,
 * outdated, has-profile, profile, query, query-error, selecting, selection, function (writable),
 * function-info, function-chosen. Signals:
 *
 *   changed (guint changes)   PsChange bits, all at once and before the properties are notified
 *   options-changed ()        symbols or catalogs, in a way that may change a recording's names
 */
G_DECLARE_FINAL_TYPE (PsSession, ps_session, PS, SESSION, GObject)

PsSession *ps_session_new (void);

/* Starts afresh with @path, in raw bytes. */
void ps_session_load (PsSession *self, const char *path);

/* Reads the files again with one more, as one profile. When that fails or is cancelled, those from
 * before stay. It needs ps_session_can_reload(), and does nothing for a file that it has. */
void ps_session_add (PsSession *self, const char *path);

/* Reads the file again, and keeps the query and the chosen function. When that fails or is
 * cancelled, the profile from before stays. */
void ps_session_reload (PsSession *self);
void ps_session_cancel (PsSession *self);

/* FALSE with no file, and for standard input and pipes, which cannot be read twice. */
gboolean ps_session_can_reload (PsSession *self);

/* Whether the file has been written, replaced or removed since the profile was read from it. */
gboolean ps_session_is_outdated (PsSession *self);

/* Starts the load again with no debuginfod servers. Later loads ask them as before. */
void ps_session_skip_downloads (PsSession *self);

PsSessionState ps_session_get_state (PsSession *self);
const char *ps_session_get_path (PsSession *self); /* the first */
const char *const *ps_session_get_paths (PsSession *self);

/* Why the last load failed, or NULL. */
const char *ps_session_get_error (PsSession *self);

/* NULL unless the state is PS_SESSION_LOADING. */
PsLoadTask *ps_session_get_load (PsSession *self);

/* These are all NULL, or none is. They are borrowed until the next "changed". */
PsProfile *ps_session_get_profile (PsSession *self);
PsSelection *ps_session_get_selection (PsSession *self);
GArray *ps_session_get_health (PsSession *self); /* of PsHealthItem */

PsQuery *ps_session_get_query (PsSession *self);

/* Why the selection does not answer the query, such as a bad pattern; or NULL. */
const char *ps_session_get_query_error (PsSession *self);

/* Whether the selection lags behind the query. */
gboolean ps_session_is_selecting (PsSession *self);

/* The selected function: the hottest of the selection until the user chooses, and while the query
 * leaves nothing of the chosen one. PS_NONE when there are no samples. */
guint32 ps_session_get_function (PsSession *self);
PsFunctionInfo *ps_session_get_function_info (PsSession *self); /* NULL for PS_NONE */
gboolean ps_session_is_function_chosen (PsSession *self);

/* PS_NONE goes back to the hottest. */
void ps_session_select_function (PsSession *self, guint32 function);

/* Setting other options resolves the recording again. */
const PsSymbolOptions *ps_session_get_symbol_options (PsSession *self);
void ps_session_set_symbol_options (PsSession *self, const PsSymbolOptions *options);

/* Where the names of raw events and the metrics come from. A recording that needs those is read
 * again. */
const PsCatalogOptions *ps_session_get_catalog_options (PsSession *self);
void ps_session_set_catalog_options (PsSession *self, const PsCatalogOptions *options);

G_END_DECLS
