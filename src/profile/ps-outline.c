#include "ps-outline.h"

void
ps_outline_init (PsOutline *self, const PsStackTable *table, const PsCost *costs)
{
  *self = (PsOutline){ table, costs, g_memdup2 (costs, table->n * sizeof *costs),
                       g_new0 (guint32, table->n), g_new0 (guint32, table->n) };

  for (guint32 i = table->n - 1; i > PS_STACK_ROOT; i--)
    {
      guint32 parent = table->nodes[i].parent;

      if (self->total[i].samples == 0)
        continue;

      ps_cost_add (&self->total[parent], self->total[i]);
      self->next_sibling[i] = self->first_child[parent];
      self->first_child[parent] = i;
    }
}

void
ps_outline_clear (PsOutline *self)
{
  g_free (self->total);
  g_free (self->first_child);
  g_free (self->next_sibling);
  *self = (PsOutline){ 0 };
}

void
ps_outline_sum (
    const PsOutline *self, const guint32 *keys, guint32 n_keys, PsCost *selves, PsCost *totals)
{
  g_autofree guint32 *open = g_new0 (guint32, n_keys + 1); /* how often each is on the stack */
  guint32 at = self->first_child[PS_STACK_ROOT];

  while (at != PS_STACK_ROOT)
    {
      if (keys[at] != PS_NONE)
        {
          ps_cost_add (&selves[keys[at]], self->self[at]);
          if (open[keys[at]]++ == 0)
            ps_cost_add (&totals[keys[at]], self->total[at]);
        }

      if (self->first_child[at] != PS_STACK_ROOT)
        {
          at = self->first_child[at];
          continue;
        }

      for (; at != PS_STACK_ROOT; at = self->table->nodes[at].parent)
        {
          if (keys[at] != PS_NONE)
            open[keys[at]]--;

          if (self->next_sibling[at] != PS_STACK_ROOT)
            {
              at = self->next_sibling[at];
              break;
            }
        }
    }
}
