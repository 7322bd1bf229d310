#include "config.h"

#include "ps-profile-builder.h"

#include <glib/gi18n.h>

#include "ps-error.h"
#include "ps-parallel.h"
#include "ps-text.h"

/* Inlining makes paths longer than stacks, but no real code comes near this many times. */
#define MAX_PATHS_PER_STACK 64
#define PATH_ALLOWANCE (1 << 22)
#define MAX_PATHS (1 << 30)

#define AHEAD 8
#define ROWS_PER_BLOCK (1 << 17)

PsProfileBuilder *
ps_profile_builder_new (const char *path, PsDetail detail, const PsProgress *progress)
{
  PsProfileBuilder *self = g_new0 (PsProfileBuilder, 1);
  PsProfile *profile = self->profile = g_atomic_rc_box_new0 (PsProfile);

  self->paths = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (progress != NULL)
    self->progress = *progress;

  profile->path = g_strdup (path);
  profile->detail = detail;
  profile->info = g_new (PsFileInfo, 1);
  profile->warnings = g_ptr_array_new_with_free_func (g_free);
  profile->strings = g_string_chunk_new (1 << 16);
  ps_file_info_init (profile->info);
  ps_stack_table_init (&profile->stacks);
  ps_stack_table_init (&profile->paths);
  return self;
}

void
ps_profile_builder_free (PsProfileBuilder *self)
{
  ps_profile_unref (self->profile);
  g_array_unref (self->paths);
  g_free (self);
}

const char *
ps_profile_builder_keep_text (PsProfileBuilder *self, const char *bytes)
{
  g_autofree char *text = ps_text_sanitize (bytes, -1);

  return g_string_chunk_insert_const (self->profile->strings, text);
}

void
ps_profile_builder_sum_events (PsProfileBuilder *self)
{
  PsProfile *profile = self->profile;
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
}

gboolean
ps_profile_builder_add_paths (PsProfileBuilder *self, GError **error)
{
  PsProfile *profile = self->profile;
  GArray *of_stacks = self->paths;
  guint32 first = MAX (of_stacks->len, 1);
  guint32 *paths = &g_array_index (g_array_set_size (of_stacks, profile->stacks.n), guint32, 0);
  guint32 limit =
      MIN ((guint64) profile->stacks.n * MAX_PATHS_PER_STACK + PATH_ALLOWANCE, MAX_PATHS);

  paths[PS_STACK_ROOT] = PS_STACK_ROOT;
  ps_stack_table_reserve (&profile->paths, profile->stacks.n);

  for (guint32 i = first; i < profile->stacks.n; i++)
    {
      const PsStackNode *node = &profile->stacks.nodes[i];
      const PsLocation *location = ps_profile_site_location (profile, node->item);
      const PsFrame *frames = &profile->frames[location->first_frame];
      guint32 path = paths[node->parent];
      guint32 inferred = profile->sites[node->item].inferred ? PS_PATH_INFERRED_BIT : 0;

      if (i + 3 * AHEAD < profile->stacks.n)
        {
          __builtin_prefetch (&profile->sites[node[3 * AHEAD].item]);
          __builtin_prefetch (ps_profile_site_location (profile, node[2 * AHEAD].item));
          if (node[AHEAD].parent < i)
            ps_stack_table_prefetch (
                &profile->paths, paths[node[AHEAD].parent],
                PS_PATH_ITEM (ps_profile_site_frame (profile, node[AHEAD].item, FALSE)->function,
                              FALSE));
        }

      if (i % 65536 == 1 && ps_progress_cancelled (&self->progress, error))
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

PsProfile *
ps_profile_builder_finish (PsProfileBuilder *self, GError **error)
{
  PsProfile *profile = self->profile;

  if (!ps_profile_builder_add_paths (self, error) || ps_progress_cancelled (&self->progress, error))
    return NULL;

  ps_stack_table_freeze (&profile->paths);
  fill_column (&profile->samples, self->paths);
  fill_column (&profile->wall_clock, self->paths);

  if (profile->wall_clock.n > 0)
    profile->has |= PS_HAS_WAITS;
  if (profile->n_events > 1 &&
      ((profile->has & PS_HAS_SUMS) || profile->info->format == PS_FILE_PPROF))
    profile->has |= PS_HAS_SEPARATE_EVENTS;
  if (profile->records != NULL)
    profile->has |= PS_HAS_RECORDS;
  for (guint32 i = 0; i < profile->n_frames && !(profile->has & PS_HAS_LINES); i++)
    if (profile->frames[i].line > 0)
      profile->has |= PS_HAS_LINES;

  return ps_profile_ref (profile);
}
