/* Spans on the tracks of their threads. */

#include "ps-timeline-private.h"

#define MAX_DEPTH 7 /* a bin has a bit for each */

/* A single mark would cut every track into spans that nobody asked for. */
PsSpans *
ps_timeline_find_spans (const PsProfile *profile)
{
  g_autoptr (GArray) kinds = ps_span_kinds_list (profile);
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (PsTimeRange));
  g_autoptr (GPtrArray) found = NULL;
  const PsSpanKind *kind = (const PsSpanKind *) kinds->data;

  if (kinds->len == 0 || kind->begin == kind->end)
    return NULL;

  g_array_append_vals (times, &(PsTimeRange){ 0, G_MAXUINT64 }, 1);
  found = ps_spans_find (&(PsSpanScope){ profile, NULL, times }, kind, 1, &(PsSpanQuery){ NULL });
  return ps_spans_ref (found->pdata[0]);
}

const PsSpan *
ps_timeline_pick_span (
    const PsTimeline *self, const PsSpans *spans, guint32 track, guint64 time, guint64 reach)
{
  guint32 low = 0, high = spans->n;
  const PsSpan *near = NULL;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (spans->spans[middle].start <= ps_add_saturating (time, reach))
        low = middle + 1;
      else
        high = middle;
    }

  for (guint32 i = low; i-- > 0;)
    {
      const PsSpan *span = &spans->spans[i];

      if (self->thread_tracks[span->thread] != track)
        continue;
      if (span->start <= time && time <= span->end)
        return span;
      if (near == NULL && ps_add_saturating (span->end, reach) >= time)
        near = span;
      if (span->depth == 0 && span->end < time)
        break;
    }

  return near;
}

void
ps_bin_spans (const Binner *self)
{
  const PsSpans *spans = self->result->binning.spans;

  for (guint32 i = 0;
       spans != NULL && i < spans->n && spans->spans[i].start < self->end && !should_stop (self, i);
       i++)
    {
      const PsSpan *span = &spans->spans[i];
      PsBin *bins = self->result->tracks[self->timeline->thread_tracks[span->thread]];
      guint8 bit = 1 << MIN (span->depth, MAX_DEPTH);
      guint64 first, last;

      if (bins == NULL || span->end < self->start)
        continue;

      first = (MAX (span->start, self->start) - self->start) / self->step;
      last = (MIN (span->end, self->end - 1) - self->start) / self->step;
      bins[first].span_starts |= span->start >= self->start ? bit : 0;
      for (guint64 bin = first; bin <= last; bin++)
        {
          bins[bin].spans |= bit;
          bins[bin].kept_spans |= spans->kept[i] ? bit : 0;
        }
    }
}
