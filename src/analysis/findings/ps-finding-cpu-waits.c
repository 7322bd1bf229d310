/* Threads that were ready to run and had no CPU: because they were too many, or because something
 * outside the query had the CPUs. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>

/* Of the time that threads wanted a CPU. */
#define LEAST_READY_SHARE 0.25
/* A pool of one more thread than CPUs is a usual choice. */
#define LEAST_THREADS_PER_CPU 1.75
/* Threads that next to never ran are more likely ones whose return was not recorded. */
#define MOST_READY_SHARE 0.98
#define LEAST_LENGTH (50 * MILLISECOND)

void
ps_find_cpu_waits (PsSearch *self)
{
  guint n_cpus = self->profile->info->n_cpus;
  double running = 0, ready = 0, lost = 0, crowd = 0, crowded = 0, crowd_lost = 0, starved = 0;
  g_autofree char *percent = NULL;
  PsFinding *finding;

  /* It is about threads, and no stack is to blame. */
  if (self->elapsed < LEAST_LENGTH || n_cpus == 0 || self->threads != self->wall)
    return;

  for (const PsSlice *slice = self->slices; slice < self->slices + self->n_slices; slice++)
    {
      double busy = slice->running + slice->ready;
      double delay = slice->ready / MAX (busy, 1) / self->n_slices;

      running += slice->running;
      ready += slice->ready;
      lost += delay;
      starved += (MIN (busy, n_cpus) - MIN (slice->running, n_cpus)) / MAX (MIN (busy, n_cpus), 1) /
                 self->n_slices;
      if (busy >= LEAST_THREADS_PER_CPU * n_cpus)
        {
          crowd += busy;
          crowded++;
          crowd_lost += (1 - n_cpus / busy) / self->n_slices;
        }
    }
  if (ready < LEAST_READY_SHARE * (running + ready) ||
      ready > MOST_READY_SHARE * (running + ready) || lost < LEAST_SHARE)
    return;

  percent = ps_format_share (ready / (running + ready));
  if (crowd_lost >= 2 * LEAST_SHARE && crowd_lost >= starved)
    {
      finding = ps_search_add (self, "oversubscription", crowd_lost, self->wall);
      finding->title = g_strdup_printf (ngettext ("About %.0f threads compete for %u CPU",
                                                  "About %.0f threads compete for %u CPUs", n_cpus),
                                        crowd / crowded, n_cpus);
      finding->detail = g_strdup_printf (
          /* Translators: %s is a percentage. */
          _ ("They spend %s of their busy time waiting for a turn. More CPUs would shorten the "
             "run; "
             "fewer threads would only shorten each one’s wait."),
          percent);
    }
  else if (starved >= LEAST_READY_SHARE)
    {
      finding = ps_search_add (self, "cpu-starvation", starved, self->wall);
      finding->title = g_strdup_printf (
          /* Translators: %s is a percentage. */
          _ ("Threads spend %s of their busy time waiting for a CPU"), percent);
      finding->detail = g_strdup (_ ("They did not get all of the CPUs. Look for other load on the "
                                     "machine, a CPU quota or an affinity mask."));
    }
  else
    return;

  if (self->waits == NULL)
    return;

  finding->page = finding->command = "waits";
  finding->option = "--preempted";
  for (guint32 i = self->waits->n_places; i-- > 0;)
    if (self->waits->places[i].reason == PS_WAIT_CPU)
      finding->wait = self->waits->places[i].longest_wait;
}
