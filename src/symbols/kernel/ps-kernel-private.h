#pragma once

#include "ps-binary.h"
#include "ps-kallsyms.h"
#include "ps-kernel.h"

G_BEGIN_DECLS

/* What the recording says about its kernel. */
typedef struct
{
  PsFinder *finder;
  PsBuildId build_id;
  const char *release;       /* NULL when unknown, or unfit for a file name */
  char *reference;           /* a symbol that the recorder looked up; NULL when it could not */
  guint64 reference_address; /* at run time */
} PsKernelIdentity;

/* A file that names the kernel's code: a list or an image. */
typedef struct
{
  PsKallsyms *list;
  PsBinary *image;
  PsFinder *image_finder;
  guint64 shift;      /* a run-time address less the file's */
  gboolean running;   /* the list is /proc/kallsyms */
  gboolean same_boot; /* so what is outside the image is where the list says, too */
  PsBinaryStatus status;
} PsKernelSource;

void ps_kernel_source_clear (PsKernelSource *self);

/* Each fills the status of the zeroed @source, and returns whether it found a file. An image that
 * is @certain is the one that the user named, or one on this machine with the recorded build id;
 * otherwise it is one that only has the release in its name, or one from a server. */
gboolean ps_kernel_find_list (const PsKernelIdentity *kernel, PsKernelSource *source);
gboolean
ps_kernel_find_image (const PsKernelIdentity *kernel, gboolean certain, PsKernelSource *source);

/* The build id in a file of notes under /sys; of size zero when there is none. */
PsBuildId ps_kernel_read_running_build_id (const char *path);

/* Names the addresses in @module from its own file or from the list in @source, or gives NULL. */
PsNames *ps_kernel_resolve_module (const PsKernelIdentity *kernel,
                                   const PsKernelSource *source,
                                   const PsKernelMapping *module,
                                   const guint64 *addresses,
                                   guint n,
                                   PsDetail detail,
                                   PsBinaryStatus *status);

/* Names @n rising addresses that are @shift higher than those of @binary. */
PsNames *ps_kernel_resolve_in_binary (
    PsBinary *binary, guint64 shift, const guint64 *addresses, guint n, PsDetail detail);

G_END_DECLS
