#include "ps-causes.h"

#include "ps-key-table.h"
#include "ps-sort.h"

/* Each question looks no further than this, so that all of them together take linear time. */
#define MAX_STEPS 256
#define MAX_WAKERS 16

static gboolean
is_release (const PsWait *wait)
{
  return wait->reason == PS_WAIT_LOCK && wait->waker != PS_NONE;
}

/* Where its address was not recorded, a lock is known by the place that waits for it. */
static void
link_releases (PsCauses *self)
{
  const PsProfile *profile = self->profile;
  g_autofree PsKeyed *order = g_new (PsKeyed, profile->n_waits);
  g_auto (PsKeyTable) locks = { 0 };
  g_autofree guint32 *last = NULL;
  guint32 n = 0;

  for (guint32 i = 0; i < profile->n_waits; i++)
    {
      self->previous[i] = PS_NONE;
      if (is_release (&profile->waits[i]))
        order[n++] = (PsKeyed){ profile->waits[i].woken, i };
    }

  ps_sort_keyed (order, n);
  last = g_new (guint32, n);
  for (guint32 i = 0; i < n; i++)
    {
      const PsWait *wait = &profile->waits[order[i].id];
      guint32 n_locks = locks.n;
      guint32 lock = ps_key_table_intern (
          &locks, wait->lock != PS_NONE
                      ? (PsKey){ .c = 1, .d = wait->lock }
                      : (PsKey){ (guint32) profile->tasks[wait->task].pid,
                                 profile->wall_clock.stack[ps_wait_get_row (wait)] });

      self->previous[order[i].id] = lock < n_locks ? last[lock] : PS_NONE;
      last[lock] = order[i].id;
    }
}

/* The fixed sites are the leaves of waits, and of running that no clock sampled. */
static gboolean
is_sample (const PsProfile *profile, guint32 row)
{
  guint32 stack = profile->wall_clock.stack[row];

  return stack != profile->lost_stack && profile->stacks.nodes[stack].item >= PS_N_FIXED_FUNCTIONS;
}

static void
list_samples (PsCauses *self)
{
  const PsProfile *profile = self->profile;
  const PsSamples *rows = &profile->wall_clock;
  g_autofree guint32 *tasks = g_new (guint32, rows->n);
  guint32 *first = self->first_samples = g_new0 (guint32, profile->n_tasks + 2);

  for (guint32 row = 0; row < rows->n; row++)
    {
      tasks[row] = is_sample (profile, row)
                       ? ps_profile_find_task (profile, profile->threads[rows->thread[row]].tid,
                                               rows->time[row])
                       : PS_NONE;
      if (tasks[row] != PS_NONE)
        first[tasks[row] + 2]++;
    }

  for (guint32 i = 2; i < profile->n_tasks + 2; i++)
    first[i] += first[i - 1];
  self->samples = g_new (guint32, first[profile->n_tasks + 1]);
  for (guint32 row = 0; row < rows->n; row++)
    if (tasks[row] != PS_NONE)
      self->samples[first[tasks[row] + 1]++] = row;
}

void
ps_causes_init (PsCauses *self, const PsProfile *profile)
{
  *self = (PsCauses){ profile, g_new (guint32, profile->n_waits) };
  link_releases (self);
  list_samples (self);
}

void
ps_causes_clear (PsCauses *self)
{
  g_free (self->previous);
  g_free (self->samples);
  g_free (self->first_samples);
}

guint32
ps_causes_find_sample (const PsCauses *self, guint32 task, guint64 time)
{
  guint32 low = self->first_samples[task];

  for (guint32 high = self->first_samples[task + 1]; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (self->profile->wall_clock.time[self->samples[middle]] <= time)
        low = middle + 1;
      else
        high = middle;
    }

  return low;
}

/* The sample nearest to @time, of those from @start to @end. */
static guint32
find_nearest (const PsCauses *self, guint32 task, guint64 time, guint64 start, guint64 end)
{
  const guint64 *times = self->profile->wall_clock.time;
  guint32 at = ps_causes_find_sample (self, task, time);
  guint32 before = at > self->first_samples[task] ? self->samples[at - 1] : PS_NONE;
  guint32 after = at < self->first_samples[task + 1] ? self->samples[at] : PS_NONE;

  if (before == PS_NONE || times[before] < start)
    return after != PS_NONE && times[after] <= end ? after : PS_NONE;
  return after != PS_NONE && times[after] <= end && times[after] - time < time - times[before]
             ? after
             : before;
}

guint32
ps_causes_find_row (const PsCauses *self, guint32 wait, guint64 time)
{
  const PsProfile *profile = self->profile;
  const PsWait *waits = profile->waits;

  for (guint depth = 0; depth < MAX_WAKERS && waits[wait].waker != PS_NONE; depth++)
    {
      guint64 start = waits[wait].start, end;
      guint32 task;

      for (guint n = 0; self->previous[wait] != PS_NONE && waits[self->previous[wait]].woken > time;
           n++, wait = self->previous[wait])
        if (n == MAX_STEPS)
          return PS_NONE;

      task = waits[wait].waker;
      end = waits[wait].woken;
      for (guint n = 0; n < MAX_WAKERS && profile->tasks[task].start > time &&
                        profile->tasks[task].parent != PS_NONE;
           n++)
        task = profile->tasks[task].parent;

      wait = ps_profile_find_wait (profile, task, time);
      if (wait == PS_NONE || waits[wait].end <= time)
        return find_nearest (self, task, time, start, end);
      if (time >= waits[wait].woken)
        return waits[wait].ready_row;
      if (waits[wait].waker == PS_NONE)
        return waits[wait].blocked_row;
    }

  return PS_NONE;
}

/* The call that leads from the callers which @path shares with @other towards @path. PS_NONE when
 * it has none of its own. A parent has a lower number than its children. */
static guint32
find_branch (const PsStackTable *paths, guint32 path, guint32 other)
{
  guint32 branch = PS_NONE;

  while (path != other)
    if (path > other)
      path = paths->nodes[branch = path].parent;
    else
      other = paths->nodes[other].parent;
  return branch;
}

static gboolean
is_under (const PsProfile *profile, guint32 row, guint32 section)
{
  guint32 path = profile->wall_clock.path[row];

  while (path > section)
    path = profile->paths.nodes[path].parent;
  return path == section;
}

/* What the waker of @release called with the lock held, by a row of it after @time. */
static guint32
find_section (const PsCauses *self, const PsWait *release, guint64 time)
{
  const PsProfile *profile = self->profile;
  guint32 wait = ps_profile_find_wait (profile, release->waker, time);
  guint32 row = wait != PS_NONE && profile->waits[wait].end > time
                    ? ps_wait_get_row (&profile->waits[wait])
                    : find_nearest (self, release->waker, time, time, release->woken);

  if (row == PS_NONE || release->waker_row == PS_NONE)
    return PS_NONE;
  return find_branch (&profile->paths, profile->wall_clock.path[row],
                      profile->samples.path[release->waker_row]);
}

/* A lock that nobody waits for is taken and released with no record. So that the waker did neither,
 * all of its stacks since the hand-over must be in the call that it was seen in as the holder. */
guint32
ps_causes_find_hand_over (const PsCauses *self, guint32 release, guint64 time)
{
  const PsProfile *profile = self->profile;
  guint32 task = profile->waits[release].waker, previous = self->previous[release];
  guint32 section = find_section (self, &profile->waits[release], time);
  guint32 wait = ps_profile_find_wait (profile, task, time), first, end;

  for (guint n = 0; wait != PS_NONE && !is_release (&profile->waits[wait]); n++, wait--)
    if (n == MAX_STEPS || wait == profile->tasks[task].first_wait ||
        !is_under (profile, ps_wait_get_row (&profile->waits[wait]), section))
      return PS_NONE;

  if (wait == PS_NONE || profile->waits[wait].woken >= time ||
      (previous != PS_NONE && profile->waits[previous].woken > profile->waits[wait].woken) ||
      profile->waits[wait].lock != profile->waits[release].lock)
    return PS_NONE;

  first = ps_causes_find_sample (self, task, profile->waits[wait].end);
  end = ps_causes_find_sample (self, task, time);

  /* The first may still be on its way out of the kernel. */
  for (guint32 at = first; at < end; at += 1 + (end - first) / MAX_STEPS)
    if (!is_under (profile, self->samples[at], section) &&
        (at > first ||
         !is_under (profile, self->samples[at],
                    find_branch (&profile->paths,
                                 profile->wall_clock.path[ps_wait_get_row (&profile->waits[wait])],
                                 section != PS_NONE ? section : PS_STACK_ROOT))))
      return PS_NONE;
  return wait;
}
