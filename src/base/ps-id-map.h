#pragma once

#include "ps-alloc.h"

G_BEGIN_DECLS

/* The id of nothing, in every table. */
#define PS_NONE G_MAXUINT32

/* A hash table from 64-bit keys to 32-bit ids, for the loops that run once for each frame, where
 * GHashTable's boxed keys and indirect calls would be most of the cost. Zeroed memory is an empty
 * map. Nothing can be removed. */
typedef struct __attribute__ ((packed, aligned (4)))
{
  guint64 key;
  guint32 id_plus_one;
} PsIdMapSlot;

typedef struct
{
  PsIdMapSlot *slots;
  gsize capacity; /* zero or a power of two */
  gsize n;
} PsIdMap;

void ps_id_map_clear (PsIdMap *self);
void ps_id_map_reserve (PsIdMap *self, gsize n);

static inline guint64
ps_pair (guint32 high, guint32 low)
{
  return (guint64) high << 32 | low;
}

static inline guint64
ps_hash64 (guint64 key)
{
  key = (key ^ key >> 32) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  key = (key ^ key >> 29) * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
  return key ^ key >> 32;
}

static inline PsIdMapSlot *
ps_id_map_probe (const PsIdMap *self, guint64 key)
{
  gsize mask = self->capacity - 1;
  gsize at = ps_hash64 (key) & mask;

  while (self->slots[at].id_plus_one != 0 && self->slots[at].key != key)
    at = (at + 1) & mask;
  return &self->slots[at];
}

/* The id of @key, or PS_NONE. */
static inline guint32
ps_id_map_get (const PsIdMap *self, guint64 key)
{
  return self->n > 0 ? ps_id_map_probe (self, key)->id_plus_one - 1 : PS_NONE;
}

/* The id that @key already has, or else @fresh_id, which it has from now on. */
static inline guint32
ps_id_map_intern (PsIdMap *self, guint64 key, guint32 fresh_id)
{
  PsIdMapSlot *slot;

  if (G_UNLIKELY (self->n * 3 >= self->capacity * 2))
    ps_id_map_reserve (self, self->n + 1);

  slot = ps_id_map_probe (self, key);
  if (slot->id_plus_one == 0)
    {
      *slot = (PsIdMapSlot){ key, fresh_id + 1 };
      self->n++;
    }
  return slot->id_plus_one - 1;
}

static inline void
ps_id_map_set (PsIdMap *self, guint64 key, guint32 id)
{
  if (ps_id_map_intern (self, key, id) != id)
    ps_id_map_probe (self, key)->id_plus_one = id + 1;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsIdMap, ps_id_map_clear)

G_END_DECLS
