#include "ps-key-table.h"

#include <string.h>

guint32
ps_key_table_intern (PsKeyTable *self, PsKey key)
{
  guint64 hash = ps_key_hash (key);
  guint32 id;

  /* A different key under the same hash moves this one to the next hash. */
  while ((id = ps_id_map_intern (&self->by_hash, hash++, self->n)) != self->n)
    {
      const PsKey *known = &self->keys[id];

      if (known->a == key.a && known->b == key.b && known->c == key.c && known->d == key.d)
        return id;
    }

  if (self->n == self->capacity)
    {
      g_autofree PsKey *old = self->keys;

      self->capacity = MAX (self->capacity * 2, 64);
      self->keys = ps_new_large (self->capacity, sizeof *old);
      if (old != NULL)
        memcpy (self->keys, old, self->n * sizeof *old);
    }

  self->keys[self->n] = key;
  return self->n++;
}

void
ps_key_table_clear (PsKeyTable *self)
{
  g_free (self->keys);
  ps_id_map_clear (&self->by_hash);
  *self = (PsKeyTable){ 0 };
}
