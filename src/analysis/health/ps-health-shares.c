#include "ps-health-shares.h"

#include "ps-origin.h"
#include "ps-outline.h"
#include "ps-parallel.h"

/* Shares are summed as integers, so that the result does not depend on the number of threads. This
 * is the whole. */
#define WHOLE 1e18

/* Each block of rows is summed into a table of its own, which must be worth its memory. */
#define ROWS_PER_PATH 4
#define LEAST_ROWS (1 << 16)
#define BATCH 128

typedef struct
{
  /* The second is of frame-pointer chains that had room for more, or else of failed unwinding. */
  guint64 by_ended[2];
} PathSum;

typedef struct
{
  PathSum *paths;
  guint64 ends[PS_N_STACK_ENDS];
  guint64 lost_callers;
} Sums;

typedef struct
{
  const PsProfile *profile;
  guint32 event;
  double per_period, per_sample; /* one of them is zero */
  guint8 is_ended[PS_N_STACK_ENDS];
  const guint8 *lost_caller; /* for each stack; NULL when none has */
  guint n_blocks;
  Sums sums[PS_MAX_WORKERS];
} Summing;

/* What a path's user frames look like, from the outermost in. */
typedef struct
{
  guint32 outermost_dso; /* of the first one that is mapped */
  guint8 n_mapped;       /* counted up to 3 */
  guint8 has_stray;      /* an unmapped one lies outside all the mapped ones */
  guint8 has_start;      /* one is where programs or threads start */
} Chain;

gboolean
ps_stack_end_is_failure (PsStackEnd end)
{
  return end >= PS_STACK_END_NO_COPY && end != PS_STACK_END_OTHER_STACK;
}

/* A system C library has no frame pointers either, so a good chain ends in it, one frame above
 * main() or the thread's function, and often with one stray entry after that. */
static gboolean
looks_broken (const PsProfile *profile, const Chain *chain)
{
  if (chain->n_mapped == 0 || chain->has_start)
    return FALSE;
  return chain->n_mapped == 1 || (profile->dsos[chain->outermost_dso].origin == PS_ORIGIN_SYSTEM
                                      ? chain->n_mapped < 3 && !chain->has_stray
                                      : chain->has_stray);
}

static void
measure_chains (PsHealthShares *self, const PathSum *sums, gboolean by_frame_pointers)
{
  const PsProfile *profile = self->profile;
  g_autofree Chain *chains = ps_new_zeroed (profile->paths.n, sizeof *chains);
  g_autofree guint8 *starts = g_new (guint8, profile->n_functions);

  for (guint32 i = 0; i < profile->n_functions; i++)
    starts[i] = ps_is_start_up_function (profile->functions[i].name) ||
                g_str_equal (profile->functions[i].name, "main");

  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsStackNode *node = &profile->paths.nodes[i];
      const PsFunction *function = &profile->functions[PS_PATH_FUNCTION (node->item)];
      double ended = (double) sums[i].by_ended[TRUE] / WHOLE;
      Chain chain = chains[node->parent];

      if (function->dso == 0)
        chain.has_stray |= chain.n_mapped == 0;
      else if (function->origin != PS_ORIGIN_KERNEL && !PS_PATH_INLINED (node->item) &&
               !PS_PATH_INFERRED (node->item))
        {
          if (chain.n_mapped == 0)
            chain.outermost_dso = function->dso;
          chain.n_mapped = MIN (chain.n_mapped + 1, 3);
          chain.has_start |= starts[PS_PATH_FUNCTION (node->item)];
        }

      chains[i] = chain;
      if (!by_frame_pointers)
        self->dsos[chain.outermost_dso].stops += ended;
      else if (ended > 0 && looks_broken (profile, &chain))
        {
          self->broken_chains += ended;
          self->dsos[chain.outermost_dso].breaks += ended;
        }
    }
}

/* Totals are summed over the paths of binaries, which are few. */
static void
measure_dsos (PsHealthShares *self, const PathSum *sums)
{
  const PsProfile *profile = self->profile;
  g_autofree guint32 *places = ps_new_large (profile->paths.n, sizeof *places);
  g_autoptr (GArray) costs = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PsCost)), 1);
  g_autofree PsCost *selves = g_new0 (PsCost, profile->n_dsos);
  g_autofree PsCost *totals = g_new0 (PsCost, profile->n_dsos);
  g_autofree guint32 *dsos = NULL;
  g_auto (PsStackTable) table = { 0 };
  g_auto (PsOutline) outline = { 0 };

  ps_stack_table_init (&table);
  places[PS_STACK_ROOT] = PS_STACK_ROOT;
  self->paths[PS_STACK_ROOT] = 0;
  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsStackNode *node = &profile->paths.nodes[i];
      const PsFunction *function = &profile->functions[PS_PATH_FUNCTION (node->item)];
      guint64 all = sums[i].by_ended[FALSE] + sums[i].by_ended[TRUE];
      guint32 place = places[node->parent];

      if (table.nodes[place].item != function->dso)
        place = ps_stack_table_push (&table, place, function->dso);
      if (place == costs->len)
        g_array_set_size (costs, place + 1);
      ps_cost_add (&g_array_index (costs, PsCost, place), (PsCost){ all > 0, all });
      places[i] = place;

      self->paths[i] = (double) all / WHOLE;
      if (!function->named)
        self->dsos[function->dso].unnamed += self->paths[i];
    }

  dsos = g_new (guint32, table.n);
  for (guint32 i = 0; i < table.n; i++)
    dsos[i] = table.nodes[i].item;
  ps_outline_init (&outline, &table, &g_array_index (costs, PsCost, 0), NULL);
  ps_outline_sum (&outline, dsos, profile->n_dsos, selves, totals);

  for (guint32 i = 0; i < profile->n_dsos; i++)
    {
      self->dsos[i].self = (double) selves[i].period / WHOLE;
      self->dsos[i].total = (double) totals[i].period / WHOLE;
    }
}

/* For each stack, whether its innermost user frame has lost its caller. NULL when none has. */
static guint8 *
find_lost_callers (const PsProfile *profile)
{
  g_autofree guint8 *in_kernel = g_new (guint8, profile->n_sites);
  gboolean any = FALSE;
  guint8 *lost;

  for (guint32 i = 0; i < profile->n_sites; i++)
    {
      any |= profile->sites[i].hides_caller;
      in_kernel[i] =
          profile->dsos[ps_profile_site_location (profile, i)->dso].origin == PS_ORIGIN_KERNEL;
    }

  if (!any)
    return NULL;

  lost = g_new0 (guint8, profile->stacks.n);
  for (guint32 i = 1; i < profile->stacks.n; i++)
    {
      const PsStackNode *node = &profile->stacks.nodes[i];

      if (in_kernel[node->item])
        lost[i] = lost[node->parent];
      else if (profile->sites[node->item].hides_caller)
        lost[i] = node->parent == PS_STACK_ROOT ||
                  !profile->sites[profile->stacks.nodes[node->parent].item].inferred;
    }

  return lost;
}

/* Finding all the places before adding to any lets their cache misses overlap. */
static void
sum_batch (const Summing *self, guint32 first, guint n, Sums *sums)
{
  const PsSamples samples = self->profile->samples;
  const PsEvent *events = self->profile->events;
  guint64 *places[BATCH], shares[BATCH], lost = 0, like_first = 0;
  const guint8 *ends = &samples.stack_end[first];

  for (guint i = 0; i < n; i++)
    {
      guint32 row = first + i;
      double scaled = (double) samples.period[row] * self->per_period + self->per_sample;

      shares[i] =
          events[samples.event[row]].whole == self->event ? (gint64) MIN (scaled, WHOLE) : 0;
      places[i] = &sums->paths[samples.path[row]].by_ended[self->is_ended[ends[i]]];
      __builtin_prefetch (places[i], 1);
      if (self->lost_caller != NULL)
        lost += shares[i] * self->lost_caller[samples.stack[row]];
    }

  for (guint i = 0; i < n; i++)
    {
      *places[i] += shares[i];
      if (G_LIKELY (ends[i] == ends[0]))
        like_first += shares[i];
      else
        sums->ends[ends[i]] += shares[i];
    }

  sums->ends[ends[0]] += like_first;
  sums->lost_callers += lost;
}

static void
sum_block (guint index, guint worker, gpointer data)
{
  Summing *self = data;
  guint32 n = self->profile->samples.n;
  guint32 first = (guint64) n * index / self->n_blocks;
  guint32 end = (guint64) n * (index + 1) / self->n_blocks;
  Sums sums = { ps_new_zeroed (self->profile->paths.n, sizeof (PathSum)) };

  for (guint32 row = first; row < end; row += BATCH)
    sum_batch (self, row, MIN (end - row, BATCH), &sums);
  self->sums[index] = sums;
}

/* Free its paths with g_free(). */
static Sums
sum_samples (Summing *summing)
{
  const PsProfile *profile = summing->profile;
  guint64 block = MAX ((guint64) profile->paths.n * ROWS_PER_PATH, LEAST_ROWS);
  Sums *all = &summing->sums[0];

  summing->n_blocks = CLAMP (profile->samples.n / block, 1, ps_n_workers ());
  ps_parallel_for (summing->n_blocks, sum_block, summing);

  for (const Sums *sums = all + 1; sums < all + summing->n_blocks; sums++)
    {
      for (guint32 i = 0; i < profile->paths.n; i++)
        for (guint k = 0; k < 2; k++)
          all->paths[i].by_ended[k] += sums->paths[i].by_ended[k];
      for (guint i = 0; i < PS_N_STACK_ENDS; i++)
        all->ends[i] += sums->ends[i];
      all->lost_callers += sums->lost_callers;
      g_free (sums->paths);
    }

  return *all;
}

typedef struct
{
  PsHealthShares *shares;
  const PathSum *sums;
  gboolean by_frame_pointers;
} Measuring;

static void
measure (guint index, guint worker, gpointer data)
{
  const Measuring *self = data;

  if (index == 0)
    measure_dsos (self->shares, self->sums);
  else
    measure_chains (self->shares, self->sums, self->by_frame_pointers);
}

void
ps_health_shares_init (PsHealthShares *self, const PsProfile *profile, guint32 event)
{
  gboolean by_frame_pointers = (profile->events[event].has & PS_HAS_FRAME_POINTER_STACKS) != 0;
  g_autofree guint8 *lost_caller = by_frame_pointers ? find_lost_callers (profile) : NULL;
  Summing summing = { profile, event, .lost_caller = lost_caller };
  double period = 0;
  Sums sums;

  *self = (PsHealthShares){ profile, .paths = ps_new_large (profile->paths.n, sizeof (double)),
                            .dsos = g_new0 (PsDsoShares, profile->n_dsos) };

  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].whole == event)
      {
        self->n_samples += profile->events[i].total.samples;
        period += (double) profile->events[i].total.period;
      }

  if (profile->events[event].unit != PS_UNIT_SAMPLES && period > 0)
    summing.per_period = WHOLE / period;
  else
    summing.per_sample = WHOLE / (double) MAX (self->n_samples, 1);

  for (PsStackEnd end = 0; end < PS_N_STACK_ENDS; end++)
    summing.is_ended[end] =
        by_frame_pointers ? end == PS_STACK_END_CHAIN : ps_stack_end_is_failure (end);

  sums = sum_samples (&summing);
  for (guint i = 0; i < PS_N_STACK_ENDS; i++)
    self->ends[i] = (double) sums.ends[i] / WHOLE;
  self->lost_callers = (double) sums.lost_callers / WHOLE;
  ps_parallel_for (2, measure, &(Measuring){ self, sums.paths, by_frame_pointers });
  g_free (sums.paths);
}

void
ps_health_shares_clear (PsHealthShares *self)
{
  g_clear_pointer (&self->paths, g_free);
  g_clear_pointer (&self->dsos, g_free);
}

double
ps_health_shares_sum (const PsHealthShares *self, const guint8 *rules)
{
  const PsStackTable *paths = &self->profile->paths;
  g_autofree guint8 *met = g_new0 (guint8, paths->n);
  double sum = 0;

  for (guint32 i = 1; i < paths->n; i++)
    {
      met[i] = (met[paths->nodes[i].parent] & ~PS_COUNT_AS_LEAF) |
               rules[PS_PATH_FUNCTION (paths->nodes[i].item)];
      if (met[i] != 0 && !(met[i] & PS_COUNT_NEVER))
        sum += self->paths[i];
    }

  return sum;
}
