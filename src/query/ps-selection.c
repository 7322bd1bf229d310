#include "config.h"

#include "ps-selection-private.h"

#include <glib/gi18n.h>

#include "ps-outline.h"

static gboolean
names_event (const char *text, const char *name)
{
  gsize length = strlen (text);

  /* "cycles" names "cycles:ppp", and "cpu-clock" names "cpu-clock/freq=99/". */
  return strncmp (text, name, length) == 0 && length > 0 &&
         (name[length] == ':' || name[length] == '/');
}

/* Names repeat, so among equals the first with samples is meant. */
static guint32
find_event (const PsProfile *profile, const char *text)
{
  guint32 best = PS_NONE;
  guint64 index;
  int best_fit = 0;

  if (text != NULL && profile->n_events > 0 &&
      g_ascii_string_to_unsigned (text, 10, 0, profile->n_events - 1, &index, NULL))
    return index;

  for (guint32 i = 0; i < profile->n_events; i++)
    {
      const PsEvent *event = &profile->events[i];
      int fit =
          text == NULL || g_str_equal (text, event->name) || g_str_equal (text, event->attr->name)
              ? 4
          : names_event (text, event->name) || names_event (text, event->attr->name) ? 2
                                                                                     : 0;

      if (fit > 0 && fit + (event->total.samples > 0) > best_fit)
        {
          best = i;
          best_fit = fit + (event->total.samples > 0);
        }
    }

  return best;
}

static void
set_unknown_event_error (const PsProfile *profile, const char *text, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_events; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", profile->events[i].name);

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
               _ ("The recording has no event “%s”. It has: %s"), text, names->str);
}

/* The periods of different events cannot be added up, so those are counted. */
static void
choose_all_events (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  const PsEvent *first = NULL;

  for (const PsEvent *event = profile->events; event < profile->events + profile->n_events; event++)
    {
      if (event->total.samples == 0)
        continue;

      if (first == NULL)
        self->unit = (first = event)->unit;
      else if (event->unit != first->unit ||
               (event->unit == PS_UNIT_EVENTS && !g_str_equal (event->name, first->name)))
        self->unit = PS_UNIT_SAMPLES;
      ps_cost_add (&self->total, event->total);
    }
}

static PsCost
sum_rows (const PsSelection *self)
{
  PsCost sum = { 0 };

  for (guint32 row = 0; row < self->samples->n; row++)
    if (self->event == PS_NONE || self->samples->event[row] == self->event)
      ps_cost_add (&sum, ps_selection_row_cost (self, row));
  return sum;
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
          g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                               _ ("The recording does not show when threads waited. Record with "
                                  "“-e cpu-clock -e sched:sched_switch --switch-events -g” to get "
                                  "wall-clock time."));
          return FALSE;
        }

      if (self->spec->by_weight)
        {
          g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                               _ ("Wall-clock time has no latency weights."));
          return FALSE;
        }

      self->samples = &profile->wall_clock;
      self->periods = self->samples->period;
      self->unit = PS_UNIT_NANOSECONDS;
      self->total = sum_rows (self);
      return TRUE;
    }

  if (g_strcmp0 (text, PS_EVENT_ALL) == 0 || (text == NULL && profile->n_events == 0))
    choose_all_events (self);
  else if ((self->event = find_event (profile, text)) != PS_NONE)
    {
      self->unit = profile->events[self->event].unit;
      self->total = profile->events[self->event].total;
    }
  else
    {
      set_unknown_event_error (profile, text, error);
      return FALSE;
    }

  self->periods = self->spec->by_weight ? self->samples->weight : self->samples->period;
  if (!self->spec->by_weight)
    return TRUE;

  if (self->periods != NULL)
    self->total = sum_rows (self);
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

static void
choose_threads_and_cpus (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  g_autoptr (GHashTable) comms = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (PsIdMap) pids = { 0 };
  g_auto (PsIdMap) tids = { 0 };

  for (guint i = 0; i < self->spec->filters->len; i++)
    {
      const PsFilter *filter = &g_array_index (self->spec->filters, PsFilter, i);

      if (filter->kind == PS_FILTER_COMM)
        g_hash_table_add (comms, filter->text);
      else if (filter->kind == PS_FILTER_PID || filter->kind == PS_FILTER_TID)
        ps_id_map_set (filter->kind == PS_FILTER_PID ? &pids : &tids, (guint32) filter->number, 0);
      else if (filter->kind == PS_FILTER_CPU)
        {
          if (self->cpu_kept == NULL)
            self->cpu_kept = g_new0 (guint8, G_MAXUINT16 + 1);
          self->cpu_kept[(guint16) filter->number] = TRUE;
        }
    }

  if (g_hash_table_size (comms) + pids.n + tids.n == 0)
    return;

  self->thread_kept = g_new0 (guint8, profile->n_threads + 1);
  for (guint32 i = 0; i < profile->n_threads; i++)
    {
      const PsThread *thread = &profile->threads[i];

      self->thread_kept[i] =
          (g_hash_table_size (comms) == 0 || g_hash_table_contains (comms, thread->comm)) &&
          (pids.n == 0 || ps_id_map_get (&pids, (guint32) thread->pid) != PS_NONE) &&
          (tids.n == 0 || ps_id_map_get (&tids, (guint32) thread->tid) != PS_NONE);
    }
}

/* A long wait counts for the part of it that is in the range, wherever it began. */
static void
clip_to_time_range (PsSelection *self)
{
  const PsSamples *samples = self->samples;

  self->first_row = 0;
  self->periods = self->clipped = g_new0 (guint64, samples->n);

  for (guint32 row = ps_samples_find_time (samples, 1); row < self->end_row; row++)
    {
      guint64 start = MAX (samples->time[row], self->spec->time_start);
      guint64 end = MIN (samples->time[row] + samples->period[row], self->spec->time_end);

      self->clipped[row] = end > start ? end - start : 0;
    }
}

static void
bound_periods (PsSelection *self)
{
  const PsProfile *profile = self->profile;
  gboolean known = self->periods == profile->samples.period;

  self->least_period = known ? G_MAXUINT64 : 0;
  self->most_period = known ? 0 : G_MAXUINT64;
  for (guint32 i = 0; known && i < profile->n_events; i++)
    if (self->event == PS_NONE || self->event == i)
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
         ps_selection_event_to_check (a) == ps_selection_event_to_check (b);
}

static gboolean
same_rows (const PsSelection *a, const PsSelection *b)
{
  return a->first_row == b->first_row && a->end_row == b->end_row &&
         same_flags (a->thread_kept, b->thread_kept, a->profile->n_threads) &&
         same_flags (a->cpu_kept, b->cpu_kept, G_MAXUINT16 + 1);
}

static void
tally_paths (PsSelection *self, const PsSelection *before, GCancellable *cancellable)
{
  gboolean is_whole = self->first_row == 0 && self->end_row == self->samples->n &&
                      self->thread_kept == NULL && self->cpu_kept == NULL;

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

  if (!choose_event (self, error) ||
      !ps_rewrite_init (&self->rewrite, profile, spec, before != NULL ? &before->rewrite : NULL,
                        cancellable, error))
    return NULL;

  self->paths = self->rewrite.paths;
  self->path_map = self->rewrite.map;
  self->first_row = ps_samples_find_time (self->samples, spec->time_start);
  self->end_row = spec->time_end == G_MAXUINT64
                      ? self->samples->n
                      : ps_samples_find_time (self->samples, spec->time_end + 1);
  self->end_row = MAX (self->end_row, self->first_row);
  if (self->samples == &profile->wall_clock &&
      (spec->time_start > 0 || spec->time_end < G_MAXUINT64))
    clip_to_time_range (self);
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
  g_free (self->clipped);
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
