#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

G_BEGIN_DECLS

/* Goes through the entries below one DWARF entry, parents first, into the subtrees that the caller
 * chooses. */
typedef struct
{
  Dwarf_Die die;
  guint depth; /* zero for the root, one for its children */
  gboolean damaged;
  const guint8 *end;
} PsDieWalk;

/* @root is in the .debug_info that ends at @section_end. */
void ps_die_walk_start (PsDieWalk *self, const Dwarf_Die *root, const guint8 *section_end);

/* Moves to the first child of `die` if @descend, and otherwise past all of them. */
gboolean ps_die_walk_next (PsDieWalk *self, gboolean descend);

G_END_DECLS
