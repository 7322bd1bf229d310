/* Waits for storage that hold up the run. Those behind which other work goes on do not. */

#include "config.h"

#include "ps-findings-private.h"

#include <glib/gi18n.h>

#define LEAST_DISK_SHARE 0.1
#define LEAST_LENGTH (10 * MILLISECOND)

static gboolean
get_disk_span (const PsSearch *self, guint32 id, PsRowSpan *span)
{
  const PsWait *wait = &self->profile->waits[id];

  return wait->reason == PS_WAIT_DISK && wait->blocked_row != PS_NONE &&
         ps_row_get_span (self->wall, wait->blocked_row, span);
}

/* The share of the time in which some thread waited for the disk and none had work. */
static double
measure_standstill (const PsSearch *self)
{
  g_autofree double *waiting = g_new0 (double, self->n_slices);
  double share = 0;
  PsRowSpan span;

  for (guint32 i = 0; i < self->profile->n_waits; i++)
    if (get_disk_span (self, i, &span))
      ps_search_spread (self, waiting, span.from, span.to);
  for (guint i = 0; i < self->n_slices; i++)
    share += CLAMP (1 - self->slices[i].running - self->slices[i].ready, 0, waiting[i]);
  return share / self->n_slices;
}

static double
measure_path (const PsSearch *self)
{
  guint64 length = 0;
  PsRowSpan span;

  for (guint32 i = 0; self->path != NULL && i < self->path->n_segments; i++)
    {
      const PsSegment *segment = &self->path->segments[i];

      if (segment->kind == PS_SEGMENT_BLOCKED && segment->wait != PS_NONE &&
          get_disk_span (self, segment->wait, &span))
        length += segment->end - segment->start;
    }
  return (double) length / (double) self->elapsed;
}

void
ps_find_disk (PsSearch *self)
{
  const PsWaitPlace *top = NULL;
  g_autofree char *percent = NULL, *name = NULL, *total = NULL, *count = NULL;
  guint64 waited = 0, n_waits = 0;
  PsFinding *finding;
  double share;

  for (guint32 i = 0; self->waits != NULL && i < self->waits->n_places; i++)
    if (self->waits->places[i].reason == PS_WAIT_DISK)
      {
        top = top != NULL ? top : &self->waits->places[i];
        waited += self->waits->places[i].total;
        n_waits += self->waits->places[i].count;
      }
  if (top == NULL || waited < LEAST_LENGTH ||
      (double) waited < LEAST_DISK_SHARE * (double) self->elapsed)
    return;

  share = measure_path (self);
  share = share > 0 ? share : measure_standstill (self);
  if (share < LEAST_DISK_SHARE)
    return;

  finding = ps_search_add (self, "disk", share, self->wall);
  ps_search_blame (self, finding, &self->profile->paths, top->path);
  name = ps_search_dup_name (self, finding->function);
  percent = ps_format_share (finding->share);
  total = ps_format_duration (waited);
  count = ps_format_count (n_waits);

  finding->title =
      name != NULL
          /* Translators: a percentage and a function */
          ? g_strdup_printf (_ ("%s of the run is spent waiting for the disk, above all in “%s”"),
                             percent, name)
          : g_strdup_printf (_ ("%s of the run is spent waiting for the disk"), percent);
  finding->detail = g_strdup_printf (
      /* Translators: a number and a duration */
      ngettext ("%s wait takes %s. Read and write in larger pieces, or sync less often.",
                "%s waits take %s in all. Read and write in larger pieces, or sync less often.",
                n_waits),
      count, total);
  finding->wait = top->longest_wait;
  finding->page = finding->command = "waits";
}
