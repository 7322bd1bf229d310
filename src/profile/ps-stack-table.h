#pragma once

#include "ps-id-map.h"

G_BEGIN_DECLS

/* The empty stack, and the root of every table. */
#define PS_STACK_ROOT 0

typedef struct
{
  guint32 parent; /* the caller; always a lower index */
  guint32 item;
} PsStackNode;

/* Stacks interned as (parent, item), so that a whole stack is one integer. Most nodes come straight
 * after their parent. They are found there, and only the others are hashed. */
typedef struct
{
  PsStackNode *nodes;
  guint32 n;

  /*< private >*/
  guint32 capacity;
  /* Open addressing over `nodes`; the root marks a gap. The bits that ids leave over hold some of
   * the hash, so that a search seldom looks at a wrong node. */
  guint32 *index;
  guint32 id_mask;
  gsize index_size, n_indexed;
} PsStackTable;

void ps_stack_table_init (PsStackTable *self);
void ps_stack_table_clear (PsStackTable *self);
void ps_stack_table_reserve (PsStackTable *self, guint32 n);
void ps_stack_table_grow_index (PsStackTable *self);

/* Gives back the memory that only adding needs. Adding afterwards builds it again. */
void ps_stack_table_freeze (PsStackTable *self);

/* Numbers the stacks again: depth first, and the calls of each by rising item. The numbers then
 * depend only on which stacks there are. Items are below @n_items. Returns each stack's new number;
 * free it with g_free(). */
guint32 *ps_stack_table_sort (PsStackTable *self, guint32 n_items);

/* Makes @self the sorted table of the stacks in two sorted @tables. Sets @numbers to what each of
 * their stacks is here; free those with g_free(). */
void ps_stack_table_merge (PsStackTable *self, const PsStackTable tables[2], guint32 *numbers[2]);

static inline guint64
ps_stack_node_hash (PsStackNode node)
{
  return ps_hash64 (ps_pair (node.parent, node.item));
}

/* Starts the cache miss that a push would wait for. */
static inline void
ps_stack_table_prefetch (const PsStackTable *self, guint32 parent, guint32 item)
{
  if (self->index != NULL)
    __builtin_prefetch (
        &self->index[ps_stack_node_hash ((PsStackNode){ parent, item }) & (self->index_size - 1)],
        1);
}

/* Adds a stack that is known to be new. Freeze the table before the next push. */
static inline guint32
ps_stack_table_append (PsStackTable *self, guint32 parent, guint32 item)
{
  if (G_UNLIKELY (self->n >= self->capacity))
    ps_stack_table_reserve (self, self->n + 1);
  self->nodes[self->n] = (PsStackNode){ parent, item };
  return self->n++;
}

/* The stack that is @parent calling @item. */
G_ALWAYS_INLINE static inline guint32
ps_stack_table_push (PsStackTable *self, guint32 parent, guint32 item)
{
  if (parent + 1 < self->n)
    {
      const PsStackNode *node = &self->nodes[parent + 1];
      guint64 hash;
      guint32 tag;
      gsize mask, at;

      if (node->parent == parent && node->item == item)
        return parent + 1;

      if (G_UNLIKELY (self->n_indexed * 2 >= self->index_size || self->n > self->id_mask))
        ps_stack_table_grow_index (self);

      hash = ps_stack_node_hash ((PsStackNode){ parent, item });
      tag = (guint32) (hash >> 32) & ~self->id_mask;
      mask = self->index_size - 1;
      for (at = hash & mask; self->index[at] != PS_STACK_ROOT; at = (at + 1) & mask)
        {
          guint32 id = self->index[at] ^ tag;

          if (id <= self->id_mask && self->nodes[id].parent == parent &&
              self->nodes[id].item == item)
            return id;
        }

      self->index[at] = self->n | tag;
      self->n_indexed++;
    }

  return ps_stack_table_append (self, parent, item);
}

/* Pushes each of @calls, and sets @stacks to the results. It is faster than one at a time, since
 * their cache misses overlap. */
void
ps_stack_table_push_all (PsStackTable *self, const PsStackNode *calls, gsize n, guint32 *stacks);

/* Adds the stacks of @other, with each item replaced by its entry in @items. Returns what each of
 * them is here; free it with g_free(). */
guint32 *
ps_stack_table_add_table (PsStackTable *self, const PsStackTable *other, const guint32 *items);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsStackTable, ps_stack_table_clear)

G_END_DECLS
