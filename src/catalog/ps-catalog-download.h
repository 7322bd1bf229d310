#pragma once

#include "ps-progress.h"

G_BEGIN_DECLS

/* Gets one CPU's catalog from the Linux source, into a folder of its own that is a tree of
 * catalogs. Nothing here is to be called unless the user has asked for it. */

/* The commit of torvalds/linux that the files are taken from. */
#define PS_CATALOG_REVISION "00ab8057cc87de9011a69aff65f7cc8713053109"
#define PS_CATALOG_DOWNLOAD_TIMEOUT 30

/* The folder that holds those folders. */
char *ps_catalog_download_dup_folder (void);

/* The host that a download would ask, for telling the user; NULL when downloads are switched off.
 */
char *ps_catalog_download_dup_host (void);

/* Blocks, and returns the name of the model. @cpu is as in PsCatalogOptions. A server that is
 * silent for @timeout seconds is given up. After a failure, all is as it was before. */
char *
ps_catalog_download (const char *cpu, guint timeout, const PsProgress *progress, GError **error);

/* The folder for the model called @name, whether it is there or not. */
char *ps_catalog_download_dup_path (const char *name);
gboolean ps_catalog_download_exists (const char *name);
gboolean ps_catalog_download_remove (const char *name, GError **error);

G_END_DECLS
