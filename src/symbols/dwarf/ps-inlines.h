#pragma once

#include "ps-addresses.h"
#include "ps-background.h"
#include "ps-parallel.h"
#include "ps-search.h"

G_BEGIN_DECLS

/* What DWARF says of a function, of which inlined copies and out-of-line bodies are instances. */
typedef struct
{
  guint64 id;           /* equal for origins that were read from the same entry */
  const char *mangled;  /* or NULL */
  const char *name;     /* qualified, unless there is `mangled` */
  const char *own_name; /* with no scope */
  const char *file;     /* or NULL */
  guint32 line;
  gboolean is_external;
} PsSubprogram;

typedef struct
{
  const PsSubprogram *origin; /* NULL only in the last frame of an address */
  const char *file;           /* or NULL */
  guint32 line;
} PsSourceFrame;

typedef struct
{
  const PsSourceFrame *frames; /* innermost first; the last one is not inlined */
  guint n_frames;              /* zero when DWARF does not cover the address */
} PsSourceStack;

/* The answers of DWARF for a batch of addresses. They hold on to none of the debug information. */
typedef struct
{
  PsSourceStack *stacks; /* one for each address */
  GPtrArray *memory;
  GStringChunk *strings[PS_MAX_WORKERS];
} PsInlines;

/* With no frames for any address. */
PsInlines *ps_inlines_new (guint n_addresses);

/* @started is NULL, or what ps_dwarf_image_start() gave for @debug. @binary_path says where to look
 * for split DWARF. What cannot be read is told in @status. NULL when there is nothing to be had. */
PsInlines *ps_inlines_read (PsFinder *finder,
                            PsElfFile *debug,
                            PsBackground *started,
                            const char *binary_path,
                            const PsAddresses *addresses,
                            gboolean with_lines,
                            PsBinaryStatus *status);
void ps_inlines_free (PsInlines *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsInlines, ps_inlines_free)

G_END_DECLS
