/* Gives the time of a critical path to stacks.
 *
 * Most runs between two switches are shorter than the sampling period, and have no sample. So a
 * thread's running time on the path is shared among all of its samples that are on the path. To
 * give each run to the nearest sample would charge work that nobody waited for. */

#include "ps-critical-path-private.h"

typedef struct
{
  guint64 time, sampled; /* running on the path; the periods of the samples there */
  guint64 given, seen;   /* how much of each the rows so far have */
} Share;

typedef struct
{
  const PsProfile *profile;
  const PsCauses *causes;
  PsSamples *rows;
  Share *shares; /* by task */
  guint32 unsampled_path, lost_path;
} Filler;

static guint32
find_marker_path (const PsProfile *profile, guint32 stack)
{
  guint32 function =
      ps_profile_site_frame (profile, profile->stacks.nodes[stack].item, FALSE)->function;

  for (guint32 i = profile->paths.n; i-- > 1;)
    if (PS_PATH_FUNCTION (profile->paths.nodes[i].item) == function)
      return i;
  return PS_STACK_ROOT;
}

static void
copy_row (Filler *self, guint32 from, guint64 time, guint64 period)
{
  const PsSamples *wall = &self->profile->wall_clock;
  PsSamples *rows = self->rows;
  guint32 row = rows->n++;

  rows->time[row] = time;
  rows->period[row] = period;
  rows->position[row] = wall->position[from];
  rows->thread[row] = wall->thread[from];
  rows->stack[row] = wall->stack[from];
  rows->path[row] = wall->path[from];
  rows->cpu[row] = wall->cpu[from];
  rows->event[row] = wall->event[from];
  rows->stack_end[row] = wall->stack_end[from];
}

static void
add_marker (Filler *self, const PsSegment *segment)
{
  const PsProfile *profile = self->profile;
  gboolean lost = segment->kind == PS_SEGMENT_GAP;
  guint32 thread = profile->tasks[segment->task].thread;
  PsSamples *rows = self->rows;
  guint32 row = rows->n++;

  rows->time[row] = segment->start;
  rows->period[row] = segment->end - segment->start;
  rows->thread[row] = thread != PS_NONE ? thread : profile->wall_clock.thread[0];
  rows->stack[row] = lost ? profile->lost_stack : profile->unsampled_stack;
  rows->path[row] = lost ? self->lost_path : self->unsampled_path;
  rows->cpu[row] = -1;
  rows->position[row] = rows->event[row] = rows->stack_end[row] = 0;
}

/* Returns how many rows the segment can need. */
static guint32
count_samples (Filler *self, const PsSegment *segment)
{
  Share *share = &self->shares[segment->task];
  guint32 first = ps_causes_find_sample (self->causes, segment->task, segment->start);
  guint32 end = ps_causes_find_sample (self->causes, segment->task, segment->end);

  share->time += segment->end - segment->start;
  for (guint32 at = first; at < end; at++)
    share->sampled += self->profile->wall_clock.period[self->causes->samples[at]];
  return MAX (end - first, 1);
}

/* Rounding the running sum makes the parts add up exactly. */
static void
add_samples (Filler *self, const PsSegment *segment)
{
  const PsSamples *wall = &self->profile->wall_clock;
  Share *share = &self->shares[segment->task];
  guint32 end = ps_causes_find_sample (self->causes, segment->task, segment->end);

  for (guint32 at = ps_causes_find_sample (self->causes, segment->task, segment->start); at < end;
       at++)
    {
      guint32 row = self->causes->samples[at];
      guint64 before = share->given;

      share->seen += wall->period[row];
      share->given = share->seen >= share->sampled
                         ? share->time
                         : (guint64) ((long double) share->time * share->seen / share->sampled);
      if (share->given > before)
        copy_row (self, row, wall->time[row], share->given - before);
    }
}

void
ps_critical_path_fill_rows (PsCriticalPath *self, const PsCauses *causes)
{
  const PsProfile *profile = causes->profile;
  const PsSegment *end = self->segments + self->n_segments;
  g_autofree Share *shares = g_new0 (Share, profile->n_tasks);
  Filler filler = { profile,
                    causes,
                    &self->rows,
                    shares,
                    find_marker_path (profile, profile->unsampled_stack),
                    find_marker_path (profile, profile->lost_stack) };
  guint32 n = 0;

  for (const PsSegment *segment = self->segments; segment < end; segment++)
    n += segment->kind == PS_SEGMENT_RUNNING ? count_samples (&filler, segment) : 1;
  ps_samples_allocate (&self->rows, n);
  self->rows.n = 0;

  for (const PsSegment *segment = self->segments; segment < end; segment++)
    if (segment->kind == PS_SEGMENT_READY || segment->kind == PS_SEGMENT_BLOCKED)
      copy_row (&filler,
                segment->kind == PS_SEGMENT_READY ? profile->waits[segment->wait].ready_row
                                                  : profile->waits[segment->wait].blocked_row,
                segment->start, segment->end - segment->start);
    else if (segment->kind == PS_SEGMENT_RUNNING && shares[segment->task].sampled > 0)
      add_samples (&filler, segment);
    else
      add_marker (&filler, segment);
}
