#include "ps-id-map.h"

void
ps_id_map_clear (PsIdMap *self)
{
  g_free (self->slots);
  *self = (PsIdMap){ 0 };
}

void
ps_id_map_reserve (PsIdMap *self, gsize n)
{
  PsIdMap old = *self;
  gsize capacity = MAX (self->capacity, 16);

  while (n * 3 >= capacity * 2)
    capacity *= 2;
  if (capacity == old.capacity)
    return;

  self->capacity = capacity;
  self->slots = ps_new_zeroed (capacity, sizeof *self->slots);

  for (gsize i = 0; i < old.capacity; i++)
    if (old.slots[i].id_plus_one != 0)
      *ps_id_map_probe (self, old.slots[i].key) = old.slots[i];

  g_free (old.slots);
}
