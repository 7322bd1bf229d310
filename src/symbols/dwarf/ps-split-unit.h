#pragma once

#include "ps-dwarf-image.h"

G_BEGIN_DECLS

/* With -gsplit-dwarf a binary keeps only skeletons of its units. The rest is in a .dwo file for
 * each, or in one .dwp package. libdw would look for them by itself, but in fewer places, with an
 * open() that blocks on a FIFO, and before 0.191 not in packages. */
typedef struct _PsSplitFiles PsSplitFiles;

/* Shared by all threads. The arguments are borrowed. */
PsSplitFiles *
ps_split_files_new (PsFinder *finder, const PsDwarfImage *image, const char *binary_path);
void ps_split_files_free (PsSplitFiles *self);

typedef struct
{
  PsDwarfImage *image;
  PsDwarf dwarf;
  Dwarf_Die die;
  Dwarf_Addr base; /* the skeleton's, from which range lists count */
} PsSplitUnit;

/* The file that @unit says the rest of it is in, or NULL when it is no skeleton. */
const char *ps_split_unit_get_name (Dwarf_Die *unit);

gboolean ps_split_unit_open (PsSplitUnit *self, PsSplitFiles *files, Dwarf_Die *skeleton);
void ps_split_unit_close (PsSplitUnit *self);

/* dwarf_ranges() for an entry of the unit. */
ptrdiff_t ps_split_unit_ranges (const PsSplitUnit *self,
                                Dwarf_Die *die,
                                ptrdiff_t offset,
                                Dwarf_Addr *base,
                                Dwarf_Addr *start,
                                Dwarf_Addr *end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PsSplitFiles, ps_split_files_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsSplitUnit, ps_split_unit_close)

G_END_DECLS
