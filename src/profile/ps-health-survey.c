#include "ps-health-survey.h"

#include "ps-origin.h"
#include "ps-outline.h"

/* Shares are summed as integers, of which this is the whole. */
#define WHOLE 1e18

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
survey_chains (PsHealthSurvey *self, const PsProfile *profile, const double *chained)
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
      if (chained[i] > 0 && looks_broken (profile, &chain))
        {
          self->broken_chains += chained[i];
          self->dsos[chain.outermost_dso].breaks += chained[i];
        }
    }
}

static void
survey_dsos (PsHealthSurvey *self, const PsProfile *profile, const PsCost *costs)
{
  g_autofree guint32 *dsos = g_new (guint32, profile->paths.n);
  g_autofree PsCost *selves = g_new0 (PsCost, profile->n_dsos);
  g_autofree PsCost *totals = g_new0 (PsCost, profile->n_dsos);
  g_auto (PsOutline) outline = { 0 };

  for (guint32 i = 1; i < profile->paths.n; i++)
    {
      const PsFunction *function =
          &profile->functions[PS_PATH_FUNCTION (profile->paths.nodes[i].item)];

      dsos[i] = function->dso;
      if (!function->named)
        self->dsos[function->dso].unnamed += (double) costs[i].period / WHOLE;
    }

  ps_outline_init (&outline, &profile->paths, costs);
  ps_outline_sum (&outline, dsos, profile->n_dsos, selves, totals);

  for (guint32 i = 0; i < profile->n_dsos; i++)
    {
      self->dsos[i].self = (double) selves[i].period / WHOLE;
      self->dsos[i].total = (double) totals[i].period / WHOLE;
    }
}

void
ps_health_survey_init (PsHealthSurvey *self, const PsProfile *profile)
{
  const PsSamples *samples = &profile->samples;
  g_autofree PsCost *costs = ps_new_zeroed (profile->paths.n, sizeof *costs);
  g_autofree double *chained = ps_new_zeroed (profile->paths.n, sizeof *chained);
  g_autofree double *scales = g_new0 (double, profile->n_events + 1);
  g_autofree guint8 *is_chained = g_new0 (guint8, profile->n_events + 1);

  *self = (PsHealthSurvey){ g_new0 (PsDsoShares, profile->n_dsos) };

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *event = &profile->events[i];

      is_chained[i] = uses_frame_pointers (event->attr);
      if (event->unit != PS_UNIT_SAMPLES && event->total.period > 0)
        scales[i] = (double) event->total.samples / (double) event->total.period / samples->n;
    }

  for (guint32 row = 0; row < samples->n; row++)
    {
      double scale = scales[samples->event[row]];
      double share = scale > 0 ? MIN ((double) samples->period[row] * scale, 1) : 1.0 / samples->n;

      ps_cost_add (&costs[samples->path[row]], (PsCost){ 1, (guint64) (share * WHOLE) });
      self->ends[samples->stack_end[row]] += share;
      if (is_chained[samples->event[row]] && samples->stack_end[row] == PS_STACK_END_CHAIN)
        chained[samples->path[row]] += share;
    }

  survey_dsos (self, profile, costs);
  survey_chains (self, profile, chained);
}

void
ps_health_survey_clear (PsHealthSurvey *self)
{
  g_clear_pointer (&self->dsos, g_free);
}
