#include "ps-span-stats.h"

#include "ps-sort.h"

#define MOST_EVEN_BINS 20
#define EVEN_RATIO 4 /* up to which the longest span may exceed the shortest, for even bins */

/* A stable order needs the totals only once. */
static void
sort_by_total (GPtrArray *list)
{
  g_autofree PsKeyed *order = g_new (PsKeyed, list->len + 1);
  g_autofree gpointer *unsorted = g_memdup2 (list->pdata, list->len * sizeof (gpointer));

  for (guint i = 0; i < list->len; i++)
    order[i] = (PsKeyed){ G_MAXUINT64 - ps_spans_get_stats (list->pdata[i]).total, i };
  ps_sort_keyed (order, list->len);
  for (guint i = 0; i < list->len; i++)
    list->pdata[i] = unsorted[order[i].id];
}

GPtrArray *
ps_selection_list_spans (const PsSelection *selection)
{
  PsSpanScope scope = { selection->profile, selection->thread_kept, selection->times };
  g_autoptr (GArray) kinds = NULL;
  GPtrArray *list;

  if (selection->spans != NULL)
    {
      list = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_spans_unref);
      g_ptr_array_add (list, ps_spans_ref (selection->spans));
      return list;
    }

  kinds = ps_span_kinds_list (selection->profile);
  list = ps_spans_find (&scope, (const PsSpanKind *) (gpointer) kinds->data, kinds->len,
                        &selection->spec->spans);
  sort_by_total (list);
  for (guint i = list->len; i-- > 0;)
    {
      const PsSpans *spans = list->pdata[i];

      if (spans->n + spans->unfinished == 0)
        g_ptr_array_remove_index (list, i);
    }
  return list;
}

static guint64
get_percentile (const PsSpans *self, guint percent)
{
  guint32 rank = MAX (((guint64) self->n_kept * percent + 99) / 100, 1) - 1;

  return ps_span_get_duration (ps_spans_get_ranked (self, self->first_kept + rank));
}

PsSpanStats
ps_spans_get_stats (const PsSpans *self)
{
  g_autofree guint8 *covered = g_new (guint8, self->n + 1);
  PsSpanStats stats = { self->n_kept };

  if (self->n_kept == 0)
    return stats;

  for (guint32 i = 0; i < self->n; i++)
    {
      const PsSpan *span = &self->spans[i];
      gboolean within = span->outer != PS_NONE && covered[span->outer];

      covered[i] = within || self->kept[i];
      if (self->kept[i] && !within)
        {
          stats.outermost++;
          stats.total += ps_span_get_duration (span);
        }
    }

  stats.min = get_percentile (self, 0);
  stats.p50 = get_percentile (self, 50);
  stats.p90 = get_percentile (self, 90);
  stats.p99 = get_percentile (self, 99);
  stats.max = get_percentile (self, 100);
  return stats;
}

gboolean
ps_span_get_waiting (const PsSpan *self, const PsProfile *profile, guint64 *nanoseconds)
{
  guint32 id = ps_profile_find_task (profile, profile->threads[self->thread].tid, self->start);
  const PsTask *task = id != PS_NONE ? &profile->tasks[id] : NULL;
  guint32 first;

  if (task == NULL || !(profile->has & PS_HAS_WAITS) || (profile->has & PS_HAS_FILES))
    return FALSE;

  *nanoseconds = 0;
  first = ps_profile_find_wait (profile, id, self->start);
  for (guint32 i = first != PS_NONE ? first : task->first_wait;
       i < task->first_wait + task->n_waits && profile->waits[i].start < self->end; i++)
    if (profile->waits[i].end > self->start)
      *nanoseconds +=
          MIN (profile->waits[i].end, self->end) - MAX (profile->waits[i].start, self->start);
  return TRUE;
}

/* The first number above @value whose leading digits are one of @steps, which are hundredths. */
static guint64
next_round (guint64 value, const guint *steps)
{
  for (guint64 decade = 1; decade <= G_MAXUINT64 / 10; decade *= 10)
    for (const guint *step = steps; *step != 0; step++)
      {
        guint64 edge = decade < 100 ? decade * *step / 100 : decade / 100 * *step;

        if (edge > value)
          return edge;
      }
  return G_MAXUINT64;
}

static void
choose_edges (PsSpanHistogram *self, guint64 min, guint64 max)
{
  static const guint fine[] = { 100, 125, 160, 200, 250, 320, 400, 500, 630, 800, 0 };
  static const guint medium[] = { 100, 150, 200, 300, 500, 700, 0 };
  static const guint coarse[] = { 100, 200, 500, 0 };
  guint64 ratio = max / MAX (min, 1), width = 0;
  const guint *steps = ratio < 300 ? fine : ratio < 30000 ? medium : coarse;

  /* No narrower than the three digits that a duration is shown with. */
  if (ratio < EVEN_RATIO)
    {
      width = next_round (MAX ((max - min) / MOST_EVEN_BINS, max / 100), coarse);
      self->edges[0] = min - min % width;
    }
  else
    for (guint64 edge = 0; edge <= min; edge = next_round (edge, steps))
      self->edges[0] = edge;

  for (guint64 edge = self->edges[0]; edge <= max && self->n_bins < PS_MOST_SPAN_BINS;)
    {
      edge = width > 0 ? edge + MIN (width, G_MAXUINT64 - edge) : next_round (edge, steps);
      self->edges[++self->n_bins] = edge;
    }
}

void
ps_spans_get_histogram (const PsSpans *self, PsSpanHistogram *histogram)
{
  guint32 first = 0, end_kept = self->first_kept + self->n_kept;

  *histogram = (PsSpanHistogram){ 0 };
  if (self->n == 0)
    return;

  choose_edges (histogram, ps_span_get_duration (ps_spans_get_ranked (self, 0)),
                ps_span_get_duration (ps_spans_get_ranked (self, self->n - 1)));
  for (guint i = 0; i < histogram->n_bins; i++)
    {
      guint32 end = ps_spans_count_shorter (self, histogram->edges[i + 1]);

      histogram->counts[i] = end - first;
      histogram->kept[i] = CLAMP (end_kept, first, end) - CLAMP (self->first_kept, first, end);
      histogram->tallest = MAX (histogram->tallest, end - first);
      first = end;
    }
}
