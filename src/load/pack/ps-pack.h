#pragma once

#include <stdio.h>

#include "ps-profile.h"

G_BEGIN_DECLS

/* A pack is a profile in one compact file, which needs no binaries. It has every sample's record
 * too, less its copy of the stack. docs/pack-format.md describes it. */

#define PS_PACK_VERSION 1
#define PS_PACK_SUFFIX ".perfscope"

/* @profile should have been loaded with PS_DETAIL_LINES. @progress may be NULL. */
gboolean ps_pack_write (FILE *out, PsProfile *profile, const PsProgress *progress, GError **error);

/* Whether packing @profile leaves out any stack copies, or did. */
gboolean ps_pack_drops_stack_copies (const PsProfile *profile);

/* Opens @path if it is a regular file that starts as a pack does. Else -1. */
int ps_pack_open (const char *path);

/* Takes @fd. ps_profile_load() calls this for a pack. */
PsProfile *ps_pack_read (int fd, const char *path, const PsProgress *progress, GError **error);

/* The record of @row, from any thread. */
GBytes *ps_pack_read_record (PsPack *self, guint32 row, PsRecord *record, GError **error);
void ps_pack_free (PsPack *self);

G_END_DECLS
