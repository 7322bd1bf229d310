#pragma once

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsFinder, ps_finder_free)

G_END_DECLS
