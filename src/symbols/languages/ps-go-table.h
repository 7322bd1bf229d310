#pragma once

#include "ps-elf-file.h"

G_BEGIN_DECLS

/* The table of functions that Go's runtime uses for its own tracebacks, and that stripping
 * therefore leaves in. It is immutable, so any thread may read it. Addresses are at link time, and
 * strings last as long as the table. */
typedef struct _PsGoTable PsGoTable;

/* Whether Go's linker made @file, or a part of it. */
gboolean ps_go_table_is_expected (const PsElfFile *file);

/* NULL when @file has no table of Go 1.18 or later, or a damaged one. */
PsGoTable *ps_go_table_new (const PsElfFile *file);
void ps_go_table_free (PsGoTable *self);

/* The function that holds an address, and its frame there. */
typedef struct
{
  const char *name;
  guint64 entry, end;
  guint32 size;            /* how far the stack pointer has moved since the entry */
  gboolean is_outermost;   /* stacks begin with it */
  gboolean switches_stack; /* it sets the stack pointer, so `size` may not hold */
} PsGoFrame;

/* FALSE when @address is in no Go function. */
gboolean ps_go_table_get_frame (const PsGoTable *self, guint64 address, PsGoFrame *frame);

typedef struct
{
  const char *function;
  const char *file;   /* or NULL */
  guint32 line;       /* zero when unknown */
  guint32 start_line; /* of the function; zero before Go 1.20 */
} PsGoLine;

/* Appends a PsGoLine for each function that is inlined at @address, innermost first, and then one
 * for the function that holds it. */
void ps_go_table_get_lines (const PsGoTable *self, guint64 address, GArray *lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsGoTable, ps_go_table_free)

G_END_DECLS
