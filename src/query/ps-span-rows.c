/* Which samples, and how much of each wait, lie within the spans that a query keeps. */

#include "config.h"

#include "ps-span-rows.h"

#include <glib/gi18n.h>

#include "ps-spans-private.h"
#include "ps-waiter.h"

/* That a thread must be due within its spans, for them to be fitted to their length. */
#define LEAST_SAMPLES 2

/* Part of a lane's time. Those of a lane rise and do not overlap. */
typedef struct
{
  guint64 start, end;
  guint32 next; /* in the lane; zero after the last */
} Interval;

PsSpans *
ps_spans_select (const PsSpanScope *scope, const PsSpanQuery *query, GError **error)
{
  g_autoptr (GPtrArray) found = NULL;
  PsSpanKind kind;

  if (query->events == NULL)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("--slowest, --duration and --typical need --span. “perfscope-cli "
                              "spans” lists the evident ones."));
      return NULL;
    }

  if (!ps_span_kind_find (scope->profile, query->events, &kind, error))
    return NULL;

  found = ps_spans_find (scope, &kind, 1, query);
  return ps_spans_ref (found->pdata[0]);
}

guint8 *
ps_spans_mark_samples (const PsSpans *self, const PsSpanScope *scope)
{
  const PsSamples *samples = &scope->profile->samples;
  const PsTimeRange *range = (const PsTimeRange *) (gconstpointer) scope->times->data;
  guint8 *marks = g_new0 (guint8, samples->n + 1);
  guint n_ranges = scope->times->len;
  g_auto (PsLanes) lanes = { 0 };
  g_autofree guint32 *until = NULL;

  ps_lanes_init (&lanes, scope->profile);
  until = g_new0 (guint32, lanes.n);

  for (guint32 row = 0, next = 0; row < samples->n; row++)
    {
      guint32 lane = ps_lanes_get (&lanes, samples, row);

      /* The mark that ends a frame belongs to the next one. */
      if (next < self->n && self->spans[next].begin_row == row && self->kept[next++])
        until[lane] =
            MAX (until[lane], self->spans[next - 1].end_row + (self->kind.begin != self->kind.end));

      for (; n_ranges > 0 && range->end < samples->time[row]; n_ranges--)
        range++;
      marks[row] = row < until[lane] && n_ranges > 0 && range->start <= samples->time[row];
    }
  return marks;
}

/* Sets @heads to the first interval of each lane. Entry 0 of the result is no interval. */
static GArray *
list_intervals (
    const PsSpans *self, const PsSpanScope *scope, const PsLanes *lanes, gint32 tid, guint32 *heads)
{
  const PsTimeRange *ranges = (const PsTimeRange *) (gconstpointer) scope->times->data;
  GArray *intervals = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Interval)), 1);
  g_autofree guint32 *tails = g_new0 (guint32, lanes->n);
  guint first = 0;

  for (const PsSpan *span = self->spans; span < self->spans + self->n; span++)
    {
      guint32 lane = tid != 0 ? 0 : ps_lanes_get (lanes, &scope->profile->samples, span->begin_row);

      if (!self->kept[span - self->spans] ||
          (tid != 0 && scope->profile->threads[span->thread].tid != tid))
        continue;

      while (first < scope->times->len && ranges[first].end <= span->start)
        first++;
      for (guint i = first; i < scope->times->len && ranges[i].start < span->end; i++)
        {
          Interval *tail = &g_array_index (intervals, Interval, tails[lane]);
          Interval part = { MAX (MAX (span->start, ranges[i].start), tail->end),
                            MIN (span->end, ranges[i].end) };

          if (part.start >= part.end)
            continue;
          *(tails[lane] != 0 ? &tail->next : &heads[lane]) = intervals->len;
          tails[lane] = intervals->len;
          g_array_append_val (intervals, part);
        }
    }
  return intervals;
}

/* A wait is none, nor is the time of a thread that ran with no sample. */
static gboolean
is_sample (const PsProfile *profile, const PsSamples *rows, guint32 row)
{
  const PsStackNode *node = &profile->paths.nodes[rows->path[row]];

  return !ps_function_is_wait (PS_PATH_FUNCTION (node->item)) &&
         (PS_PATH_FUNCTION (node->item) != PS_FUNCTION_UNKNOWN || node->parent != PS_STACK_ROOT);
}

/* One lane's time in the spans, less what is measured exactly; and its samples there. */
typedef struct
{
  guint64 running, sampled;
  guint32 n_samples;
} Account;

/* Where the waits are known, so is the time between them, and the samples only divide it. With too
 * little time for that, a sample stands for spans of other threads too, which had none. */
static void
fit_samples (const PsProfile *profile,
             const PsSamples *rows,
             PsLanes *lanes,
             Account *accounts,
             guint64 *clipped)
{
  for (Account *it = accounts; it < accounts + lanes->n; it++)
    if (it->n_samples > 0 && it->running < it->sampled / it->n_samples * LEAST_SAMPLES)
      it->sampled = 0;

  for (guint32 row = 0; row < rows->n; row++)
    if (clipped[row] > 0 && is_sample (profile, rows, row))
      {
        Account *it = &accounts[ps_lanes_get (lanes, rows, row)];
        guint64 period = clipped[row];

        if (it->sampled == 0)
          continue;
        clipped[row] =
            MIN ((guint64) ((long double) it->running * period / it->sampled), it->running);
        it->running -= clipped[row];
        it->sampled -= period;
      }
}

guint64 *
ps_spans_clip_rows (const PsSpans *self,
                    const PsSpanScope *scope,
                    const PsSamples *rows,
                    gint32 tid)
{
  guint64 *clipped = g_new0 (guint64, rows->n + 1);
  g_auto (PsLanes) lanes = { 0 };
  g_autofree guint32 *heads = NULL;
  g_autofree Account *accounts = NULL;
  g_autoptr (GArray) list = NULL;
  const Interval *intervals;

  ps_lanes_init (&lanes, scope->profile);
  heads = g_new0 (guint32, lanes.n);
  accounts = g_new0 (Account, lanes.n);
  list = list_intervals (self, scope, &lanes, tid, heads);
  intervals = (const Interval *) (gconstpointer) list->data;
  for (guint32 lane = 0; lane < lanes.n; lane++)
    for (guint32 at = heads[lane]; at != 0; at = intervals[at].next)
      accounts[lane].running += intervals[at].end - intervals[at].start;

  for (guint32 row = ps_samples_find_time (rows, 1); row < rows->n; row++)
    {
      guint32 lane = tid != 0 ? 0 : ps_lanes_get (&lanes, rows, row), *head = &heads[lane];
      guint64 from = rows->time[row], to = from + rows->period[row];

      while (*head != 0 && intervals[*head].end <= from)
        *head = intervals[*head].next;

      /* A sample was taken at one moment. Cut like a wait, it would bring the code from just before
       * a span into it. */
      if (tid == 0 && is_sample (scope->profile, rows, row))
        {
          clipped[row] = *head != 0 && intervals[*head].start <= from ? rows->period[row] : 0;
          accounts[lane].sampled += clipped[row];
          accounts[lane].n_samples += clipped[row] > 0;
          continue;
        }

      for (guint32 at = *head; at != 0 && intervals[at].start < to; at = intervals[at].next)
        clipped[row] += MIN (to, intervals[at].end) - MAX (from, intervals[at].start);
      accounts[lane].running -= MIN (accounts[lane].running, clipped[row]);
    }

  if (tid == 0 && scope->profile->n_waits > 0)
    fit_samples (scope->profile, rows, &lanes, accounts, clipped);
  return clipped;
}
