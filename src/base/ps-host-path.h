#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Paths in a recording are the host's. Inside a Flatpak the host's system folders are elsewhere,
 * and under a sysroot everything is. In both, an absolute link must be followed by hand. */

/* "/run/host" inside a Flatpak, else NULL. */
const char *ps_host_get_root (void);

/* Where this process can open @path, with every link followed. @host_root, which may be NULL,
 * holds the system folders; @sysroot, which may be NULL, stands for "/". NULL, with errno set,
 * when there is no such file. */
char *ps_host_resolve (const char *host_root, const char *sysroot, const char *path);

/* Opens @path as it is, if it is a regular file. Never blocks, and never opens a device. */
int ps_host_open_regular (const char *path, GError **error);

/* The folder that really holds @path, which may have come through the document portal. */
char *ps_host_get_folder (const char *path);

G_END_DECLS
