#include "ps-stack-table.h"

#define LOOK_AHEAD ((gsize) 8)

void
ps_stack_table_init (PsStackTable *self)
{
  *self = (PsStackTable){ .nodes = g_new (PsStackNode, 1), .n = 1 };
  self->nodes[PS_STACK_ROOT] = (PsStackNode){ PS_STACK_ROOT, PS_NONE };
}

void
ps_stack_table_clear (PsStackTable *self)
{
  g_free (self->nodes);
  g_free (self->index);
  *self = (PsStackTable){ 0 };
}

void
ps_stack_table_reserve (PsStackTable *self, guint32 n)
{
  guint32 capacity = MAX (self->capacity, 64);

  /* The loader refuses recordings long before this. */
  g_assert (n <= 1u << 31);

  while (capacity < MAX (n, self->n))
    capacity *= 2;
  self->capacity = capacity;
  self->nodes = g_renew (PsStackNode, self->nodes, capacity);
}

void
ps_stack_table_grow_index (PsStackTable *self)
{
  gsize mask;

  self->n_indexed = 0;
  for (guint32 i = 1; i < self->n; i++)
    self->n_indexed += self->nodes[i].parent + 1 != i;

  /* Growing with the nodes too keeps these passes linear. */
  self->index_size = 64;
  while (self->index_size < MAX (self->n_indexed * 4, self->n / 8))
    self->index_size *= 2;

  g_free (self->index);
  self->index = ps_new_zeroed (self->index_size, sizeof *self->index);
  mask = self->index_size - 1;

  for (guint32 i = 1; i < self->n; i++)
    if (self->nodes[i].parent + 1 != i)
      {
        gsize at = ps_hash64 (ps_pair (self->nodes[i].parent, self->nodes[i].item)) & mask;

        while (self->index[at] != PS_STACK_ROOT)
          at = (at + 1) & mask;
        self->index[at] = i;
      }
}

static inline const guint32 *
first_slot (const PsStackTable *self, PsStackNode call)
{
  return &self->index[ps_hash64 (ps_pair (call.parent, call.item)) & (self->index_size - 1)];
}

void
ps_stack_table_push_all (PsStackTable *self, const PsStackNode *calls, gsize n, guint32 *stacks)
{
  for (gsize i = 0; i < n; i++)
    {
      if (self->index != NULL && i + 2 * LOOK_AHEAD < n)
        {
          __builtin_prefetch (first_slot (self, calls[i + 2 * LOOK_AHEAD]));
          __builtin_prefetch (&self->nodes[*first_slot (self, calls[i + LOOK_AHEAD])]);
          __builtin_prefetch (&self->nodes[calls[i + LOOK_AHEAD].parent + 1]);
        }
      stacks[i] = ps_stack_table_push (self, calls[i].parent, calls[i].item);
    }
}

void
ps_stack_table_freeze (PsStackTable *self)
{
  g_clear_pointer (&self->index, g_free);
  self->nodes = g_renew (PsStackNode, self->nodes, self->n);
  self->capacity = 0;
  self->index_size = self->n_indexed = 0;
}
