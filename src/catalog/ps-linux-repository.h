#pragma once

#include "ps-progress.h"

G_BEGIN_DECLS

/* The files of the Linux source at PS_CATALOG_REVISION, as GitHub serves them. Its API lists a
 * folder with the size and the git hash of each file, and every file is checked against those. It
 * allows an address 60 listings an hour, so each folder is listed once. */
typedef struct _PsLinuxRepository PsLinuxRepository;

typedef struct
{
  char *name;
  char *hash;
  guint64 size;
} PsRemoteFile;

/* @progress hears of the bytes that arrive, as a share of those that are expected. */
PsLinuxRepository *
ps_linux_repository_new (guint timeout, const PsProgress *progress, GError **error);
void ps_linux_repository_free (PsLinuxRepository *self);

/* Says that @size bytes are still to come. Until then the progress is unknown. */
void ps_linux_repository_expect (PsLinuxRepository *self, guint64 size);

/* The PsRemoteFile in @folder, which starts with a slash. The result belongs to @self. */
const GPtrArray *
ps_linux_repository_list (PsLinuxRepository *self, const char *folder, GError **error);

/* A link to another file gives that file. */
GBytes *ps_linux_repository_read (PsLinuxRepository *self,
                                  const char *folder,
                                  const char *name,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsLinuxRepository, ps_linux_repository_free)

G_END_DECLS
