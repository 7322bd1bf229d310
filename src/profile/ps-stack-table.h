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
  guint32 *index; /* open addressing over `nodes`; the root marks a gap */
  gsize index_size, n_indexed;
} PsStackTable;

void ps_stack_table_init (PsStackTable *self);
void ps_stack_table_clear (PsStackTable *self);
void ps_stack_table_reserve (PsStackTable *self, guint32 n);
void ps_stack_table_grow_index (PsStackTable *self);

/* Gives back the memory that only adding needs. Adding afterwards builds it again. */
void ps_stack_table_freeze (PsStackTable *self);

/* The stack that is @parent calling @item. */
static inline guint32
ps_stack_table_push (PsStackTable *self, guint32 parent, guint32 item)
{
  if (parent + 1 < self->n)
    {
      const PsStackNode *node = &self->nodes[parent + 1];
      gsize mask, at;

      if (node->parent == parent && node->item == item)
        return parent + 1;

      if (G_UNLIKELY (self->n_indexed * 2 >= self->index_size))
        ps_stack_table_grow_index (self);

      mask = self->index_size - 1;
      for (at = ps_hash64 (ps_pair (parent, item)) & mask; self->index[at] != PS_STACK_ROOT;
           at = (at + 1) & mask)
        {
          node = &self->nodes[self->index[at]];
          if (node->parent == parent && node->item == item)
            return self->index[at];
        }

      self->index[at] = self->n;
      self->n_indexed++;
    }

  if (G_UNLIKELY (self->n >= self->capacity))
    ps_stack_table_reserve (self, self->n + 1);
  self->nodes[self->n] = (PsStackNode){ parent, item };
  return self->n++;
}

/* Pushes each of @calls, and sets @stacks to the results. It is faster than one at a time, since
 * their cache misses overlap. */
void
ps_stack_table_push_all (PsStackTable *self, const PsStackNode *calls, gsize n, guint32 *stacks);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsStackTable, ps_stack_table_clear)

G_END_DECLS
