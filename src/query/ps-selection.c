#include "config.h"

#include "ps-selection-private.h"

#include <glib/gi18n.h>

#include "ps-outline.h"

static void
set_unknown_event_error (const PsProfile *profile, const char *text, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_events; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", profile->events[i].name);

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The recording has no event “%s”. It has: %s"), text, names->str);
}

static gboolean
are_alike (const PsEvent *a, const PsEvent *b)
{
  return g_str_equal (a->name, b->name) || (a->core != NULL && a->whole == b->whole);
}

/* The periods of different events cannot be added up, so those are counted. */
static void
choose_all_events (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  const PsEvent *first = NULL;

  self->event_key = g_strdup (PS_EVENT_ALL);
  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    {
      if (event->total.samples == 0)
        continue;

      if (first == NULL)
        self->unit = (first = event)->unit;
      else if (event->unit != first->unit ||
               (event->unit == PS_UNIT_EVENTS && !are_alike (event, first)))
        self->unit = PS_UNIT_SAMPLES;
      ps_cost_add (&self->total, event->total);
    }
}

/* @left_out has a flag for each of the profile's paths, or is NULL. */
static PsCost
sum_rows (const PsSelection *self, const guint8 *left_out)
{
  PsCost sum = { 0 };

  for (guint32 row = 0; row < self->samples->n; row++)
    if (ps_selection_has_event (self, self->samples->event[row]) &&
        (left_out == NULL || !left_out[self->samples->path[row]]))
      ps_cost_add (&sum, ps_selection_row_cost (self, row));
  return sum;
}

static gboolean
choose_named_event (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  g_auto (PsEventChoice) choice = { 0 };

  if (!ps_event_choice_find (profile, self->spec->event, &choice))
    return FALSE;

  self->event = choice.event;
  self->event_name = g_steal_pointer (&choice.name);
  self->event_key = g_steal_pointer (&choice.key);
  self->sums_cores = choice.whole;
  self->total = choice.total;
  self->unit = profile->events[choice.event].unit;

  if (choice.total.samples < profile->samples.n)
    self->event_kept = g_new (guint8, profile->n_events);
  for (guint32 i = 0; self->event_kept != NULL && i < profile->n_events; i++)
    self->event_kept[i] = ps_selection_has_event (self, i);
  return TRUE;
}

static void
set_no_wall_clock_error (const PsProfile *profile, GError **error)
{
  for (guint32 i = 0; i < profile->n_events; i++)
    if (profile->events[i].skips_switches)
      {
        g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                     _ ("Only some thread switches were sampled by “%s”, so the recording cannot "
                        "give wall-clock time. Record without “-F”, as in “-e cpu-clock/freq=999/ "
                        "-e sched:sched_switch --switch-events -g”."),
                     profile->events[i].name);
        return;
      }

  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                       _ ("The recording does not show when threads waited. Record with "
                          "“-e cpu-clock -e sched:sched_switch --switch-events -g” to get "
                          "wall-clock time."));
}

static gboolean
choose_event (PsSelection *self, GError **error)
{
  const PsProfile *profile = self->profile;
  const char *text = self->spec->event;

  self->samples = &profile->samples;
  self->event = PS_NONE;

  if (g_strcmp0 (text, PS_EVENT_WALL_CLOCK) == 0)
    {
      if (profile->wall_clock.n == 0)
        {
          set_no_wall_clock_error (profile, error);
          return FALSE;
        }

      if (self->spec->by_weight)
        {
          g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                               _ ("Wall-clock time has no latency weights."));
          return FALSE;
        }

      self->event_key = g_strdup (PS_EVENT_WALL_CLOCK);
      self->samples = &profile->wall_clock;
      self->periods = self->samples->period;
      self->unit = PS_UNIT_NANOSECONDS;
      self->total = sum_rows (self, NULL);
      return TRUE;
    }

  if (g_strcmp0 (text, PS_EVENT_ALL) == 0 || (text == NULL && profile->n_events == 0))
    choose_all_events (self);
  else if (!choose_named_event (self))
    {
      set_unknown_event_error (profile, text, error);
      return FALSE;
    }

  self->periods = self->spec->by_weight ? self->samples->weight : self->samples->period;
  if (!self->spec->by_weight)
    return TRUE;

  if (self->periods != NULL)
    self->total = sum_rows (self, NULL);
  if (self->periods == NULL || (self->total.samples > 0 && self->total.period == 0))
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                           _ ("The samples of this event have no latency weights. “perf mem "
                              "record” gives them to loads."));
      return FALSE;
    }

  self->unit = PS_UNIT_CYCLES;
  return TRUE;
}

/* A filter on what was not recorded would keep nothing, which reads as an answer. */
static gboolean
check_recorded (const PsSelection *self, GError **error)
{
  for (guint i = 0; i < self->spec->filters->len && self->samples->n > 0; i++)
    {
      PsFilterKind kind = g_array_index (self->spec->filters, PsFilter, i).kind;
      const char *lack = NULL;

      if (kind == PS_FILTER_CPU && !(self->profile->has & PS_HAS_CPUS))
        lack = _ ("The samples do not say which CPU they are from. Record with “--sample-cpu”.");
      else if (kind == PS_FILTER_CGROUP && !(self->profile->has & PS_HAS_CGROUPS))
        lack =
            _ ("The samples do not say which cgroup they are from. Record with “--all-cgroups”.");

      if (lack != NULL)
        {
          g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, lack);
          return FALSE;
        }
    }

  return TRUE;
}

/* A path may be given as perf record takes it, without the first slash. */
static char *
dup_cgroup_key (const char *path)
{
  return g_canonicalize_filename (path, "/");
}

static gboolean
is_in_cgroups (GHashTable *cgroups, const char *path)
{
  g_autofree char *key = path != NULL ? dup_cgroup_key (path) : NULL;

  for (char *slash; key != NULL && (slash = strrchr (key, '/')) != NULL; *slash = '\0')
    if (g_hash_table_contains (cgroups, key))
      return TRUE;
  return key != NULL && g_hash_table_contains (cgroups, "/");
}

static void
choose_threads_and_cpus (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  g_autoptr (GHashTable) comms = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) cgroups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (PsIdMap) pids = { 0 };
  g_auto (PsIdMap) tids = { 0 };

  for (guint i = 0; i < self->spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (self->spec->filters, PsFilter, i);

      if (filter->kind == PS_FILTER_COMM)
        g_hash_table_add (comms, filter->text);
      else if (filter->kind == PS_FILTER_CGROUP)
        g_hash_table_add (cgroups, dup_cgroup_key (filter->text));
      else if (filter->kind == PS_FILTER_PID || filter->kind == PS_FILTER_TID)
        ps_id_map_set (filter->kind == PS_FILTER_PID ? &pids : &tids, (guint32) filter->number, 0);
      else if (filter->kind == PS_FILTER_CPU)
        {
          if (self->cpu_kept == NULL)
            self->cpu_kept = g_new0 (guint8, G_MAXUINT16 + 1);
          self->cpu_kept[(guint16) filter->number] = TRUE;
        }
    }

  if (g_hash_table_size (comms) + g_hash_table_size (cgroups) + pids.n + tids.n == 0)
    return;

  self->thread_kept = g_new0 (guint8, profile->n_threads + 1);
  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];

      self->thread_kept[i] =
          (g_hash_table_size (comms) == 0 || g_hash_table_contains (comms, thread->comm)) &&
          (g_hash_table_size (cgroups) == 0 || is_in_cgroups (cgroups, thread->cgroup)) &&
          (pids.n == 0 || ps_id_map_get (&pids, (guint32) thread->pid) != PS_NONE) &&
          (tids.n == 0 || ps_id_map_get (&tids, (guint32) thread->tid) != PS_NONE);
    }
}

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
  self->periods = self->clipped = g_new0 (guint64, samples->n);

  for (guint32 row = ps_samples_find_time (samples, 1); row < self->end_row; row++)
    {
      guint64 from = samples->time[row], to = from + samples->period[row];

      while (ranges < end && ranges->end <= from)
        ranges++;
      for (const PsTimeRange *range = ranges; range < end && range->start < to; range++)
        self->clipped[row] += MIN (to, range->end) - MAX (from, range->start);
      self->row_kept[row] = self->clipped[row] > 0;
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
  g_autoptr (GArray) list = list_time_ranges (self);
  const PsTimeRange *ranges = (const PsTimeRange *) (gpointer) list->data;
  gboolean clips;

  if (list->len == 0)
    return;

  self->time_start = ranges[0].start;
  self->time_end = ranges[list->len - 1].end;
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

/* As in perf, what is hidden is no part of the whole that shares are of. */
static void
leave_out_unresolved (PsSelection *self)
{
  g_autofree guint8 *unresolved = g_new (guint8, self->profile->paths.n);

  for (guint32 i = 0; i < self->profile->paths.n; i++)
    unresolved[i] = ps_path_is_unresolved (self->profile, i);
  self->total = sum_rows (self, unresolved);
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

  if (!choose_event (self, error) || !check_recorded (self, error) ||
      !ps_rewrite_init (&self->rewrite, profile, spec, before != NULL ? &before->rewrite : NULL,
                        cancellable, error))
    return NULL;

  if (spec->hide_unresolved)
    leave_out_unresolved (self);
  ps_selection_trim_paths (self);
  choose_times (self);
  choose_threads_and_cpus (self);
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
  g_free (self->clipped);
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
