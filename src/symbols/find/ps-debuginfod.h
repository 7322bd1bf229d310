#pragma once

#include "ps-build-id.h"
#include "ps-progress.h"

G_BEGIN_DECLS

typedef enum
{
  PS_DOWNLOAD_CODE,
  PS_DOWNLOAD_DEBUG,
  PS_DOWNLOAD_SOURCE,
} PsDownloadKind;

/* The servers that @setting names, or DEBUGINFOD_URLS when it is NULL. NULL when there are none. */
char *ps_debuginfod_dup_urls (const char *setting);

/* Asks @urls, and returns the file's path in the debuginfod client's cache. @name is the recorded
 * path of the source file, or else only for the progress message. A file that no server has gives
 * G_IO_ERROR_NOT_FOUND, and servers that cannot be asked give G_IO_ERROR_HOST_UNREACHABLE. This
 * blocks, but returns at once when cancelled. */
char *ps_debuginfod_fetch (const char *urls,
                           PsDownloadKind kind,
                           const PsBuildId *build_id,
                           const char *name,
                           const PsProgress *progress,
                           GError **error);

G_END_DECLS
