#pragma once

#include "ps-id-map.h"

G_BEGIN_DECLS

typedef struct
{
  guint64 a, b;
  guint32 c, d;
} PsKey;

/* Numbers keys that are too wide for PsIdMap, from zero, in the order of their first sight. Zeroed
 * memory is an empty table. */
typedef struct
{
  PsKey *keys;
  guint32 n;

  /*< private >*/
  guint32 capacity;
  PsIdMap by_hash;
} PsKeyTable;

static inline guint64
ps_key_hash (PsKey key)
{
  return key.a + ps_hash64 (key.b + ps_hash64 (ps_pair (key.c, key.d)));
}

/* Starts the cache miss that interning @key would wait for. */
static inline void
ps_key_table_prefetch (const PsKeyTable *self, PsKey key)
{
  ps_id_map_prefetch (&self->by_hash, ps_key_hash (key));
}

guint32 ps_key_table_intern (PsKeyTable *self, PsKey key);
void ps_key_table_clear (PsKeyTable *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsKeyTable, ps_key_table_clear)

G_END_DECLS
