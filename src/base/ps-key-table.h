#pragma once

#include "ps-id-map.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 a, b;
  guint32 c, d;
} PsKey;

typedef struct
{
  guint32 hash, id_plus_one;
} PsKeySlot;

/* Numbers keys that are too wide for PsIdMap, from zero, in the order of their first sight. Zeroed
 * memory is an empty table. */
typedef struct
{
  PsKey *keys;
  guint32 n;

  /*< private >*/
  guint32 capacity; /* zero or a power of two */
  PsKeySlot *slots; /* twice as many */
} PsKeyTable;

static inline guint32
ps_key_hash (PsKey key)
{
  return ps_hash64 (key.a + key.b * G_GUINT64_CONSTANT (0xc2b2ae3d27d4eb4f) +
                    ps_pair (key.c, key.d) * G_GUINT64_CONSTANT (0x165667b19e3779f9));
}

/* Starts the cache miss that interning @key would wait for. */
static inline void
ps_key_table_prefetch (const PsKeyTable *self, PsKey key)
{
  if (self->capacity > 0)
    __builtin_prefetch (&self->slots[ps_key_hash (key) & (2 * (gsize) self->capacity - 1)], 1);
}

guint32 ps_key_table_intern (PsKeyTable *self, PsKey key);
void ps_key_table_clear (PsKeyTable *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsKeyTable, ps_key_table_clear)

G_END_DECLS
