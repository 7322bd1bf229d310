#pragma once

#include "ps-background.h"
#include "ps-debuginfod.h"
#include "ps-file.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* What a recording says of a mapped file beside its path and build id. Zero is unknown. */
typedef struct
{
  guint64 inode;
  guint32 generation; /* tells apart the files that have had this inode */
  gint32 pid;         /* of a process that mapped it */
} PsMappedFile;

/* Knows where the files of one recording may be. The members are for reading, from any thread. */
typedef struct
{
  PsSymbolOptions options;
  char *recording_dir;    /* NULL for standard input */
  char *recording_path;   /* likewise */
  char *cache_dir;        /* perf's build-id cache */
  gint64 began;           /* the recording, in nanoseconds since 1970; zero when not known */
  const PsFileInfo *info; /* borrowed; may be NULL */
  PsProgress progress; /* downloads report here, and all symbol work stops when it is cancelled */

  /* Set this before anything is asked if inlined frames will be wanted. Large debug files are then
   * inflated while stacks are still being unwound. */
  gboolean expect_inlines;

  /* Borrowed, and may be NULL. It is used only if the running kernel is the recorded one. */
  PsBackground *running_list;
} PsFinder;

/* @recording_path may be NULL. */
PsFinder *ps_finder_new (const PsSymbolOptions *options,
                         const char *recording_path,
                         const PsFileInfo *info,
                         const PsProgress *progress);
void ps_finder_free (PsFinder *self);

/* The times of a recording's file are those of the recording, unless it is a copy. Once @file has
 * been read, its own times show that. @file must outlive @self. */
void ps_finder_correct_times (PsFinder *self, const PsFile *file);

/* By when everything had been mapped, like `began`. */
gint64 ps_finder_get_end (PsFinder *self);

/* Opens @path of the host for reading, through /run/host inside a Flatpak. Anything but a regular
 * file gives -1 at once. */
int ps_finder_open_host_file (const char *path, GError **error);

/* Downloads the source file that the binary with @build_id knows as @path, and returns where the
 * copy is. G_IO_ERROR_NOT_FOUND when no server is configured or has it. Blocks, so keep it off the
 * main loop; @progress may be NULL. */
char *ps_finder_fetch_source (const PsSymbolOptions *options,
                              const PsBuildId *build_id,
                              const char *path,
                              const PsProgress *progress,
                              GError **error);

/* Whether the recording names another host or kernel than this one. */
gboolean ps_finder_is_from_elsewhere (const PsFinder *self);

/* The root folder of process @pid, if it is running here in a container; else NULL. @inner_pid,
 * which may be NULL, gets the number that it knows itself by. */
char *ps_finder_find_container (const PsFinder *self, gint32 pid, gint32 *inner_pid);

/* The debuginfod servers, or NULL. */
const char *ps_finder_get_urls (PsFinder *self);

/* ps_debuginfod_fetch(), but servers that were out of reach once are not waited for again. */
char *ps_finder_download (
    PsFinder *self, PsDownloadKind kind, const PsBuildId *id, const char *name, GError **error);

/* Whether @size more compressed bytes may be inflated ahead of their use. */
gboolean ps_finder_reserve_early (PsFinder *self, guint64 size);

/* The files directly in @folder that have build id @id, whatever their names. A file in place of a
 * folder stands for itself. */
GPtrArray *ps_finder_list_by_id (PsFinder *self, const char *folder, const PsBuildId *id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFinder, ps_finder_free)

G_END_DECLS
