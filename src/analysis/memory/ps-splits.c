#include "ps-splits.h"

#define N_PROBES 4096

/* `perf record -d` asks every event for a data source, though few have one to give. */
gboolean
ps_profile_has_memory_samples (const PsProfile *profile)
{
  const PsSamples *samples = &profile->samples;

  if (samples->data_src == NULL || samples->n == 0)
    return FALSE;

  for (guint32 row = 0; samples->weight == NULL && row < samples->n;
       row += samples->n / N_PROBES + 1)
    if (ps_data_source_get_level (samples->data_src[row]) != PS_MEMORY_LEVEL_UNKNOWN)
      return TRUE;
  return samples->weight != NULL;
}

static void
count_access (PsMemorySplit *self, PsMemoryRow *slots, guint64 source, guint64 latency)
{
  PsMemoryLevel level = ps_data_source_get_level (source);
  gboolean missed = level != PS_MEMORY_LEVEL_UNKNOWN && ps_data_source_missed (source);
  PsMemoryRow *row = &slots[2 * ((level + PS_N_MEMORY_LEVELS - 1) % PS_N_MEMORY_LEVELS) + missed];

  *row = (PsMemoryRow){ level, missed, row->samples + 1, row->latency + latency,
                        row->timed + (latency > 0) };
  self->samples++;
  self->timed += latency > 0;
  self->latency += latency;
  self->tlb_misses +=
      (source >> PERF_MEM_TLB_SHIFT & (PERF_MEM_TLB_HIT | PERF_MEM_TLB_MISS)) == PERF_MEM_TLB_MISS;
  self->modified_hits += (source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM) != 0;
  self->locked += (source >> PERF_MEM_LOCK_SHIFT & PERF_MEM_LOCK_LOCKED) != 0;
}

PsMemorySplit
ps_split_by_memory (const PsSelection *selection, PsScope scope)
{
  const PsSamples *samples = selection->samples;
  g_autofree guint8 *marks =
      scope.function != PS_NONE ? ps_selection_mark_function (selection, scope.function) : NULL;
  PsMemorySplit split = { 0 };
  PsMemoryRow slots[G_N_ELEMENTS (split.rows)] = { 0 };

  for (guint32 row = selection->first_row; samples->data_src != NULL && row < selection->end_row;
       row++)
    {
      guint32 path = selection->path_map[samples->path[row]];
      gboolean in_callee;

      if (!ps_selection_keeps (selection, row) || (marks != NULL && !marks[path]) ||
          !(selection->profile->events[samples->event[row]].has & PS_HAS_DATA_SOURCES))
        continue;

      in_callee =
          marks != NULL && PS_PATH_FUNCTION (selection->paths->nodes[path].item) != scope.function;
      split.in_callees += in_callee;
      if (!in_callee || !scope.only_self)
        count_access (&split, slots, samples->data_src[row],
                      samples->weight != NULL ? samples->weight[row] : 0);
    }

  for (guint i = 0; i < G_N_ELEMENTS (slots); i++)
    if (slots[i].samples > 0)
      split.rows[split.n_rows++] = slots[i];
  return split;
}

double
ps_memory_split_get_share (const PsMemorySplit *self, const PsMemoryRow *row)
{
  return self->latency > 0 ? (double) row->latency / (double) self->latency
                           : (double) row->samples / (double) self->samples;
}

static PsThreadState
get_state (const PsProfile *profile, guint32 path)
{
  guint32 leaf =
      path != PS_STACK_ROOT ? PS_PATH_FUNCTION (profile->paths.nodes[path].item) : PS_NONE;

  return leaf == PS_FUNCTION_PREEMPTED ? PS_STATE_PREEMPTED
         : leaf == PS_FUNCTION_BLOCKED ? PS_STATE_BLOCKED
                                       : PS_STATE_RUNNING;
}

PsStateSplit
ps_split_by_state (const PsSelection *selection, guint32 function, GCancellable *cancellable)
{
  const PsSamples *wall = &selection->profile->wall_clock;
  g_autoptr (PsSelection) own = NULL;
  g_autofree guint8 *marks = NULL;
  PsStateSplit split = { 0 };

  if (selection->samples != wall || !selection->spec->idle)
    {
      g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (selection->spec);

      ps_query_spec_set_event (spec, PS_EVENT_WALL_CLOCK);
      spec->by_weight = spec->elapsed = FALSE;
      spec->idle = TRUE;
      selection = own = ps_selection_new (selection->profile, spec, cancellable, NULL);
      if (selection == NULL)
        return split;
    }

  if (function != PS_NONE)
    marks = ps_selection_mark_function (selection, function);

  for (guint32 row = selection->first_row; row < selection->end_row; row++)
    if (ps_selection_keeps (selection, row) &&
        (marks == NULL || marks[selection->path_map[wall->path[row]]]))
      {
        PsCost cost = ps_selection_row_cost (selection, row);
        PsThreadState state = get_state (selection->profile, wall->path[row]);

        ps_cost_add (&split.states[state], cost);
        split.total += cost.period;
        if (state == PS_STATE_BLOCKED && wall->time[row] == 0)
          split.untimed += cost.period;
      }

  return split;
}
