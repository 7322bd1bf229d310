#include "ps-health-survey.h"

#include "ps-origin.h"
#include "ps-outline.h"
#include "ps-parallel.h"

/* Shares are summed as integers, of which this is the whole. */
#define WHOLE 1e18

#define ROWS_PER_BLOCK (1 << 18)

typedef struct
{
  guint64 all;
  guint64 chained; /* of frame-pointer chains that had room for more */
} Shares;

typedef struct
{
  double scale; /* from a period to a share; zero when samples are counted */
  gboolean is_chained;
} Event;

typedef struct
{
  const PsProfile *profile;
  const Event *events;
  Shares *paths[PS_MAX_WORKERS];
  guint64 ends[PS_MAX_WORKERS][PS_N_STACK_ENDS];
} Tallying;

/* What a path's user frames look like, from the outermost in. */
typedef struct
{
  guint32 outermost_dso; /* of the first one that is mapped */
  guint8 n_mapped;       /* counted up to 3 */
  guint8 has_stray;      /* an unmapped one lies outside all the mapped ones */
  guint8 has_start;      /* one is where programs or threads start */
} Chain;

static gboolean
uses_frame_pointers (const PsAttr *attr)
{
  return (attr->sample_type & PERF_SAMPLE_CALLCHAIN) && !attr->exclude_callchain_user &&
         !(attr->sample_type & PERF_SAMPLE_STACK_USER) &&
         !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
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
survey_chains (PsHealthSurvey *self, const PsProfile *profile, const Shares *shares)
{
  g_autofree Chain *chains = g_new0 (Chain, profile->paths.n);
  g_autofree guint8 *starts = g_new (guint8, profile->n_functions);

  for (guint32 i = 0; i < profile->n_functions; i++)
    starts[i] = ps_is_start_up_function (profile->functions[i].name) ||
                g_str_equal (profile->functions[i].name, "main");

  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsStackNode *node = &profile->paths.nodes[i];
      const PsFunction *function = &profile->functions[PS_PATH_FUNCTION (node->item)];
      Chain chain = chains[node->parent];

      if (function->dso == 0)
        chain.has_stray |= chain.n_mapped == 0;
      else if (function->origin != PS_ORIGIN_KERNEL && !PS_PATH_INLINED (node->item))
        {
          if (chain.n_mapped == 0)
            chain.outermost_dso = function->dso;
          chain.n_mapped = MIN (chain.n_mapped + 1, 3);
          chain.has_start |= starts[PS_PATH_FUNCTION (node->item)];
        }

      chains[i] = chain;
      if (shares[i].chained > 0 && looks_broken (profile, &chain))
        {
          self->broken_chains += (double) shares[i].chained / WHOLE;
          self->dsos[chain.outermost_dso].breaks += (double) shares[i].chained / WHOLE;
        }
    }
}

static void
survey_dsos (PsHealthSurvey *self, const PsProfile *profile, const Shares *shares)
{
  g_autofree guint32 *dsos = g_new (guint32, profile->paths.n);
  g_autofree PsCost *costs = ps_new_large (profile->paths.n, sizeof *costs);
  g_autofree PsCost *selves = g_new0 (PsCost, profile->n_dsos);
  g_autofree PsCost *totals = g_new0 (PsCost, profile->n_dsos);
  g_auto (PsOutline) outline = { 0 };

  costs[PS_STACK_ROOT] = (PsCost){ 0 };
  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsFunction *function =
          &profile->functions[PS_PATH_FUNCTION (profile->paths.nodes[i].item)];

      dsos[i] = function->dso;
      costs[i] = (PsCost){ shares[i].all > 0, shares[i].all };
      if (!function->named)
        self->dsos[function->dso].unnamed += (double) shares[i].all / WHOLE;
    }

  ps_outline_init (&outline, &profile->paths, costs, NULL);
  ps_outline_sum (&outline, dsos, profile->n_dsos, selves, totals);

  for (guint32 i = 0; i < profile->n_dsos; i++)
    {
      self->dsos[i].self = (double) selves[i].period / WHOLE;
      self->dsos[i].total = (double) totals[i].period / WHOLE;
    }
}

static void
tally_block (guint index, guint worker, gpointer data)
{
  Tallying *self = data;
  const PsSamples samples = self->profile->samples;
  guint32 first = index * ROWS_PER_BLOCK, end = first + MIN (ROWS_PER_BLOCK, samples.n - first);
  guint64 ends[PS_N_STACK_ENDS] = { 0 }, even = (guint64) (WHOLE / samples.n);
  Shares *paths = self->paths[worker];

  if (paths == NULL)
    paths = self->paths[worker] = ps_new_zeroed (self->profile->paths.n, sizeof *paths);

  for (guint32 row = first; row < end; row++)
    {
      const Event *event = &self->events[samples.event[row]];
      guint64 share =
          event->scale > 0
              ? (guint64) (gint64) MIN ((double) samples.period[row] * event->scale, WHOLE)
              : even;
      guint8 stack_end = samples.stack_end[row];

      paths[samples.path[row]].all += share;
      paths[samples.path[row]].chained +=
          event->is_chained && stack_end == PS_STACK_END_CHAIN ? share : 0;
      ends[stack_end] += share;
    }

  for (guint i = 0; i < PS_N_STACK_ENDS; i++)
    self->ends[worker][i] += ends[i];
}

/* The shares of each path. Free with g_free(). */
static Shares *
tally_samples (PsHealthSurvey *self, const PsProfile *profile)
{
  g_autofree Event *events = g_new0 (Event, profile->n_events + 1);
  Tallying tallying = { profile, events, { ps_new_zeroed (profile->paths.n, sizeof (Shares)) } };

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *event = &profile->events[i];

      events[i].is_chained = uses_frame_pointers (event->attr);
      if (event->unit != PS_UNIT_SAMPLES && event->total.period > 0)
        events[i].scale = WHOLE * (double) event->total.samples / (double) event->total.period /
                          profile->samples.n;
    }

  ps_parallel_for ((profile->samples.n + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK, tally_block,
                   &tallying);

  for (guint worker = 1; worker < PS_MAX_WORKERS; worker++)
    {
      g_autofree Shares *paths = tallying.paths[worker];

      for (guint32 i = 0; paths != NULL && i < profile->paths.n; i++)
        {
          tallying.paths[0][i].all += paths[i].all;
          tallying.paths[0][i].chained += paths[i].chained;
        }
      for (guint i = 0; i < PS_N_STACK_ENDS; i++)
        tallying.ends[0][i] += tallying.ends[worker][i];
    }

  for (guint i = 0; i < PS_N_STACK_ENDS; i++)
    self->ends[i] = (double) tallying.ends[0][i] / WHOLE;
  return tallying.paths[0];
}

void
ps_health_survey_init (PsHealthSurvey *self, const PsProfile *profile)
{
  g_autofree Shares *shares = NULL;

  *self = (PsHealthSurvey){ g_new0 (PsDsoShares, profile->n_dsos) };
  shares = tally_samples (self, profile);
  survey_chains (self, profile, shares);
  survey_dsos (self, profile, shares);
}

void
ps_health_survey_clear (PsHealthSurvey *self)
{
  g_clear_pointer (&self->dsos, g_free);
}
