#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Notes whether a file has been written, replaced or removed since the watch began. */
typedef struct _PsFileWatch PsFileWatch;

/* Calls @func with @owner, once, when that happens. */
PsFileWatch *ps_file_watch_new (const char *path, void (*func) (gpointer), gpointer owner);
void ps_file_watch_free (PsFileWatch *self);
gboolean ps_file_watch_has_changed (const PsFileWatch *self);

G_END_DECLS
