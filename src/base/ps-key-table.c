#include "ps-key-table.h"

#include <string.h>

static void
grow (PsKeyTable *self)
{
  g_auto (PsKeyTable) old = *self;
  gsize mask;

  self->capacity = MAX (old.capacity * 2, 32);
  self->keys = ps_new_large (self->capacity, sizeof *self->keys);
  self->slots = ps_new_zeroed (self->capacity, 2 * sizeof *self->slots);
  mask = 2 * (gsize) self->capacity - 1;
  if (old.n > 0)
    memcpy (self->keys, old.keys, old.n * sizeof *old.keys);

  for (gsize i = 0; i < 2 * (gsize) old.capacity; i++)
    if (old.slots[i].id_plus_one != 0)
      {
        gsize at = old.slots[i].hash & mask;

        while (self->slots[at].id_plus_one != 0)
          at = (at + 1) & mask;
        self->slots[at] = old.slots[i];
      }
}

guint32
ps_key_table_intern (PsKeyTable *self, PsKey key)
{
  guint32 hash = ps_key_hash (key);
  gsize mask, at;

  if (G_UNLIKELY (self->n == self->capacity))
    grow (self);

  mask = 2 * (gsize) self->capacity - 1;
  for (at = hash & mask; self->slots[at].id_plus_one != 0; at = (at + 1) & mask)
    {
      guint32 id = self->slots[at].id_plus_one - 1;
      const PsKey *known = &self->keys[id];

      if (self->slots[at].hash == hash && known->a == key.a && known->b == key.b &&
          known->c == key.c && known->d == key.d)
        return id;
    }

  self->slots[at] = (PsKeySlot){ hash, self->n + 1 };
  self->keys[self->n] = key;
  return self->n++;
}

void
ps_key_table_clear (PsKeyTable *self)
{
  g_free (self->keys);
  g_free (self->slots);
  *self = (PsKeyTable){ 0 };
}
