#pragma once

#include "ps-inlines.h"
#include "ps-line-table.h"

G_BEGIN_DECLS

/* Reads the names and places of functions through one libdw handle, on that handle's thread. */
typedef struct _PsSubprograms PsSubprograms;

/* What it returns is kept in @memory, for g_free(), and in @strings. @skeleton is NULL unless the
 * entries will come from its split unit. */
PsSubprograms *ps_subprograms_new (const PsDwarfImage *image,
                                   const PsDwarf *dwarf,
                                   Dwarf_Die *skeleton,
                                   GPtrArray *memory,
                                   GStringChunk *strings);
void ps_subprograms_free (PsSubprograms *self);

/* The function of which @die is a body or an inlined copy. NULL when its name cannot be read. */
const PsSubprogram *ps_subprograms_get (PsSubprograms *self, Dwarf_Die *die);

/* The symbol of the function that @die defines or declares; failing that its name, or NULL. */
const char *ps_subprograms_get_symbol (PsSubprograms *self, Dwarf_Die *die);

/* The line table that the entries of @unit refer to, or NULL. */
PsLineTable *ps_subprograms_get_line_table (PsSubprograms *self, Dwarf_CU *unit);

/* The file that @attribute, which may be NULL, refers to; or NULL. */
const char *ps_subprograms_get_file (PsSubprograms *self, Dwarf_Attribute *attribute);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSubprograms, ps_subprograms_free)

G_END_DECLS
