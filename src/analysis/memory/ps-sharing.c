/* Replays the samples of one cache line. It passes to a thread that uses it after another wrote it,
 * or writes it after another used it. The transfers that would remain if each byte had a line of
 * its own are true sharing, and the others false. */

#include "ps-sharing.h"

#include <linux/perf_event.h>

#ifndef PERF_MEM_SNOOPX_PEER
#define PERF_MEM_SNOOPX_PEER 0x02
#endif

/* One return is only work that was handed over and back. */
#define LEAST_RETURNS 2

/* How long a new thread may have to wait for a CPU. */
#define START_DELAY G_GUINT64_CONSTANT (50000000)

/* The write behind a HITM is seldom a sample. So many of the latest stand for it. */
#define N_RECENT 16

typedef struct
{
  const PsLineUse *use;
  guint32 number; /* among the line's uses, or its writes */
} Mark;

/* The latest of some kind of use, and the latest by any other thread. */
typedef struct
{
  Mark first, second;
} Latest;

/* Of the line, or of one byte. */
typedef struct
{
  Latest use, write;
  guint32 n_passed, n_needed; /* a byte counts the uses that start at it */
} History;

typedef struct
{
  const PsLineUse *last, *last_of[PS_MAX_LINE_SIZE];
  gboolean competes;
  guint32 task, parent;
  guint64 start, end; /* of its life */
} Thread;

typedef struct
{
  const PsProfile *profile;
  Thread *threads;
  History line, bytes[PS_MAX_LINE_SIZE];
  guint32 n_uses, n_writes, n_vague, n_returns, n_rivals;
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
note (Latest *self, const PsLineUse *use, guint32 number)
{
  if (self->first.use != NULL && self->first.use->thread != use->thread)
    self->second = self->first;
  self->first = (Mark){ use, number };
}

static void
remember (const Replay *self, History *history, const PsLineUse *use)
{
  note (&history->use, use, self->n_uses);
  if (use->access->kind == PS_ACCESS_WRITE)
    note (&history->write, use, self->n_writes);
}

static Mark
by_another (const Latest *self, const PsLineUse *use)
{
  return self->first.use != NULL && self->first.use->thread == use->thread ? self->second
                                                                           : self->first;
}

static guint64
get_time (const Replay *self, const PsLineUse *use)
{
  return self->profile->samples.time[use->access->row];
}

/* The use that @use had to fetch the line or the byte from, or NULL. @own is its thread's last. */
static const PsLineUse *
find_giver (const Replay *self, const History *history, const PsLineUse *own, const PsLineUse *use)
{
  Mark write = by_another (&history->write, use), other = by_another (&history->use, use);
  Mark any_write = by_another (&self->line.write, use);
  gboolean modified = ps_sample_hit_modified (self->profile, use->access->row);

  if (write.use != NULL && (own == NULL || write.use > own))
    return write.use;

  if (write.use != NULL && any_write.number - write.number < N_RECENT &&
      (modified || came_from_peer (self->profile, use->access->row)))
    return write.use;
  if (modified && any_write.use == NULL &&
      by_another (&self->line.use, use).number - other.number < N_RECENT)
    return other.use;

  return use->access->kind == PS_ACCESS_WRITE && other.use != NULL &&
                 (own == NULL || other.use > own)
             ? other.use
             : NULL;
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

/* What is set up before a thread starts, or collected after it ends, is not fought over. */
static gboolean
is_transfer (const Replay *self, const PsLineUse *use, const PsLineUse *giver)
{
  return giver != NULL && get_time (self, giver) >= self->threads[use->thread].start &&
         (get_time (self, use) <= self->threads[giver->thread].end ||
          began_together (self, use, giver));
}

static void
replay_use (Replay *self, const PsLineUse *use)
{
  Thread *own = &self->threads[use->thread];
  const PsLineUse *giver = find_giver (self, &self->line, own->last, use);
  gboolean needed = FALSE;

  if (is_transfer (self, use, giver))
    {
      Thread *other = &self->threads[giver->thread];

      self->n_rivals += !own->competes + !other->competes;
      own->competes = other->competes = TRUE;
      self->began_together |= began_together (self, use, giver);
      self->n_returns += own->last != NULL && own->last < by_another (&self->line.use, use).use;
      self->line.n_passed++;
      self->bytes[use->start].n_passed++;
    }

  for (guint i = use->start; i < use->end && !needed; i++)
    needed = is_transfer (self, use, find_giver (self, &self->bytes[i], own->last_of[i], use));
  self->line.n_needed += needed;
  self->bytes[use->start].n_needed += needed;
  self->n_vague += needed && use->vague;

  self->n_uses++;
  self->n_writes += use->access->kind == PS_ACCESS_WRITE;
  own->last = use;
  remember (self, &self->line, use);
  for (guint i = use->start; i < use->end; i++)
    {
      own->last_of[i] = use;
      remember (self, &self->bytes[i], use);
    }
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
}

static PsSharing
weigh (const History *history)
{
  return history->n_passed > 2 * (guint64) history->n_needed ? PS_SHARING_FALSE : PS_SHARING_TRUE;
}

static PsVerdict
replay (const PsProfile *profile, PsLineUse *uses, guint n, guint n_threads)
{
  g_autofree Thread *threads = g_new0 (Thread, n_threads);
  Replay self = { profile, threads };
  guint32 n_true, n_false;

  for (const PsLineUse *use = uses; use < uses + n; use++)
    if (use->access->kind != PS_ACCESS_FAULT)
      survey (&self, use);
  for (const PsLineUse *use = uses; use < uses + n; use++)
    if (use->access->kind != PS_ACCESS_FAULT)
      replay_use (&self, use);

  /* One transfer may bring several fields that are needed. */
  n_false = self.line.n_passed - MIN (self.line.n_passed, self.line.n_needed);
  n_true = MIN (self.line.n_passed, self.line.n_needed - self.n_vague);
  if (self.n_returns < LEAST_RETURNS && !self.began_together)
    return (PsVerdict){ PS_SHARING_APART };
  if (self.n_vague > MAX (n_false, n_true))
    return (PsVerdict){ PS_SHARING_TOO_WIDE };

  for (PsLineUse *use = uses; use < uses + n; use++)
    {
      const History *own = &self.bytes[use->start];

      use->sharing = weigh (MAX (own->n_passed, own->n_needed) > LEAST_RETURNS ? own : &self.line);
    }
  return (PsVerdict){ weigh (&self.line), n_false, n_true, self.n_rivals,
                      self.n_returns >= LEAST_RETURNS };
}

PsVerdict
ps_judge_sharing (const PsProfile *profile, PsLineUse *uses, guint n, guint n_threads)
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
