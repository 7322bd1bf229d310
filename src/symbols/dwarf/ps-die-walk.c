#include "ps-die-walk.h"

static gboolean
fail (PsDieWalk *self)
{
  self->damaged = TRUE;
  return FALSE;
}

/* Where the unit that holds @die ends. */
static const guint8 *
get_unit_end (Dwarf_Die *die, const guint8 *section_end)
{
  Dwarf_Off start = dwarf_dieoffset (die) - dwarf_cuoffset (die);
  Dwarf_Off next;

  if (dwarf_nextcu (dwarf_cu_getdwarf (die->cu), start, &next, NULL, NULL, NULL, NULL) != 0)
    return die->addr;
  return (const guint8 *) die->addr +
         MIN (next - dwarf_dieoffset (die), (gsize) (section_end - (const guint8 *) die->addr));
}

void
ps_die_walk_start (PsDieWalk *self, const Dwarf_Die *root, const guint8 *section_end)
{
  *self = (PsDieWalk){ .die = *root };
  self->end = get_unit_end (&self->die, section_end);
}

gboolean
ps_die_walk_next (PsDieWalk *self, gboolean descend)
{
  Dwarf_Die next = { 0 };
  int result = descend ? dwarf_child (&self->die, &next) : 1;
  const guint8 *at;

  if (result < 0)
    return fail (self);
  if (result == 0)
    {
      self->depth++;
      self->die = next;
      return TRUE;
    }
  if (self->depth == 0)
    return FALSE;

  next.addr = NULL;
  result = dwarf_siblingof (&self->die, &next);
  if (result < 0 || (next.addr != NULL && next.addr <= self->die.addr))
    return fail (self);
  if (result == 0)
    {
      self->die = next;
      return TRUE;
    }

  /* libdw has left us at the zero byte that ends a list of children. To ask for the parent's
   * sibling would go through all of them again, at every level, where Clang gives no shortcut. */
  for (at = next.addr; at != NULL && at < self->end && *at == 0; at++)
    if (--self->depth == 0)
      return FALSE;
  if (at == NULL || at >= self->end)
    return FALSE;

  self->die = (Dwarf_Die){ .addr = (void *) at, .cu = self->die.cu };
  return TRUE;
}
