/* Threads that lose a large share of their time waiting for a lock. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ps-waiter.h"

/* Of the time of the threads that waited. */
#define LEAST_WAITING_SHARE 0.15
#define LEAST_LENGTH (10 * MILLISECOND)
#define MOST_LOCKS 3

static const char *
get_name (const PsProfile *profile, guint32 lock)
{
  return lock != PS_NONE ? profile->locks[lock].name : NULL;
}

/* A lock is waited for in any number of places, and is known by its name. One that lies within a
 * variable can be several futexes, so that the waiting function stands for it, as for one with no
 * name.  */
static const char *
get_whole_name (const PsProfile *profile, guint32 lock)
{
  const char *name = get_name (profile, lock);

  return name != NULL && strchr (name, '+') == NULL ? name : NULL;
}

static gboolean
is_for (const PsSearch *self, const PsWait *wait, const PsWaitPlace *place)
{
  const PsProfile *profile = self->profile;
  const char *name = get_whole_name (profile, place->lock);

  return wait->reason == PS_WAIT_LOCK && wait->blocked_row != PS_NONE &&
         ps_selection_keeps (self->wall, wait->blocked_row) &&
         g_strcmp0 (get_whole_name (profile, wait->lock), name) == 0 &&
         (name != NULL ||
          ps_path_find_caller (profile, profile->wall_clock.path[wait->blocked_row]) ==
              place->function);
}

typedef struct
{
  guint64 waited, lived; /* by the threads that waited much */
  guint n_threads, n_waits;
  gboolean several; /* locks */
  double share;
} Loss;

static Loss
measure (PsSearch *self, const PsWaitPlace *place)
{
  const PsProfile *profile = self->profile;
  g_autofree double *waiting = g_new0 (double, self->n_slices);
  Loss loss = { 0 };
  gboolean several = FALSE;
  guint64 by_main = 0;

  for (const PsTask *task = profile->tasks; task < profile->tasks + profile->n_tasks; task++)
    {
      guint64 from = MAX (task->start, self->start), to = MIN (task->end, self->end), waited = 0;
      guint n_waits = 0;
      PsRowSpan span;

      for (guint32 i = task->first_wait; i < task->first_wait + task->n_waits; i++)
        if (is_for (self, &profile->waits[i], place) &&
            ps_row_get_span (self->wall, profile->waits[i].blocked_row, &span))
          {
            ps_search_spread (self, waiting, span.from, span.to);
            waited += span.to - span.from;
            n_waits++;
            several |= g_strcmp0 (get_name (profile, profile->waits[i].lock),
                                  get_name (profile, place->lock)) != 0;
          }

      if (task - profile->tasks == profile->main_task)
        by_main = waited;

      /* A thread that took the lock once would only dilute the others. */
      if (from < to && (double) waited >= 0.01 * (double) (to - from))
        loss = (Loss){ loss.waited + waited, loss.lived + to - from, loss.n_threads + 1,
                       loss.n_waits + n_waits };
    }

  /* While one waits another holds the lock, though it may not be running. Time is at stake only as
   * far as there was a CPU for those that waited. */
  for (guint i = 0; i < self->n_slices; i++)
    {
      double busy = self->slices[i].running + self->slices[i].ready;
      double holding = MAX (busy, MIN (waiting[i], 1));
      double wanted = MAX (holding + waiting[i], 1);
      double spare = profile->info->n_cpus > 0
                         ? MAX (1 - self->slices[i].running / profile->info->n_cpus, 0)
                         : 1;

      loss.share += MIN (waiting[i] / wanted, spare) / self->n_slices;
    }
  /* With every CPU taken by other work, the recorded command may still have waited for it. */
  loss.share = MAX (loss.share, (double) by_main / (double) self->elapsed);
  loss.several = several;
  return loss;
}

static char *
describe (const PsSearch *self, const PsWaitPlace *place, const Loss *loss, const char *holder)
{
  const char *lock = loss->several ? NULL : get_name (self->profile, place->lock);
  g_autofree char *percent = ps_format_share ((double) loss->waited / (double) loss->lived);
  g_autofree char *waiter = ps_search_dup_name (self, place->function);
  g_autofree char *name = lock != NULL ? ps_format_short_name (lock, MAX_NAME_LENGTH) : NULL;
  /* Translators: these finish “… waiting for”. The first has a lock, and the second a function. */
  g_autofree char *what = name != NULL     ? g_strdup_printf (_ ("the lock “%s”"), name)
                          : waiter != NULL ? g_strdup_printf (_ ("a lock in “%s”"), waiter)
                                           : g_strdup (_ ("a lock"));

  if (holder == NULL)
    /* Translators: a percentage, and a text such as “a lock” */
    return g_strdup_printf (ngettext ("%u thread spends %s of its time waiting for %s",
                                      "%u threads spend %s of their time waiting for %s",
                                      loss->n_threads),
                            loss->n_threads, percent, what);
  /* Translators: a percentage, a text such as “a lock”, and a function */
  return g_strdup_printf (
      ngettext ("%u thread spends %s of its time waiting for %s, held in “%s”",
                "%u threads spend %s of their time waiting for %s, held in “%s”", loss->n_threads),
      loss->n_threads, percent, what, holder);
}

/* A program may have lock functions of its own, and those hold nothing. */
static guint32
find_unlocker (const PsProfile *profile, guint32 path)
{
  for (path = ps_path_find_call (profile, &profile->paths, path); path != PS_STACK_ROOT;
       path = profile->paths.nodes[path].parent)
    {
      const PsFunction *function =
          &profile->functions[PS_PATH_FUNCTION (profile->paths.nodes[path].item)];

      if (ps_function_is_own (function) &&
          !g_regex_match_simple ("lock|mutex|release|drop_gil|wake|signal|sema|futex",
                                 function->name, G_REGEX_CASELESS, 0))
        break;
    }
  return path;
}

/* Inlined helpers say less than the function that was called under the lock. That lies below where
 * the holder's stack parts from the one that unlocked. */
static guint32
find_holder (const PsProfile *profile, const PsWaitPlace *place)
{
  const PsStackNode *nodes = profile->paths.nodes;
  guint32 path = place->meanwhile_path, shared = path;

  /* When the holder did many things, all that is sure is where it let go. */
  if (place->meanwhile_total < place->total / 4)
    return place->waker_total >= place->total / 4 ? find_unlocker (profile, place->waker_path)
                                                  : PS_STACK_ROOT;

  for (guint32 other = place->waker_path; shared != other;)
    if (shared > other)
      shared = nodes[shared].parent;
    else
      other = nodes[other].parent;

  while (path != shared && nodes[path].parent != shared && PS_PATH_INLINED (nodes[path].item))
    path = nodes[path].parent;
  return path;
}

static void
report (PsSearch *self, const PsWaitPlace *place, const Loss *loss)
{
  PsFinding *finding = ps_search_add (self, "contention", loss->share, self->wall);
  guint32 held = find_holder (self->profile, place);
  g_autofree char *total = ps_format_duration (loss->waited);
  g_autofree char *count = ps_format_count (loss->n_waits);
  g_autofree char *holder = NULL;

  ps_search_blame (self, finding, &self->profile->paths,
                   held != PS_STACK_ROOT ? held : place->path);
  holder = held != PS_STACK_ROOT ? ps_search_dup_name (self, finding->function) : NULL;

  finding->title = describe (self, place, loss, holder);
  finding->detail = g_strdup_printf (
      /* Translators: a number and a duration */
      ngettext ("%s wait takes %s. Do less while holding the lock, or split it.",
                "%s waits take %s in all. Do less while holding the lock, or split it.",
                loss->n_waits),
      count, total);
  finding->wait = place->longest_wait;
  finding->page = finding->command = "waits";
}

void
ps_find_contention (PsSearch *self)
{
  const PsWaitPlace *judged[MOST_LOCKS];
  guint n_judged = 0;

  for (guint32 i = 0; self->waits != NULL && i < self->waits->n_places && n_judged < MOST_LOCKS;
       i++)
    {
      const PsWaitPlace *place = &self->waits->places[i];
      gboolean fresh = place->reason == PS_WAIT_LOCK;
      Loss loss;

      for (guint k = 0; fresh && k < n_judged; k++)
        fresh = !is_for (self, &self->profile->waits[place->longest_wait], judged[k]);
      if (!fresh)
        continue;

      judged[n_judged++] = place;
      loss = measure (self, place);
      if (loss.waited >= LEAST_LENGTH && loss.share >= LEAST_SHARE &&
          (double) loss.waited >= LEAST_WAITING_SHARE * (double) loss.lived)
        report (self, place, &loss);
    }
}
