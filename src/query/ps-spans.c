/* An end belongs to the latest open begin of its thread. That is right for nesting and recursion,
 * and leaves a begin whose end is missing open beneath the later ones, where it does no harm. */

#include "ps-spans-private.h"

#include <math.h>
#include <string.h>

#include "ps-sort.h"

typedef struct
{
  guint32 row;
  guint32 end_row; /* or one of these */
  guint32 outer;   /* the begin that was open in its lane before it, or PS_NONE */
} Begin;

#define UNFINISHED PS_NONE
#define CUT (PS_NONE - 1)

typedef struct
{
  PsSpans *result;
  gboolean nests;
  GArray *begins; /* Begin, in time order */
  PsIdMap open;   /* from a lane to its latest open begin, plus one */
} Pairing;

void
ps_lanes_init (PsLanes *self, const PsProfile *profile)
{
  g_autoptr (GHashTable) files = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (PsIdMap) lanes = { 0 };

  *self = (PsLanes){ profile, g_new (guint32, profile->n_threads + 1),
                     profile->n_threads + G_MAXUINT16 + 1 };
  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];
      guint file =
          thread->file != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (files, thread->file)) : 0;

      if (thread->file != NULL && file == 0)
        g_hash_table_insert (files, (gpointer) thread->file, GUINT_TO_POINTER (file = i + 1));
      self->of_thread[i] =
          thread->tid != 0 ? ps_id_map_intern (&lanes, ps_pair (file, thread->tid), i) : PS_NONE;
    }
}

void
ps_lanes_clear (PsLanes *self)
{
  g_clear_pointer (&self->of_thread, g_free);
}

/* Whether the scope has something of the time between two rows of a thread. */
static gboolean
is_in_scope (const PsSpanScope *scope, guint32 first, guint32 last)
{
  const PsSamples *samples = &scope->profile->samples;
  const PsTimeRange *ranges = (const PsTimeRange *) (gconstpointer) scope->times->data;
  guint64 start = samples->time[first], end = samples->time[last];
  guint moment = start == end, low = 0, high = scope->times->len;

  if (scope->thread_kept != NULL && !scope->thread_kept[samples->thread[first]] &&
      !scope->thread_kept[samples->thread[last]])
    return FALSE;

  /* A span that only touches a range is left out, so that a frame's own time has just that frame.
   */
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (ranges[middle].end < start + !moment)
        low = middle + 1;
      else
        high = middle;
    }
  return low < scope->times->len && ranges[low].start < end + moment;
}

static guint32
find_task (const PsProfile *profile, guint32 row)
{
  return ps_profile_find_task (profile, profile->threads[profile->samples.thread[row]].tid,
                               profile->samples.time[row]);
}

/* After a loss an end may be that of a later span, whose begin is gone with the end of the first.
 * Threads move between CPUs, so a loss on any of them counts. @lost_at is the time of the latest.
 */
static void
close_begin (Pairing *self, const PsSpanScope *scope, guint32 lane, guint32 row, guint64 lost_at)
{
  const PsProfile *profile = scope->profile;
  guint32 open = ps_id_map_get (&self->open, lane);
  Begin *begin =
      open != PS_NONE && open != 0 ? &g_array_index (self->begins, Begin, open - 1) : NULL;

  if (begin == NULL || find_task (profile, begin->row) != find_task (profile, row))
    {
      self->result->unstarted +=
          self->result->kind.begin != self->result->kind.end && is_in_scope (scope, row, row);
      return;
    }

  begin->end_row = lost_at > profile->samples.time[begin->row] ? CUT : row;
  ps_id_map_set (&self->open, lane, begin->outer + 1);
}

static void
open_begin (Pairing *self, guint32 lane, guint32 row)
{
  guint32 open = self->nests ? ps_id_map_get (&self->open, lane) : PS_NONE;
  Begin begin = { row, UNFINISHED, open != PS_NONE ? open - 1 : PS_NONE };

  g_array_append_val (self->begins, begin);
  ps_id_map_set (&self->open, lane, self->begins->len);
}

static void
pair_rows (const PsSpanScope *scope, Pairing *const *of_event)
{
  const PsProfile *profile = scope->profile;
  const PsSamples *samples = &profile->samples;
  g_auto (PsLanes) lanes = { 0 };
  guint32 loss = 0;
  guint64 lost_at = 0;

  ps_lanes_init (&lanes, profile);
  for (guint32 row = 0; row < samples->n; row++)
    {
      Pairing *self = of_event[samples->event[row]];
      guint32 lane;

      if (self == NULL)
        continue;

      for (; loss < profile->n_losses && profile->losses[loss].time <= samples->time[row]; loss++)
        if (profile->losses[loss].count > 0)
          lost_at = profile->losses[loss].time;

      lane = ps_lanes_get (&lanes, samples, row);
      if (samples->event[row] == self->result->kind.end)
        close_begin (self, scope, lane, row, lost_at);
      if (samples->event[row] == self->result->kind.begin)
        open_begin (self, lane, row);
    }
}

static void
list_spans (const Pairing *self, const PsSpanScope *scope)
{
  const PsSamples *samples = &scope->profile->samples;
  g_autofree guint32 *around = g_new (guint32, self->begins->len + 1); /* what each begin is in */
  PsSpans *result = self->result;

  result->spans = g_new (PsSpan, self->begins->len + 1);
  for (guint32 i = 0; i < self->begins->len; i++)
    {
      const Begin *begin = &g_array_index (self->begins, Begin, i);
      guint32 row = begin->row, end = begin->end_row;

      around[i] = begin->outer != PS_NONE ? around[begin->outer] : PS_NONE;
      if (!is_in_scope (scope, row, end < CUT ? end : row))
        continue;

      result->unfinished += end >= CUT;
      result->cut += end == CUT;
      if (end >= CUT)
        continue;

      result->spans[result->n] = (PsSpan){
        .start = samples->time[row],
        .end = samples->time[end],
        .begin_row = row,
        .end_row = end,
        .thread = samples->thread[row],
        .depth = around[i] != PS_NONE ? result->spans[around[i]].depth + 1 : 0,
        .outer = around[i],
      };
      around[i] = result->n++;
    }
}

static void
rank_spans (PsSpans *self)
{
  g_autofree PsKeyed *keyed = g_new (PsKeyed, self->n + 1);

  for (guint32 i = 0; i < self->n; i++)
    keyed[i] = (PsKeyed){ ps_span_get_duration (&self->spans[i]), i };
  ps_sort_keyed (keyed, self->n);

  self->ranked = g_new (guint32, self->n + 1);
  for (guint32 i = 0; i < self->n; i++)
    self->ranked[i] = keyed[i].id;
}

guint32
ps_spans_count_shorter (const PsSpans *self, guint64 duration)
{
  guint32 low = 0, high = self->n;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (ps_span_get_duration (ps_spans_get_ranked (self, middle)) < duration)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
apply_limits (PsSpans *self, const PsSpanQuery *query)
{
  guint32 first = ps_spans_count_shorter (self, query->least);
  guint32 end = query->most > 0 ? MAX (ps_spans_count_shorter (self, query->most), first) : self->n;

  /* 7 % of 100 comes out a hair above 7. */
  if (query->slowest > 0)
    first = end - (guint32) ceil ((end - first) * query->slowest * (1 - 1e-12));

  if (query->typical)
    {
      guint32 n = ps_span_query_has_limits (query) ? first : self->n;

      first = n / 4;
      end = n - n / 4;
    }

  self->first_kept = first;
  self->n_kept = end - first;
  self->kept = g_new0 (guint8, self->n + 1);
  for (guint32 rank = first; rank < end; rank++)
    self->kept[self->ranked[rank]] = TRUE;
}

GPtrArray *
ps_spans_find (const PsSpanScope *scope,
               const PsSpanKind *kinds,
               guint n_kinds,
               const PsSpanQuery *query)
{
  GPtrArray *found = g_ptr_array_new_with_free_func ((GDestroyNotify) ps_spans_unref);
  g_autofree Pairing *pairings = g_new0 (Pairing, n_kinds + 1);
  g_autofree Pairing **of_event = g_new0 (Pairing *, scope->profile->n_events + 1);

  for (guint i = 0; i < n_kinds; i++)
    {
      const char *name = scope->profile->events[kinds[i].begin].name;

      /* A thread is in one system call at a time, so a second entry means that an exit is missing.
       */
      pairings[i] = (Pairing){ g_atomic_rc_box_new0 (PsSpans),
                               kinds[i].begin != kinds[i].end &&
                                   (strstr (name, "syscalls:sys_enter") == NULL ||
                                    strstr (scope->profile->events[kinds[i].end].name,
                                            "syscalls:sys_exit") == NULL),
                               g_array_new (FALSE, FALSE, sizeof (Begin)) };
      pairings[i].result->kind = kinds[i];
      of_event[kinds[i].begin] = of_event[kinds[i].end] = &pairings[i];
      g_ptr_array_add (found, pairings[i].result);
    }

  pair_rows (scope, of_event);
  for (Pairing *pairing = pairings; pairing < pairings + n_kinds; pairing++)
    {
      list_spans (pairing, scope);
      g_array_unref (pairing->begins);
      ps_id_map_clear (&pairing->open);
      rank_spans (pairing->result);
      apply_limits (pairing->result, query);
    }
  return found;
}

PsSpans *
ps_spans_ref (PsSpans *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
spans_clear (gpointer data)
{
  PsSpans *self = data;

  g_free (self->spans);
  g_free (self->ranked);
  g_free (self->kept);
}

void
ps_spans_unref (PsSpans *self)
{
  g_atomic_rc_box_release_full (self, spans_clear);
}
