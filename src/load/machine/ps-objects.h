#pragma once

#include "ps-jit.h"
#include "ps-kernel.h"
#include "ps-profile.h"
#include "ps-unwinder.h"

G_BEGIN_DECLS

/* Something that a recording maps, and the source of its names. Those that are hit become dsos. */
typedef struct
{
  PsDsoKind kind;
  const char *name, *path; /* raw bytes */
  PsBuildId build_id;
  PsBinary *binary;       /* FILE */
  PsKernelMapping module; /* MODULE, and the place of a BPF program */
  PsMappedFile mapped;    /* FILE, and the process of a JIT */
  PsJit *jit;
} PsObject;

/* Object 0 is "[unknown]". */
typedef struct _PsObjects PsObjects;

/* @finder is borrowed. */
PsObjects *ps_objects_new (PsFinder *finder);
void ps_objects_free (PsObjects *self);

/* The object that an MMAP or KSYMBOL record maps. Its name must stay where it is, unchanged. */
guint32 ps_objects_add (PsObjects *self, const PsSideBand *record);

/* ps_binary_search_again() for every binary. */
gboolean ps_objects_search_again (PsObjects *self);

/* Ends the adding. From here on any thread may use @self. */
void ps_objects_finish (PsObjects *self, gboolean clock_is_monotonic);

guint32 ps_objects_get_n (const PsObjects *self);
PsKernel *ps_objects_get_kernel (const PsObjects *self);
const PsObject *ps_objects_get (const PsObjects *self, guint32 id);

/* Names @n distinct, rising offsets of object @id, and fills @status. */
PsNames *ps_objects_resolve (const PsObjects *self,
                             guint32 id,
                             const guint64 *offsets,
                             guint n,
                             PsDetail detail,
                             PsBinaryStatus *status);

G_END_DECLS
