#pragma once

#include "ps-addresses.h"
#include "ps-debug-info.h"
#include "ps-language.h"
#include "ps-parallel.h"
#include "ps-search.h"

G_BEGIN_DECLS

/* What DWARF says of a function, of which inlined copies and out-of-line bodies are instances. */
typedef struct
{
  guint64 id;           /* equal for origins that were read from the same entry */
  guint64 declaration;  /* equal for those that one entry declares, such as a constructor's forms */
  const char *mangled;  /* or NULL */
  const char *name;     /* qualified where `mangled` does not say it all */
  const char *own_name; /* with no scope */
  const char *file;     /* or NULL */
  guint32 line;
  guint32 column; /* zero where the name tells apart the functions of a line */
  PsLanguage language;
  gboolean is_external;
  gboolean is_generic; /* it stands for all the instances of a generic function */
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
  const char *callee; /* the symbol or name that a call which ends at the address is to, or NULL */
} PsSourceStack;

typedef struct
{
  guint64 start;
  const char *file; /* or NULL */
  guint32 line;
} PsLineRow;

/* A C function that may have been folded into the code at `start`. */
typedef struct
{
  guint64 start, size;
  const PsSubprogram *origin; /* NULL unless DWARF defines a function of its name */
  GArray *rows;               /* PsLineRow, rising */
  guint32 first_line;         /* of `rows`, from the declaration on */
} PsDefinition;

typedef struct
{
  const PsAddresses *addresses;
  gboolean with_lines, with_callees;
  gboolean linker_folds;   /* so that a definition may be in any unit */
  GHashTable *definitions; /* name to PsDefinition, whose answers last as the PsInlines; or NULL */
} PsInlinesQuery;

/* Takes @name. */
void
ps_inlines_query_add_definition (PsInlinesQuery *self, char *name, guint64 start, guint64 size);
void ps_inlines_query_clear (PsInlinesQuery *self);

/* The answers of DWARF for a batch of addresses. They hold on to none of the debug information. */
typedef struct
{
  PsSourceStack *stacks; /* one for each address */
  GPtrArray *memory;
  GStringChunk *strings[PS_MAX_WORKERS];
} PsInlines;

/* With no frames for any address. */
PsInlines *ps_inlines_new (guint n_addresses);

/* @binary_path says where to look for split DWARF. What cannot be read is told in @status. NULL
 * when there is nothing to be had. */
PsInlines *ps_inlines_read (PsFinder *finder,
                            PsDebugInfo *debug_info,
                            const char *binary_path,
                            const PsInlinesQuery *query,
                            PsBinaryStatus *status);
void ps_inlines_free (PsInlines *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsInlines, ps_inlines_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsInlinesQuery, ps_inlines_query_clear)

G_END_DECLS
