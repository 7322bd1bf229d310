/* Replays the samples of one cache line. It passes to a thread that uses it after another wrote it,
 * or writes it after another used it. That is true sharing when both threads use the bytes in
 * question and one of them writes those, and otherwise false. */

#include "ps-sharing.h"

#include <linux/perf_event.h>

#ifndef PERF_MEM_SNOOPX_PEER
#define PERF_MEM_SNOOPX_PEER 0x02
#endif

/* One return is only work that was handed over and back. */
#define LEAST_RETURNS 2

/* How long a new thread may have to wait for a CPU. */
#define START_DELAY G_GUINT64_CONSTANT (50000000)

enum
{
  USED = 1 << 0,
  WRITTEN = 1 << 1,
};

typedef struct
{
  const PsLineUse *last;
  gboolean competes;
  guint32 task, parent;
  guint64 start, end; /* of its life */
  guint8 bytes[PS_MAX_LINE_SIZE];
} Thread;

/* The latest of some kind of use, and the latest by any other thread. */
typedef struct
{
  const PsLineUse *first, *second;
} Latest;

typedef struct
{
  const PsProfile *profile;
  Thread *threads;
  Latest use, write;
  guint32 n_false, n_true, n_vague, n_returns, n_rivals;
  gboolean began_together;
} Replay;

gboolean
ps_profile_may_show_sharing (const PsProfile *profile)
{
  for (guint32 i = 0; i < profile->n_events; i++)
    if ((profile->events[i].has & PS_HAS_ACCESSES) &&
        profile->events[i].kind != PS_EVENT_KIND_SOFTWARE)
      return TRUE;
  return FALSE;
}

gboolean
ps_profile_splits_accesses (const PsProfile *profile)
{
  const PsEvent *first = NULL;
  gboolean several = FALSE;

  for (const PsEvent *it = profile->events; it < profile->events + profile->n_events; it++)
    if (it->total.samples > 0)
      {
        first = first != NULL ? first : it;
        if (!(it->has & PS_HAS_ACCESSES) || it->kind != first->kind ||
            it->kind == PS_EVENT_KIND_SOFTWARE)
          return FALSE;
        several |= it->whole != first->whole;
      }
  return several;
}

gboolean
ps_sample_hit_modified (const PsProfile *profile, guint32 row)
{
  guint64 source = profile->samples.data_src != NULL ? profile->samples.data_src[row] : 0;

  return (source >> PERF_MEM_SNOOP_SHIFT & PERF_MEM_SNOOP_HITM) != 0;
}

/* Arm says only that a line came from another core. */
static gboolean
came_from_peer (const PsProfile *profile, guint32 row)
{
  return profile->samples.data_src != NULL &&
         (profile->samples.data_src[row] >> PERF_MEM_SNOOPX_SHIFT & PERF_MEM_SNOOPX_PEER);
}

static void
note (Latest *self, const PsLineUse *use)
{
  if (self->first != NULL && self->first->thread != use->thread)
    self->second = self->first;
  self->first = use;
}

static const PsLineUse *
by_another (const Latest *self, const PsLineUse *use)
{
  return self->first != NULL && self->first->thread == use->thread ? self->second : self->first;
}

static guint64
get_time (const Replay *self, const PsLineUse *use)
{
  return self->profile->samples.time[use->access->row];
}

/* The use after which @use had to fetch the line, or NULL. */
static const PsLineUse *
find_giver (const Replay *self, const PsLineUse *use)
{
  const PsLineUse *own = self->threads[use->thread].last;
  const PsLineUse *write = by_another (&self->write, use), *other = by_another (&self->use, use);

  if (write != NULL && (own == NULL || write > own))
    return write;

  /* The write need not be among the samples. */
  if (ps_sample_hit_modified (self->profile, use->access->row))
    return write != NULL ? write : other;
  if (write != NULL && came_from_peer (self->profile, use->access->row))
    return write;

  return use->access->kind == PS_ACCESS_WRITE && other != NULL && (own == NULL || other > own)
             ? other
             : NULL;
}

static gboolean
is_needed (const Replay *self, const PsLineUse *use, const PsLineUse *giver)
{
  const Thread *own = &self->threads[use->thread], *other = &self->threads[giver->thread];
  gboolean knows_writes =
      giver->access->kind == PS_ACCESS_WRITE || use->access->kind == PS_ACCESS_WRITE;

  for (guint i = use->start; i < use->end; i++)
    if (other->bytes[i] != 0 && (!knows_writes || ((own->bytes[i] | other->bytes[i]) & WRITTEN)))
      return TRUE;
  return FALSE;
}

/* Whether the scheduler alone may have kept two threads from running at once: a new thread waits
 * for a CPU, or takes that of the thread that made it. */
static gboolean
began_together (const Replay *self, const PsLineUse *use, const PsLineUse *giver)
{
  const Thread *own = &self->threads[use->thread], *other = &self->threads[giver->thread];
  guint64 now = get_time (self, use), start = MAX (own->start, other->start);

  if (own->task == PS_NONE || other->task == PS_NONE || start == 0 ||
      now - MIN (now, start) > START_DELAY)
    return FALSE;
  return own->start == start ||
         (other->parent == own->task && own->last == NULL && use->access->kind == PS_ACCESS_WRITE);
}

static void
count_passing (Replay *self, const PsLineUse *use, const PsLineUse *giver)
{
  Thread *own = &self->threads[use->thread], *other = &self->threads[giver->thread];
  gboolean together = began_together (self, use, giver);

  /* What is set up before a thread starts, or collected after it ends, is not fought over. */
  if (get_time (self, giver) < own->start || (get_time (self, use) > other->end && !together))
    return;

  self->n_rivals += !own->competes + !other->competes;
  own->competes = other->competes = TRUE;
  self->began_together |= together;
  self->n_returns += own->last != NULL && own->last < by_another (&self->use, use);
  if (!is_needed (self, use, giver))
    self->n_false++;
  else if (use->vague)
    self->n_vague++;
  else
    self->n_true++;
}

static void
survey (Replay *self, const PsLineUse *use)
{
  const PsProfile *profile = self->profile;
  Thread *thread = &self->threads[use->thread];

  if (thread->end == 0)
    {
      guint32 task = ps_profile_find_task (
          profile, profile->threads[profile->samples.thread[use->access->row]].tid,
          get_time (self, use));

      thread->task = task;
      thread->parent = task != PS_NONE ? profile->tasks[task].parent : PS_NONE;
      thread->start = task != PS_NONE ? profile->tasks[task].start : get_time (self, use);
    }

  /* A profile of several files has no tasks. A thread lived at least while it used the line. */
  thread->end = thread->task != PS_NONE ? profile->tasks[thread->task].end : get_time (self, use);

  for (guint i = use->start; i < use->end; i++)
    thread->bytes[i] |= use->access->kind == PS_ACCESS_WRITE ? USED | WRITTEN : USED;
}

static PsVerdict
replay (const PsProfile *profile, const PsLineUse *uses, guint n, guint n_threads)
{
  g_autofree Thread *threads = g_new0 (Thread, n_threads);
  Replay self = { profile, threads };

  for (const PsLineUse *use = uses; use < uses + n; use++)
    if (use->access->kind != PS_ACCESS_FAULT)
      survey (&self, use);

  for (const PsLineUse *use = uses; use < uses + n; use++)
    if (use->access->kind != PS_ACCESS_FAULT)
      {
        const PsLineUse *giver = find_giver (&self, use);

        if (giver != NULL)
          count_passing (&self, use, giver);
        threads[use->thread].last = use;
        note (&self.use, use);
        if (use->access->kind == PS_ACCESS_WRITE)
          note (&self.write, use);
      }

  if (self.n_returns < LEAST_RETURNS && !self.began_together)
    return (PsVerdict){ PS_SHARING_APART };
  if (self.n_vague > MAX (self.n_false, self.n_true))
    return (PsVerdict){ PS_SHARING_TOO_WIDE };
  return (PsVerdict){ self.n_false > self.n_true ? PS_SHARING_FALSE : PS_SHARING_TRUE, self.n_false,
                      self.n_true, self.n_rivals, self.n_returns >= LEAST_RETURNS };
}

PsVerdict
ps_judge_sharing (const PsProfile *profile, const PsLineUse *uses, guint n, guint n_threads)
{
  gboolean seen[PS_N_ACCESS_KINDS] = { FALSE };

  if (n_threads < 2)
    return (PsVerdict){ PS_SHARING_ONE_THREAD };

  for (const PsLineUse *use = uses; use < uses + n; use++)
    {
      seen[use->access->kind] = TRUE;
      seen[PS_ACCESS_WRITE] |= ps_sample_hit_modified (profile, use->access->row);
    }

  if (seen[PS_ACCESS_WRITE])
    return replay (profile, uses, n, n_threads);
  return (PsVerdict){ seen[PS_ACCESS_UNKNOWN] ? PS_SHARING_NO_KINDS
                      : seen[PS_ACCESS_READ]  ? PS_SHARING_READ_ONLY
                                              : PS_SHARING_FAULTS };
}
