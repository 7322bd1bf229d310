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
  if (capacity > self->capacity)
    {
      g_autofree PsStackNode *old = self->nodes;

      self->nodes = memcpy (ps_new_large (capacity, sizeof *old), old, self->n * sizeof *old);
      self->capacity = capacity;
    }
}

static inline guint32 *
first_slot (const PsStackTable *self, PsStackNode call)
{
  return &self->index[ps_stack_node_hash (call) & (self->index_size - 1)];
}

void
ps_stack_table_grow_index (PsStackTable *self)
{
  gsize mask;

  self->n_indexed = 0;
  for (guint32 i = 1; i < self->n; i++)
    self->n_indexed += self->nodes[i].parent + 1 != i;

  /* Growing with the nodes too keeps these passes linear. Room that was reserved will be used. */
  self->index_size = 64;
  while (self->index_size < MAX (self->n_indexed * 4, MAX (self->n, self->capacity) / 2))
    self->index_size *= 2;
  self->id_mask = MIN (self->index_size * 16 - 1, G_MAXUINT32);

  g_free (self->index);
  self->index = ps_new_zeroed (self->index_size, sizeof *self->index);
  mask = self->index_size - 1;

  for (guint32 i = 1; i < self->n; i++)
    {
      guint64 hash = ps_stack_node_hash (self->nodes[i]);
      gsize at = hash & mask;

      if (i + 2 * LOOK_AHEAD < self->n)
        __builtin_prefetch (first_slot (self, self->nodes[i + 2 * LOOK_AHEAD]));
      if (self->nodes[i].parent + 1 == i)
        continue;

      while (self->index[at] != PS_STACK_ROOT)
        at = (at + 1) & mask;
      self->index[at] = i | ((guint32) (hash >> 32) & ~self->id_mask);
    }
}

void
ps_stack_table_push_all (PsStackTable *self, const PsStackNode *calls, gsize n, guint32 *stacks)
{
  for (gsize i = 0; i < n; i++)
    {
      if (self->index != NULL && i + 4 * LOOK_AHEAD < n)
        {
          PsStackNode near = calls[i + 2 * LOOK_AHEAD];

          __builtin_prefetch (first_slot (self, calls[i + 4 * LOOK_AHEAD]));
          __builtin_prefetch (&self->nodes[*first_slot (self, near) & self->id_mask]);
          __builtin_prefetch (&self->nodes[near.parent + 1]);
        }
      stacks[i] = ps_stack_table_push (self, calls[i].parent, calls[i].item);
    }
}

guint32 *
ps_stack_table_add_table (PsStackTable *self, const PsStackTable *other, const guint32 *items)
{
  guint32 *stacks = ps_new_zeroed (other->n, sizeof *stacks);

  for (guint32 i = 1; i < other->n; i++)
    {
      if (self->index != NULL && i + 4 * LOOK_AHEAD < other->n)
        {
          PsStackNode far = other->nodes[i + 4 * LOOK_AHEAD],
                      near = other->nodes[i + 2 * LOOK_AHEAD];

          far = (PsStackNode){ stacks[far.parent], items[far.item] };
          near = (PsStackNode){ stacks[near.parent], items[near.item] };
          __builtin_prefetch (first_slot (self, far));
          __builtin_prefetch (&self->nodes[*first_slot (self, near) & self->id_mask]);
          __builtin_prefetch (&self->nodes[near.parent + 1]);
        }
      stacks[i] =
          ps_stack_table_push (self, stacks[other->nodes[i].parent], items[other->nodes[i].item]);
    }

  return stacks;
}

/* All stacks but the root, by rising item. */
static guint32 *
list_by_item (const PsStackTable *self, guint32 n_items)
{
  g_autofree guint32 *places = ps_new_zeroed (n_items + 1, sizeof *places);
  guint32 *list = ps_new_large (self->n, sizeof *list);

  for (guint32 i = 1; i < self->n; i++)
    places[self->nodes[i].item + 1]++;
  for (guint32 item = 1; item < n_items; item++)
    places[item] += places[item - 1];
  for (guint32 i = 1; i < self->n; i++)
    list[places[self->nodes[i].item]++] = i;
  return list;
}

/* Following links down the tree would be one cache miss after another. In these passes the misses
 * overlap. */
guint32 *
ps_stack_table_sort (PsStackTable *self, guint32 n_items)
{
  /* First how many stacks lie below each, then how far it is from its parent, then its number. */
  guint32 *numbers = ps_new_zeroed (self->n, sizeof *numbers);
  g_autofree guint32 *taken = ps_new_zeroed (self->n, sizeof *taken);
  g_autofree guint32 *by_item = list_by_item (self, n_items);
  g_autofree PsStackNode *nodes = self->nodes;

  for (guint32 i = self->n - 1; i > PS_STACK_ROOT; i--)
    numbers[nodes[i].parent] += numbers[i] + 1;

  for (guint32 k = 0; k + 1 < self->n; k++)
    {
      guint32 i = by_item[k], below = numbers[i];

      numbers[i] = taken[nodes[i].parent] + 1;
      taken[nodes[i].parent] += below + 1;
    }

  self->nodes = ps_new_large (self->n, sizeof *nodes);
  self->nodes[PS_STACK_ROOT] = nodes[PS_STACK_ROOT];
  numbers[PS_STACK_ROOT] = PS_STACK_ROOT;
  for (guint32 i = 1; i < self->n; i++)
    {
      numbers[i] += numbers[nodes[i].parent];
      self->nodes[numbers[i]] = (PsStackNode){ numbers[nodes[i].parent], nodes[i].item };
    }

  ps_stack_table_freeze (self);
  return numbers;
}

/* In depth-first order, the calls of a deeper stack come first. */
static inline guint64
get_rank (const PsStackTable *table, const guint32 *numbers, guint32 stack)
{
  return stack < table->n ? ps_pair (~numbers[table->nodes[stack].parent], table->nodes[stack].item)
                          : G_MAXUINT64;
}

void
ps_stack_table_merge (PsStackTable *self, const PsStackTable tables[2], guint32 *numbers[2])
{
  const PsStackTable a = tables[0], b = tables[1];
  guint32 *of_a = numbers[0] = ps_new_large (a.n + 1, sizeof (guint32));
  guint32 *of_b = numbers[1] = ps_new_large (b.n + 1, sizeof (guint32));
  PsStackNode *nodes = ps_new_large ((gsize) a.n + b.n, sizeof *nodes);
  guint32 n = 1;

  nodes[PS_STACK_ROOT] = a.nodes[PS_STACK_ROOT];
  of_a[PS_STACK_ROOT] = of_b[PS_STACK_ROOT] = PS_STACK_ROOT;

  /* The stack that is not taken is given its number again later, so that nothing branches. */
  for (guint32 i = 1, k = 1; i < a.n || k < b.n; n++)
    {
      guint64 in_a = get_rank (&a, of_a, i), in_b = get_rank (&b, of_b, k);
      guint64 first = MIN (in_a, in_b);

      nodes[n] = (PsStackNode){ ~(guint32) (first >> 32), (guint32) first };
      of_a[i] = of_b[k] = n;
      i += in_a == first;
      k += in_b == first;
    }

  *self = (PsStackTable){ g_renew (PsStackNode, nodes, n), n };
}

void
ps_stack_table_freeze (PsStackTable *self)
{
  g_clear_pointer (&self->index, g_free);
  self->nodes = g_renew (PsStackNode, self->nodes, self->n);
  self->capacity = 0;
  self->index_size = self->n_indexed = 0;
}
