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

/* Stacks interned as (parent, item), so that a whole stack is one integer. */
typedef struct
{
  PsStackNode *nodes;
  guint32 n;

  /*< private >*/
  guint32 capacity;
  guint32 *index; /* open addressing over `nodes`, twice `capacity` long; the root marks a gap */
} PsStackTable;

void ps_stack_table_init (PsStackTable *self);
void ps_stack_table_clear (PsStackTable *self);
void ps_stack_table_reserve (PsStackTable *self, guint32 n);

/* Gives back the memory that only adding needs. Adding afterwards builds it again. */
void ps_stack_table_freeze (PsStackTable *self);

/* The stack that is @parent calling @item. */
static inline guint32
ps_stack_table_push (PsStackTable *self, guint32 parent, guint32 item)
{
  gsize mask, at;

  if (G_UNLIKELY (self->n >= self->capacity))
    ps_stack_table_reserve (self, self->n + 1);

  mask = (gsize) self->capacity * 2 - 1;
  for (at = ps_hash64 (ps_pair (parent, item)) & mask; self->index[at] != PS_STACK_ROOT;
       at = (at + 1) & mask)
    {
      const PsStackNode *node = &self->nodes[self->index[at]];

      if (node->parent == parent && node->item == item)
        return self->index[at];
    }

  self->nodes[self->n] = (PsStackNode){ parent, item };
  self->index[at] = self->n;
  return self->n++;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PsStackTable, ps_stack_table_clear)

G_END_DECLS
