#include "ps-selection-private.h"

#include "ps-outline.h"
#include "ps-span-rows.h"

static guint64
time_at_share (const PsTotals *totals, guint64 share)
{
  guint64 length = totals->last_time - totals->first_time;

  return totals->first_time + (guint64) ((long double) length * share / PS_TIME_WHOLE);
}

/* Rising, and in nanoseconds. Shares that meet do not both get the sample between them. */
static GArray *
list_time_ranges (const PsSelection *self)
{
  const PsQuerySpec *spec = self->spec;
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (PsTimeRange));

  if (spec->time_ranges->len == 0)
    return g_array_append_vals (ranges, &((PsTimeRange){ spec->time_start, spec->time_end }), 1);

  for (guint i = 0; i < spec->time_ranges->len; i++)
    {
      PsTimeRange range = g_array_index (spec->time_ranges, PsTimeRange, i);

      if (spec->time_shares)
        {
          const PsTotals *totals = &self->profile->totals;

          range.start = range.start > 0 ? time_at_share (totals, range.start) : 0;
          range.end = range.end < PS_TIME_WHOLE ? MAX (time_at_share (totals, range.end), 1) - 1
                                                : G_MAXUINT64;
        }

      range = (PsTimeRange){ MAX (range.start, spec->time_start), MIN (range.end, spec->time_end) };
      if (range.start <= range.end)
        g_array_append_val (ranges, range);
    }

  return ranges;
}

/* A long wait counts for the part of it that is in the ranges, wherever it began. */
static void
clip_to_ranges (PsSelection *self, const PsTimeRange *ranges, const PsTimeRange *end)
{
  const PsSamples *samples = self->samples;

  self->first_row = 0;
  self->periods = self->own_periods = g_new0 (guint64, samples->n);

  for (guint32 row = ps_samples_find_time (samples, 1); row < self->end_row; row++)
    {
      guint64 from = samples->time[row], to = from + samples->period[row];

      while (ranges < end && ranges->end <= from)
        ranges++;
      for (const PsTimeRange *range = ranges; range < end && range->start < to; range++)
        self->own_periods[row] += MIN (to, range->end) - MAX (from, range->start);
      self->row_kept[row] = self->own_periods[row] > 0;
    }
}

static guint32
find_end_row (const PsSamples *samples, guint64 time)
{
  return time == G_MAXUINT64 ? samples->n : ps_samples_find_time (samples, time + 1);
}

static void
choose_times (PsSelection *self)
{
  self->times = list_time_ranges (self);
  if (self->times->len == 0)
    return;

  self->time_start = g_array_index (self->times, PsTimeRange, 0).start;
  self->time_end = g_array_index (self->times, PsTimeRange, self->times->len - 1).end;
}

static void
choose_rows (PsSelection *self)
{
  const GArray *list = self->times;
  const PsTimeRange *ranges = (const PsTimeRange *) (gpointer) list->data;
  gboolean clips;

  if (list->len == 0)
    return;

  self->first_row = ps_samples_find_time (self->samples, self->time_start);
  self->end_row = MAX (find_end_row (self->samples, self->time_end), self->first_row);

  clips = self->samples == &self->profile->wall_clock &&
          (list->len > 1 || self->time_start > 0 || self->time_end < G_MAXUINT64);
  if (clips || list->len > 1)
    self->row_kept = g_new0 (guint8, self->samples->n + 1);

  if (clips)
    clip_to_ranges (self, ranges, ranges + list->len);
  for (guint i = 0; !clips && list->len > 1 && i < list->len; i++)
    {
      guint32 first = ps_samples_find_time (self->samples, ranges[i].start);

      memset (self->row_kept + first, TRUE, find_end_row (self->samples, ranges[i].end) - first);
    }
}

static void
leave_out_idle (PsSelection *self)
{
  if (self->row_kept == NULL)
    self->row_kept = memset (g_new (guint8, self->samples->n + 1), TRUE, self->samples->n + 1);
  for (guint32 row = 0; row < self->samples->n; row++)
    self->row_kept[row] &= !self->idle_rows[row];
}

/* What the spans keep obeys the times already. */
static gboolean
choose_spans (PsSelection *self, GError **error)
{
  const PsCriticalPath *path = self->critical_path;
  PsSpanScope scope = { self->profile, path == NULL ? self->thread_kept : NULL, self->times };

  if (ps_span_query_equal (&self->spec->spans, &(PsSpanQuery){ 0 }))
    return TRUE;
  if ((self->spans = ps_spans_select (&scope, &self->spec->spans, error)) == NULL)
    return FALSE;

  g_free (self->row_kept);
  if (self->samples == &self->profile->samples)
    {
      self->row_kept = ps_spans_mark_samples (self->spans, &scope);
      return TRUE;
    }

  g_free (self->own_periods);
  self->periods = self->own_periods = ps_spans_clip_rows (
      self->spans, &scope, self->samples, path != NULL ? self->profile->tasks[path->task].tid : 0);
  self->row_kept = g_new0 (guint8, self->samples->n + 1);
  for (guint32 row = 0; row < self->samples->n; row++)
    self->row_kept[row] = self->periods[row] > 0;
  return TRUE;
}

/* As in perf, what is hidden is no part of the whole that shares are of. */
static void
leave_out_unresolved (PsSelection *self)
{
  g_autofree guint8 *unresolved = g_new (guint8, self->profile->paths.n);

  for (guint32 i = 0; i < self->profile->paths.n; i++)
    unresolved[i] = ps_path_is_unresolved (self->profile, i);
  self->total = ps_selection_sum_rows (self, unresolved);
}

static void
bound_periods (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  gboolean known = self->periods == profile->samples.period;

  self->least_period = known ? G_MAXUINT64 : 0;
  self->most_period = known ? 0 : G_MAXUINT64;
  for (guint32 i = 0; known && i < profile->n_events; i++)
    if (ps_selection_has_event (self, i))
      {
        self->least_period = MIN (self->least_period, profile->events[i].least_period);
        self->most_period = MAX (self->most_period, profile->events[i].most_period);
      }
}

static gboolean
same_flags (const guint8 *a, const guint8 *b, gsize n)
{
  return a == b || (a != NULL && b != NULL && memcmp (a, b, n) == 0);
}

static gboolean
same_event (const PsSelection *a, const PsSelection *b)
{
  return a->samples == b->samples && a->periods == b->periods &&
         same_flags (a->event_kept, b->event_kept, a->profile->n_events);
}

static gboolean
same_rows (const PsSelection *a, const PsSelection *b)
{
  return a->first_row == b->first_row && a->end_row == b->end_row &&
         same_flags (a->row_kept, b->row_kept, a->samples->n) &&
         same_flags (a->thread_kept, b->thread_kept, a->profile->n_threads) &&
         same_flags (a->cpu_kept, b->cpu_kept, G_MAXUINT16 + 1);
}

static void
tally_paths (PsSelection *self, const PsSelection *before, GCancellable *cancellable)
{
  gboolean is_whole = self->first_row == 0 && self->end_row == self->samples->n &&
                      self->thread_kept == NULL && self->cpu_kept == NULL && self->row_kept == NULL;

  if (before != NULL && !same_event (self, before))
    before = NULL;
  if (before != NULL && before->whole != NULL)
    self->whole = g_bytes_ref (before->whole);

  if (before != NULL && same_rows (self, before))
    self->recorded = g_bytes_ref (before->recorded);
  else if (is_whole && self->whole != NULL)
    self->recorded = g_bytes_ref (self->whole);
  else
    self->recorded = g_bytes_new_take (ps_selection_tally (self, NULL, 1, cancellable),
                                       self->profile->paths.n * sizeof (PsCost));

  if (is_whole && self->whole == NULL)
    self->whole = g_bytes_ref (self->recorded);
}

static void
sum_paths (PsSelection *self)
{
  const PsCost *recorded = g_bytes_get_data (self->recorded, NULL);
  guint32 n = self->profile->paths.n;
  gboolean drops = FALSE;

  self->path_kept = g_new (guint8, n);
  for (guint32 i = 0; i < n; i++)
    {
      self->path_kept[i] = self->path_map[i] != PS_NONE;
      drops |= !self->path_kept[i] & (recorded[i].samples > 0);
    }
  if (!drops)
    g_clear_pointer (&self->path_kept, g_free);

  self->self = recorded;
  if (drops || self->paths != &self->profile->paths)
    {
      self->self = self->own_self = ps_new_zeroed (self->paths->n, sizeof (PsCost));
      for (guint32 i = 0; i < n; i++)
        if (self->path_map[i] != PS_NONE)
          ps_cost_add (&self->own_self[self->path_map[i]], recorded[i]);
    }

  self->totals = ps_sum_totals (self->paths, self->self);
  self->matched = self->totals[PS_STACK_ROOT];
}

static PsSelection *
select_samples (PsProfile *profile,
                const PsSelection *before,
                const PsQuerySpec *spec,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (PsSelection) self = g_atomic_rc_box_new0 (PsSelection);

  self->profile = ps_profile_ref (profile);
  self->spec = ps_query_spec_copy (spec);

  choose_times (self);
  if (!ps_selection_choose_cost (self, before, error) ||
      !ps_selection_check_recorded (self, error) ||
      !ps_rewrite_init (&self->rewrite, profile, spec, before != NULL ? &before->rewrite : NULL,
                        cancellable, error))
    return NULL;

  if (spec->hide_unresolved)
    leave_out_unresolved (self);
  ps_selection_trim_paths (self);
  choose_rows (self);
  if (self->idle_rows != NULL)
    leave_out_idle (self);
  ps_selection_choose_threads (self);
  if (!choose_spans (self, error))
    return NULL;

  bound_periods (self);
  tally_paths (self, before, cancellable);
  sum_paths (self);

  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

PsSelection *
ps_selection_new (PsProfile *profile,
                  const PsQuerySpec *spec,
                  GCancellable *cancellable,
                  GError **error)
{
  return select_samples (profile, NULL, spec, cancellable, error);
}

PsSelection *
ps_selection_new_after (const PsSelection *before,
                        const PsQuerySpec *spec,
                        GCancellable *cancellable,
                        GError **error)
{
  return select_samples (before->profile, before, spec, cancellable, error);
}

PsSelection *
ps_selection_ref (PsSelection *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
selection_clear (gpointer data)
{
  PsSelection *self = data;

  g_clear_pointer (&self->recorded, g_bytes_unref);
  g_clear_pointer (&self->whole, g_bytes_unref);
  g_free (self->own_self);
  g_free (self->totals);
  g_free (self->path_kept);
  g_free (self->thread_kept);
  g_free (self->cpu_kept);
  g_free (self->event_kept);
  g_free (self->row_kept);
  g_free (self->own_periods);
  g_free (self->idle_rows);
  g_free (self->note);
  g_array_unref (self->times);
  g_clear_pointer (&self->spans, ps_spans_unref);
  g_clear_pointer (&self->critical_path, ps_critical_path_unref);
  g_free (self->event_name);
  g_free (self->event_key);
  ps_stack_table_clear (&self->cut_paths);
  ps_rewrite_clear (&self->rewrite);
  ps_query_spec_free (self->spec);
  ps_profile_unref (self->profile);
}

void
ps_selection_unref (PsSelection *self)
{
  g_atomic_rc_box_release_full (self, selection_clear);
}

guint32
ps_selection_find_charged (const PsSelection *self, guint32 path)
{
  guint32 call = path != PS_STACK_ROOT &&
                         ps_function_is_wait (PS_PATH_FUNCTION (self->paths->nodes[path].item))
                     ? ps_path_find_call (self->profile, self->paths, path)
                     : PS_STACK_ROOT;

  return call != PS_STACK_ROOT ? call : path;
}

double
ps_selection_share (const PsSelection *self, PsCost cost)
{
  guint64 whole = ps_selection_value (self, self->spec->relative ? self->matched : self->total);

  return whole > 0 ? (double) ps_selection_value (self, cost) / (double) whole : 0;
}

guint8 *
ps_selection_mark_function (const PsSelection *self, guint32 function)
{
  guint8 *marks = g_new0 (guint8, self->paths->n);

  for (guint32 i = 1; i < self->paths->n; i++)
    marks[i] = marks[self->paths->nodes[i].parent] ||
               PS_PATH_FUNCTION (self->paths->nodes[i].item) == function;
  return marks;
}
