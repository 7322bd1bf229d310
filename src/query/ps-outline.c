#include "ps-outline.h"

PsCost *
ps_sum_totals (const PsStackTable *table, const PsCost *costs)
{
  PsCost *totals =
      memcpy (ps_new_large (table->n, sizeof *totals), costs, table->n * sizeof *costs);

  for (guint32 i = table->n - 1; i > PS_STACK_ROOT; i--)
    ps_cost_add (&totals[table->nodes[i].parent], totals[i]);
  return totals;
}

PsCost *
ps_charge_waits (const PsSelection *selection)
{
  PsCost *costs;

  if (selection->samples == &selection->profile->samples)
    return NULL;

  costs = g_new0 (PsCost, selection->paths->n);
  for (guint32 i = 0; i < selection->paths->n; i++)
    if (selection->self[i].samples > 0)
      ps_cost_add (&costs[ps_selection_find_charged (selection, i)], selection->self[i]);
  return costs;
}

void
ps_outline_init (PsOutline *self,
                 const PsStackTable *table,
                 const PsCost *costs,
                 const PsCost *totals)
{
  *self = (PsOutline){ table, costs, totals };
  if (totals == NULL)
    self->total = self->own_total = ps_sum_totals (table, costs);
}

void
ps_outline_link (PsOutline *self)
{
  self->first_child = ps_new_zeroed (self->table->n, sizeof (guint32));
  self->next_sibling = ps_new_zeroed (self->table->n, sizeof (guint32));

  for (guint32 i = self->table->n - 1; i > PS_STACK_ROOT; i--)
    if (self->total[i].samples > 0)
      {
        guint32 parent = self->table->nodes[i].parent;

        self->next_sibling[i] = self->first_child[parent];
        self->first_child[parent] = i;
      }
}

void
ps_outline_clear (PsOutline *self)
{
  g_free (self->own_total);
  g_free (self->first_child);
  g_free (self->next_sibling);
  *self = (PsOutline){ 0 };
}

/* A stack that has a key, at its place in depth-first order. Those below it come next, up to `end`.
 */
typedef struct
{
  guint32 stack, end;
} Visit;

/* Following the links would be one cache miss after another. These passes go in table order. */
static Visit *
order_keyed_stacks (const PsOutline *self, const guint32 *keys, guint32 *n_visits)
{
  const PsStackNode *nodes = self->table->nodes;
  /* First how many visits each stack spans, then the place for its next child. */
  g_autofree guint32 *numbers = ps_new_zeroed (self->table->n, sizeof *numbers);
  Visit *visits;

  for (guint32 i = self->table->n - 1; i > PS_STACK_ROOT; i--)
    if (self->total[i].samples > 0)
      {
        numbers[i] += keys[i] != PS_NONE;
        numbers[nodes[i].parent] += numbers[i];
      }

  *n_visits = numbers[PS_STACK_ROOT];
  visits = ps_new_zeroed (*n_visits, sizeof *visits);
  numbers[PS_STACK_ROOT] = 0;

  for (guint32 i = 1; i < self->table->n; i++)
    if (numbers[i] > 0)
      {
        guint32 start = numbers[nodes[i].parent], end = start + numbers[i];

        numbers[nodes[i].parent] = end;
        if (keys[i] != PS_NONE)
          visits[start++] = (Visit){ i, end };
        numbers[i] = start;
      }

  return visits;
}

void
ps_outline_sum (
    const PsOutline *self, const guint32 *keys, guint32 n_keys, PsCost *selves, PsCost *totals)
{
  g_autofree guint32 *open_until = g_new0 (guint32, n_keys + 1);
  guint32 n;
  g_autofree Visit *visits = order_keyed_stacks (self, keys, &n);

  for (guint32 i = 0; i < n; i++)
    {
      guint32 stack = visits[i].stack, key = keys[stack];

      ps_cost_add (&selves[key], self->self[stack]);
      if (i >= open_until[key])
        {
          ps_cost_add (&totals[key], self->total[stack]);
          open_until[key] = visits[i].end;
        }
    }
}
