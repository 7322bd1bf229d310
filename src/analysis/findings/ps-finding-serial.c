/* A long stretch with one busy thread, in a run that elsewhere keeps several busy. A thread that
 * waits for a CPU counts as busy, so that other load on the machine changes nothing. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>

#include "ps-processes.h"
#include "ps-sums.h"

#define LEAST_ONE 0.7
#define MOST_ONE 1.35
#define LEAST_SEVERAL 1.6
#define LEAST_STRETCH 0.1 /* of the run, for a serial stretch and for all that is parallel */
#define LEAST_LENGTH (20 * MILLISECOND)
/* Threads that take turns, as at a lock, are no serial phase. */
#define LEAST_THREAD_SHARE 0.7
#define MAX_COMMAND_LENGTH 200

static double
count_busy (const PsSearch *self, guint slice)
{
  return self->slices[slice].running + self->slices[slice].ready;
}

static gboolean
is_serial (const PsSearch *self, guint slice)
{
  return slice < self->n_slices && count_busy (self, slice) >= LEAST_ONE &&
         count_busy (self, slice) <= MOST_ONE;
}

/* Programs that merely ran at the same time are no run. */
static gboolean
mixes_programs (const PsSearch *self)
{
  if (self->threads->thread_kept != NULL)
    return FALSE;
  for (guint32 i = 0; i < self->profile->n_threads; i++)
    if (self->profile->threads[i].tid == 0)
      return TRUE;
  return FALSE;
}

/* The entry in `threads` of the one that did nearly all from @from to @to, or PS_NONE. */
static guint32
find_lone_thread (const PsSearch *self, guint64 from, guint64 to)
{
  const PsSamples *rows = self->wall->samples;
  g_autofree guint64 *times = g_new0 (guint64, self->profile->n_threads);
  guint32 best = 0;
  double running = 0;
  PsRowSpan span;

  for (guint32 row = ps_samples_find_time (rows, from); row < rows->n && rows->time[row] < to;
       row++)
    if (ps_row_get_span (self->threads, row, &span) && span.state == PS_ROW_RUNNING)
      {
        guint32 thread = rows->thread[row];

        running += (double) (span.to - span.from);
        if (ps_selection_keeps (self->wall, row))
          times[thread] += span.to - span.from;
        best = times[thread] > times[best] ? thread : best;
      }
  return running > 0 && (double) times[best] >= LEAST_THREAD_SHARE * running ? best : PS_NONE;
}

static guint64
find_total (GArray *sums, guint32 function)
{
  for (guint i = 0; i < sums->len; i++)
    if (g_array_index (sums, PsSum, i).id == function)
      return g_array_index (sums, PsSum, i).total.period;
  return 0;
}

/* The innermost of the user's functions on the stack that belongs to @stretch. Helpers that the
 * rest of the run uses too do not tell what the phase is. */
static guint32
name_phase (const PsFinding *finding, const PsSelection *stretch, const PsSelection *run)
{
  g_autoptr (GArray) inside = ps_sum_functions (stretch), overall = ps_sum_functions (run);

  for (guint i = finding->stack->len; i-- > 0;)
    {
      guint32 id = g_array_index (finding->stack, guint32, i);

      if (ps_function_is_own (&run->profile->functions[id]) &&
          find_total (inside, id) >= find_total (overall, id) / 4 * 3)
        return id;
    }
  return finding->function;
}

/* "“cc1” (4711)", or the command line that tells it from its namesakes. */
static char *
describe_thread (const PsProfile *profile, const PsThread *thread, guint64 time)
{
  guint32 task = ps_profile_find_task (profile, thread->tid, time);
  g_autofree char *command =
      task != PS_NONE && task != profile->main_task
          ? ps_task_dup_brief_command (&profile->tasks[task], MAX_COMMAND_LENGTH)
          : NULL;

  /* Translators: a thread’s name and number */
  return g_strdup_printf (_ ("“%s” (%d)"), command != NULL ? command : thread->comm, thread->tid);
}

static void
report (PsSearch *self, guint64 from, guint64 to, double several)
{
  guint32 entry = find_lone_thread (self, from, to);
  const PsSelection *running = self->cpu != NULL ? self->cpu : self->wall;
  g_autoptr (PsQuerySpec) spec = ps_query_spec_copy (running->spec);
  g_autoptr (PsSelection) stretch = NULL;
  g_autofree char *length = ps_format_duration (to - from);
  g_autofree char *offset =
      ps_format_duration (from - MIN (from, self->profile->totals.first_time));
  g_autofree char *percent = ps_format_share ((double) (to - from) / (double) self->elapsed);
  g_autofree char *name = NULL, *who = NULL;
  const PsThread *thread;
  PsFinding *finding;

  if (entry == PS_NONE)
    return;

  thread = &self->profile->threads[entry];
  spec->time_start = from;
  spec->time_end = to;
  ps_query_spec_remove_filters (spec, PS_FILTER_TID);
  ps_query_spec_add_number (spec, PS_FILTER_TID, thread->tid);
  if ((stretch = ps_selection_new_after (running, spec, self->cancellable, NULL)) == NULL)
    return;

  finding = ps_search_add (
      self, "serial", (double) (to - from) / (double) self->elapsed * (1 - 1 / several), running);
  finding->spec->time_start = from;
  finding->spec->time_end = to;
  ps_search_blame (self, finding, stretch->paths,
                   ps_search_descend (stretch->paths, stretch->totals, PS_STACK_ROOT, 0.6));
  finding->function = name_phase (finding, stretch, running);
  name = ps_search_dup_name (self, finding->function);
  who = describe_thread (self->profile, thread, from);

  if (name != NULL)
    /* Translators: a duration, a percentage and a function */
    finding->title = g_strdup_printf (_ ("For %s, %s of the run, only one thread works, in “%s”"),
                                      length, percent, name);
  else
    /* Translators: a duration, a percentage and a thread */
    finding->title = g_strdup_printf (_ ("For %s, %s of the run, only “%s” works"), length, percent,
                                      thread->comm);
  finding->detail = g_strdup_printf (
      /* Translators: a thread, a duration, and a mean number of threads */
      _ ("%s works alone from %s on. The rest of the run keeps %.1f threads busy on average. "
         "Divide that work, or start it earlier."),
      who, offset, several);
}

void
ps_find_serial (PsSearch *self)
{
  guint n_parallel = 0, n_cpus = self->profile->info->n_cpus;
  double several = 0;

  for (guint i = 0; i < self->n_slices; i++)
    if (count_busy (self, i) >= LEAST_SEVERAL)
      {
        several += n_cpus > 0 ? MIN (count_busy (self, i), n_cpus) : count_busy (self, i);
        n_parallel++;
      }
  if (n_parallel == 0 || n_parallel < LEAST_STRETCH * self->n_slices ||
      (several /= n_parallel) < LEAST_SEVERAL || mixes_programs (self))
    return;

  for (guint first = 0, end; first < self->n_slices; first = end + 1)
    {
      guint64 from = self->start + first * self->slice_length, to;

      /* One odd slice does not end a stretch. */
      for (end = first; is_serial (self, end) || (end > first && is_serial (self, end + 1));)
        end++;
      to = MIN (self->start + end * self->slice_length, self->end);
      if (end - first >= LEAST_STRETCH * self->n_slices && to >= from + LEAST_LENGTH)
        report (self, from, to, several);
    }
}
