#pragma once

#include <stdio.h>

#include "ps-enclosures.h"
#include "ps-profile-builder.h"

G_BEGIN_DECLS

/* A pack is a profile in one compact file, which needs no binaries. It has every sample's record
 * too, less its copy of the stack. docs/pack-format.md describes it. */

#define PS_PACK_VERSION 2
#define PS_PACK_SUFFIX ".perfscope"

/* What can hold secrets, and so goes in only when it is asked for. */
typedef enum
{
  PS_PACK_REGISTERS = 1 << 0,
  PS_PACK_ARGUMENTS = 1 << 1, /* of the recorded program */
} PsPackExtras;

/* Those that @profile has. */
PsPackExtras ps_pack_find_extras (const PsProfile *profile);

/* @profile should have been loaded with PS_DETAIL_LINES, and so should the runs of @enclosures.
 * Those that @profile itself came with do not go in. @enclosures and @progress may be NULL. */
gboolean ps_pack_write (FILE *out,
                        PsProfile *profile,
                        const PsEnclosures *enclosures,
                        PsPackExtras extras,
                        const PsProgress *progress,
                        GError **error);

/* Opens @path if it is a regular file that starts as a pack does. Else -1. */
int ps_pack_open (const char *path);

/* Takes @fd. ps_profile_load() calls this for a pack. */
gboolean ps_pack_read (PsProfileBuilder *builder, int fd, GError **error);

G_END_DECLS
