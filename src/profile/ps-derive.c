#include "config.h"

#include "ps-derive.h"

#include <glib/gi18n.h>

#include "ps-parallel.h"

/* Inlining makes paths longer than stacks, but no real code comes near this many times. */
#define MAX_PATHS_PER_STACK 64
#define PATH_ALLOWANCE (1 << 22)
#define MAX_PATHS (1 << 30)

#define AHEAD 8
#define ROWS_PER_BLOCK (1 << 17)

void
ps_derive_events (PsProfile *profile)
{
  PsSamples *samples = &profile->samples;

  for (guint32 i = 0; i < profile->n_events; i++)
    profile->events[i].least_period = G_MAXUINT64;

  /* While the event stays the same, its sums can stay in registers. */
  for (guint32 row = 0; row < samples->n;)
    {
      guint16 index = samples->event[row];
      PsEvent event = profile->events[index];

      for (; row < samples->n && samples->event[row] == index; row++)
        {
          event.total.samples++;
          event.total.period += samples->period[row];
          event.least_period = MIN (event.least_period, samples->period[row]);
          event.most_period = MAX (event.most_period, samples->period[row]);
          event.has_chains |= samples->stack_end[row] != PS_STACK_END_NO_CHAIN;
        }
      profile->events[index] = event;
    }

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      PsEvent *event = &profile->events[i];

      if (event->total.samples > 0 && event->total.period == 0)
        event->unit = PS_UNIT_SAMPLES;
      if (event->has_chains)
        event->has |= PS_HAS_STACKS;
      if (event->total.samples > 0)
        profile->has |= event->has | PS_HAS_SAMPLES;
    }

  profile->has |= PS_HAS_RECORDS;
  for (guint32 i = 0; i < profile->n_frames && !(profile->has & PS_HAS_LINES); i++)
    if (profile->frames[i].line > 0)
      profile->has |= PS_HAS_LINES;
}

gboolean
ps_derive_path_table (PsProfile *profile,
                      GArray *of_stacks,
                      const PsProgress *progress,
                      GError **error)
{
  guint32 first = MAX (of_stacks->len, 1);
  guint32 *paths = &g_array_index (g_array_set_size (of_stacks, profile->stacks.n), guint32, 0);
  guint32 limit =
      MIN ((guint64) profile->stacks.n * MAX_PATHS_PER_STACK + PATH_ALLOWANCE, MAX_PATHS);

  paths[PS_STACK_ROOT] = PS_STACK_ROOT;
  ps_stack_table_reserve (&profile->paths, profile->stacks.n / 2);

  for (guint32 i = first; i < profile->stacks.n; i++)
    {
      const PsStackNode *node = &profile->stacks.nodes[i];
      const PsLocation *location = ps_profile_site_location (profile, node->item);
      const PsFrame *frames = &profile->frames[location->first_frame];
      guint32 path = paths[node->parent];
      guint32 inferred = profile->sites[node->item].inferred ? PS_PATH_INFERRED_BIT : 0;

      if (i + 2 * AHEAD < profile->stacks.n)
        {
          __builtin_prefetch (&profile->sites[node[2 * AHEAD].item]);
          __builtin_prefetch (ps_profile_site_location (profile, node[AHEAD].item));
        }

      if (i % 65536 == 1 && ps_progress_cancelled (progress, error))
        return FALSE;

      if (profile->paths.n > limit)
        {
          g_set_error (error, PS_ERROR, PS_ERROR_LIMIT,
                       _ ("With inlined frames, the call graph is over the limit of %u nodes"),
                       limit);
          return FALSE;
        }

      for (guint32 n = location->n_frames; n > 0; n--)
        path = ps_stack_table_push (&profile->paths, path,
                                    PS_PATH_ITEM (frames[n - 1].function, n < location->n_frames) |
                                        inferred);
      paths[i] = path;
    }

  return TRUE;
}

typedef struct
{
  const PsSamples *samples;
  const guint32 *paths;
} Column;

static void
fill_block (guint index, guint worker, gpointer data)
{
  const PsSamples samples = *((Column *) data)->samples;
  const guint32 *paths = ((Column *) data)->paths;
  guint32 first = index * ROWS_PER_BLOCK, end = first + MIN (ROWS_PER_BLOCK, samples.n - first);

  for (guint32 row = first; row < end; row++)
    samples.path[row] = paths[samples.stack[row]];
}

static void
fill_column (const PsSamples *samples, const GArray *of_stacks)
{
  ps_parallel_for ((samples->n + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK, fill_block,
                   &(Column){ samples, &g_array_index (of_stacks, guint32, 0) });
}

gboolean
ps_derive_paths (PsProfile *profile, GArray *of_stacks, const PsProgress *progress, GError **error)
{
  if (!ps_derive_path_table (profile, of_stacks, progress, error) ||
      ps_progress_cancelled (progress, error))
    return FALSE;

  if (profile->wall_clock.n > 0)
    profile->has |= PS_HAS_WAITS;
  ps_stack_table_freeze (&profile->paths);
  fill_column (&profile->samples, of_stacks);
  fill_column (&profile->wall_clock, of_stacks);
  return TRUE;
}
