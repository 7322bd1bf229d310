#pragma once

#include "ps-background.h"
#include "ps-file.h"
#include "ps-symbol-options.h"

G_BEGIN_DECLS

/* Knows where the files of one recording may be. The members are for reading, from any thread. */
typedef struct
{
  PsSymbolOptions options;
  char *recording_dir;    /* NULL for standard input */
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

/* Opens @path of the host for reading, through /run/host inside a Flatpak. Anything but a regular
 * file gives -1 at once. */
int ps_finder_open_host_file (const char *path, GError **error);

/* The same for a recorded @path under the sysroot, where absolute links stay inside it. -1 when
 * there is no sysroot. */
int ps_finder_open_in_sysroot (PsFinder *self, const char *path, GError **error);

/* Downloads the source file that the binary with @build_id knows as @path, and returns where the
 * copy is. G_IO_ERROR_NOT_FOUND when no server is configured or has it. Blocks, so keep it off the
 * main loop; @progress may be NULL. */
char *ps_finder_fetch_source (const PsSymbolOptions *options,
                              const PsBuildId *build_id,
                              const char *path,
                              const PsProgress *progress,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFinder, ps_finder_free)

G_END_DECLS
