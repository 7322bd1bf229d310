#include "ps-calls.h"

#include "ps-parallel.h"

#define BATCH 512

/* The calls that a stack's samples are charged to. */
typedef struct
{
  guint32 total, self;
} Charge;

typedef struct
{
  PsCost self, total;
} Costs;

typedef struct
{
  const PsSelection *selection;
  const guint8 *reaching; /* for each of the profile's paths, whether it can have a place */
  const Charge *charges;  /* for each stack */
  guint32 n_calls;
  Costs *costs[PS_MAX_WORKERS];
} Sums;

static guint32
add_call (GArray *calls, guint32 parent, guint32 place, guint32 waiter)
{
  PsCall *caller = &g_array_index (calls, PsCall, parent);
  PsCall call = { place, parent, 0, caller->first_child, waiter };

  caller->first_child = calls->len;
  g_array_append_val (calls, call);
  return calls->len - 1;
}

/* A wait's own leaf is in no function. Its self cost goes to a call of its own, at the place of the
 * frame that waited. */
static void
charge_wait (const PsSelection *selection,
             guint32 stack,
             const guint32 *place_of,
             GArray *calls,
             Charge *charge)
{
  const PsProfile *profile = selection->profile;
  guint32 waiter = ps_stack_find_charged (profile, stack, selection->spec->inlines);

  for (PsFrameIter it = ps_frame_iter (profile, stack, selection->spec->inlines);
       waiter != PS_NONE && ps_frame_iter_next (&it);)
    if (it.frame->function == waiter)
      {
        guint32 place = place_of[it.site->location];

        charge->self = place != PS_NONE
                           ? add_call (calls, charge->total, place, it.frame - profile->frames)
                           : 0;
        return;
      }
}

static Charge *
find_calls (const PsSelection *selection,
            const guint32 *place_of,
            const guint8 *owners,
            GArray *calls)
{
  const PsProfile *profile = selection->profile;
  gboolean has_waits = selection->samples != &profile->samples;
  const PsStackTable *stacks = &profile->stacks;
  g_autofree guint8 *owned = owners != NULL ? ps_new_zeroed (stacks->n, sizeof *owned) : NULL;
  Charge *charges = ps_new_large (stacks->n, sizeof *charges);

  charges[PS_STACK_ROOT] = (Charge){ 0 };
  for (guint32 stack = 1; stack < stacks->n; stack++)
    {
      guint32 parent = stacks->nodes[stack].parent;
      guint32 location = profile->sites[stacks->nodes[stack].item].location;
      Charge charge = { charges[parent].total, 0 };

      if (place_of[location] != PS_NONE)
        charge.total = charge.self = add_call (calls, charge.total, place_of[location], PS_NONE);

      if (owned != NULL)
        {
          owned[stack] = owners[location] || owned[parent];
          if (!owners[location] && owned[parent])
            charge.self = charges[parent].self;
        }
      if (has_waits && charge.total != 0 && ps_function_is_wait (stacks->nodes[stack].item))
        charge_wait (selection, stack, place_of, calls, &charge);
      charges[stack] = charge;
    }

  return charges;
}

static guint8 *
find_reaching_paths (const PsStackTable *paths, const guint8 *functions)
{
  guint8 *reaching = ps_new_zeroed (paths->n, sizeof *reaching);

  for (guint32 i = 1; i < paths->n; i++)
    reaching[i] =
        reaching[paths->nodes[i].parent] | functions[PS_PATH_FUNCTION (paths->nodes[i].item)];
  return reaching;
}

/* Paths fit in the cache and stacks do not, so rows are sifted by their paths first. */
static void
add_rows (const guint32 *rows, guint n, guint worker, gpointer data)
{
  Sums *self = data;
  const PsSamples samples = *self->selection->samples;
  const guint8 *reaching = self->reaching;

  if (self->costs[worker] == NULL)
    self->costs[worker] = ps_new_zeroed (self->n_calls, sizeof (Costs));

  for (guint first = 0; first < n; first += BATCH)
    {
      guint32 sifted[BATCH];
      guint n_sifted = 0;

      for (guint i = first; i < MIN (first + BATCH, n); i++)
        {
          sifted[n_sifted] = rows[i];
          n_sifted += reaching[samples.path[rows[i]]];
        }

      for (guint i = 0; i < n_sifted; i++)
        {
          Charge charge = self->charges[samples.stack[sifted[i]]];
          PsCost cost = ps_selection_row_cost (self->selection, sifted[i]);

          ps_cost_add (&self->costs[worker][charge.self].self, cost);
          ps_cost_add (&self->costs[worker][charge.total].total, cost);
        }
    }
}

GArray *
ps_calls_new (const PsSelection *selection,
              const guint32 *place_of,
              const guint8 *functions,
              const guint8 *owners)
{
  GArray *array = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PsCall)), 1);
  g_autofree Charge *charges = find_calls (selection, place_of, owners, array);
  g_autofree guint8 *reaching = find_reaching_paths (&selection->profile->paths, functions);
  PsCall *calls = &g_array_index (array, PsCall, 0);
  Sums sums = { selection, reaching, charges, array->len };

  ps_selection_foreach_rows (selection, add_rows, &sums);
  for (guint worker = 0; worker < PS_MAX_WORKERS; worker++)
    {
      g_autofree Costs *costs = sums.costs[worker];

      for (guint32 i = 1; costs != NULL && i < sums.n_calls; i++)
        {
          ps_cost_add (&calls[i].self, costs[i].self);
          ps_cost_add (&calls[i].total, costs[i].total);
        }
    }

  for (guint32 i = sums.n_calls; i-- > 1;)
    if (calls[i].parent != 0)
      ps_cost_add (&calls[calls[i].parent].total, calls[i].total);
  return array;
}
